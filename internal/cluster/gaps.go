package cluster

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// gapsOf says why a cluster may hold objects that the walk did not see.
func gapsOf(q *queue) []string {
	var gaps []string
	switch {
	case q.options.Rendered:
		return []string{"only rendered manifests were given"}
	case q.point.guessed || !q.point.given && slices.ContainsFunc(q.tasks, func(t *task) bool { return t.object == nil }):
		gaps = append(gaps, "the repository does not declare this cluster's entry point")
	}
	for _, t := range q.tasks {
		name := "the entry point"
		if t.object != nil {
			name = t.object.Ref().String()
		}
		switch {
		case t.object != nil && manifest.IsPlaceholder(t.object.Name()+t.object.Namespace()):
			gaps = append(gaps, fmt.Sprintf("the name of %s has a variable that is not known", name))
		case t.object != nil && t.object.Kind() == manifest.HelmRelease:
		case t.deadEnd != nil && t.deadEnd.kind == pathElsewhere:
			gaps = append(gaps, name+" applies another source")
		case t.lacks != "":
			gaps = append(gaps, t.lacks+" is not checked out")
		case t.otherRevision:
			gaps = append(gaps, name+" applies another revision")
		case !t.isComplete():
			gaps = append(gaps, fmt.Sprintf("what %s applies is not known in full", name))
		}
	}
	return lists.Distinct(gaps)
}

// mentions reports that some text is in an object.
func mentions(object *manifest.Object, text string) bool {
	return yamldoc.Any(object.Node(), func(node *yaml.Node) bool { return strings.Contains(node.Value, text) })
}

// MakerOf names something that may make an object of one of Flux's own kinds, though no manifest shows it, or returns "".
// Charts and operators seldom make those, so it takes a sign: a template of the kind, or the name in other settings.
func (c *Cluster) MakerOf(wanted Reference) string {
	kind := wanted.GroupKind()
	isTemplateOfKind := func(node *yaml.Node) bool {
		if node.Kind == yaml.MappingNode {
			return manifest.KindOf(node) == kind && yamldoc.Get(node, "spec") != nil
		}
		return strings.Contains(node.Value, kind.Group+"/v") && strings.Contains(node.Value, "kind: "+kind.Kind)
	}
	var makers []string
	for other, objects := range c.objects {
		if other == manifest.Kustomization || other == manifest.ResourceSet || other == manifest.CRD || other == manifest.FluxInstance {
			continue
		}
		for _, object := range objects {
			if yamldoc.Any(object.Node(), func(node *yaml.Node) bool { return node != object.Node() && isTemplateOfKind(node) }) {
				makers = append(makers, object.Ref().String())
			}
		}
	}
	if len(makers) > 0 {
		return slices.Min(makers)
	}
	return c.files.templateOf(kind, wanted.Name)
}
