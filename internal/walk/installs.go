package walk

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Installs finds the versions of some charts and images in a repository's files as they are written. It builds nothing.
func Installs(ctx context.Context, fsys fs.FS, artifacts []string) ([]Install, error) {
	r, err := openRepo(ctx, fsys, "", false)
	if err != nil {
		return nil, err
	}
	objects := map[schema.GroupKind][]*object{}
	for _, f := range lists.Keep(r.manifests, func(f *file) bool { return f.mayInstall(artifacts) }) {
		for _, o := range writtenObjects(f) {
			objects[o.kind] = append(objects[o.kind], o)
		}
	}
	return installsAmong(objects, artifacts), nil
}

func (f *file) mayInstall(artifacts []string) bool {
	return f.marks.has(markHelmRelease|markSource|markDeployment) && namesArtifact(f.text(), artifacts)
}

var artifactKey = regexp.MustCompile(`(chart|url|repository|image|name)"?: *["']?(\S*/)?$`)

// namesArtifact reports a line such as "chart: NAME", "url: oci://host/NAME" or "image: host/NAME:TAG".
func namesArtifact(text []byte, artifacts []string) bool {
	for _, artifact := range artifacts {
		for rest := text; ; {
			_, after, found := bytes.Cut(rest, []byte(artifact))
			if !found {
				break
			}
			before := text[:len(text)-len(after)-len(artifact)]
			key := before[bytes.LastIndexByte(before, '\n')+1:]
			endsName := len(after) == 0 || bytes.ContainsAny(after[:1], "\r\n\"' :@,}")
			if match := artifactKey.FindSubmatch(key); endsName && match != nil && (string(match[1]) != "name" || len(match[2]) > 0) {
				return true
			}
			rest = after
		}
	}
	return false
}

func installsAmong(objects map[schema.GroupKind][]*object, artifacts []string) []Install {
	var installs []Install
	add := func(o *object, artifact, version string) {
		wanted := slices.ContainsFunc(artifacts, func(name string) bool { return artifact == name || strings.HasSuffix(artifact, "/"+name) })
		if version, _, _ = strings.Cut(version, "@"); wanted && version != "" && o.origin() != nil {
			installs = append(installs, Install{Artifact: artifact, Version: version, File: o.origin().name()})
		}
	}
	// An image comes first, since a release may run another than its chart's own.
	for _, o := range slices.Concat(objects[kindHelmRelease], objects[kindDeployment]) {
		if !yamldoc.Any(o.node, func(node *yaml.Node) bool {
			return strings.Contains(node.Value, "/") && slices.ContainsFunc(artifacts, func(name string) bool { return strings.Contains(node.Value, name) })
		}) {
			continue
		}
		yamldoc.Visit(o.get("spec"), func(mapping *yaml.Node, _ []string) bool {
			add(o, yamldoc.String(mapping, "repository"), yamldoc.String(mapping, "tag"))
			image, _, _ := strings.Cut(yamldoc.String(mapping, "image"), "@")
			if colon := strings.LastIndexByte(image, ':'); colon > 0 {
				add(o, image[:colon], image[colon+1:])
			}
			return true
		})
	}
	images := len(installs)
	for _, o := range objects[kindHelmRelease] {
		add(o, o.text("spec", "chart", "spec", "chart"), o.text("spec", "chart", "spec", "version"))
	}
	for _, o := range objects[sourceKind("HelmChart")] {
		add(o, o.text("spec", "chart"), o.text("spec", "version"))
	}
	for _, o := range objects[sourceKind("OCIRepository")] {
		add(o, strings.TrimSuffix(o.text("spec", "url"), "/"), cmp.Or(o.text("spec", "ref", "semver"), o.text("spec", "ref", "tag")))
	}
	for i := range images {
		installs[i].Image = true
	}
	return installs
}
