package rules

import (
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/cluster"
	"github.com/fluxhealth/flux-health/internal/flux"
	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/tree"
)

// whyUnsureOfAbsence says how an object that the walk did not see could still be in the cluster, or returns "".
func (o owner) whyUnsureOfAbsence(wanted cluster.Reference, site cluster.Site) string {
	switch {
	case site != "":
		return "it is looked for in another cluster, through a kubeConfig"
	case !o.Cluster.KnownInFull():
		return o.Cluster.Gaps[0]
	case flux.ProjectOf(wanted.GroupKind().Group) != flux.Flux:
		return ""
	}
	if maker := o.Cluster.MakerOf(wanted); maker != "" {
		return maker + " may make it"
	}
	for _, written := range o.Cluster.Written(wanted.GroupKind(), wanted.Name) {
		if slices.ContainsFunc(tree.Segments(written.File()), func(name string) bool { return strings.Contains(name, "bootstrap") }) {
			return written.File() + " may be applied by hand"
		}
	}
	return ""
}

// mayBe reports that an object whose name has a placeholder could be the one that is wanted.
func mayBe(object, wanted manifest.Ref) bool {
	fits := func(own, other string) bool { return own == other || manifest.IsPlaceholder(own) }
	return manifest.IsPlaceholder(object.Name+object.Namespace) && fits(object.Name, wanted.Name) && fits(object.Namespace, wanted.Namespace)
}
