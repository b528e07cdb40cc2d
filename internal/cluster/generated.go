package cluster

import (
	"path"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// files returns the file of a ConfigMap or a Secret or, for a generated one, the kustomization and the files that it loads.
func (o Object) files() []string {
	if o.File() != "" {
		return []string{o.File()}
	}
	if o.by == nil {
		return nil
	}
	key := "configMapGenerator"
	if o.Kind() == manifest.Secret {
		key = "secretGenerator"
	}
	var names []string
	for _, file := range o.by.files() {
		if !file.IsKustomization() || len(file.Roots()) == 0 {
			continue
		}
		for _, generator := range yamldoc.Items(yamldoc.Get(file.Roots()[0], key)) {
			if !strings.Contains(o.Name(), yamldoc.String(generator, "name")) { // a prefix or a hash may have been added
				continue
			}
			names = append(names, file.Name())
			for _, source := range slices.Concat(scalarsIn(yamldoc.Get(generator, "envs")), scalarsIn(yamldoc.Get(generator, "files"))) {
				names = append(names, path.Join(path.Dir(file.Name()), source[strings.IndexByte(source, '=')+1:]))
			}
		}
	}
	return names
}
