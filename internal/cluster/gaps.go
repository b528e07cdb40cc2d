package cluster

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
	var makers []string
	for other, objects := range c.objects {
		if other == manifest.Kustomization || other == manifest.ResourceSet || other == manifest.CRD || other == manifest.FluxInstance {
			continue
		}
		for _, object := range objects {
			if holdsTemplate(object.Node(), kind, true) {
				makers = append(makers, object.Ref().String())
			}
		}
	}
	if len(makers) > 0 {
		return slices.Min(makers)
	}
	return c.files.templateOf(kind, wanted.Name)
}

// holdsTemplate reports a manifest of a kind at or below a node, as YAML or as text. With belowOnly the node itself is none:
// it is an object of the cluster, or a patch, which looks like a manifest and makes nothing.
func holdsTemplate(node *yaml.Node, kind schema.GroupKind, belowOnly bool) bool {
	switch node = yamldoc.Resolve(node); {
	case node == nil:
		return false
	case node.Kind == yaml.MappingNode:
		return !belowOnly && manifest.KindOf(node) == kind && yamldoc.Get(node, "spec") != nil ||
			slices.ContainsFunc(yamldoc.Pairs(node), func(pair yamldoc.Pair) bool { return holdsTemplate(pair.Value, kind, pair.Key.Value == "patch") })
	case node.Kind == yaml.SequenceNode:
		return slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return holdsTemplate(item, kind, false) })
	case !strings.Contains(node.Value, kind.Group+"/v") || !strings.Contains(node.Value, "kind: "+kind.Kind):
		return false
	case !belowOnly && !strings.Contains(node.Value, "patch:"):
		return true
	}
	// The text is a patch, or values with one in them.
	documents, err := yamldoc.Parse([]byte(node.Value))
	return err != nil || slices.ContainsFunc(documents, func(document *yaml.Node) bool {
		return document.Kind == yaml.ScalarNode || holdsTemplate(document, kind, belowOnly)
	})
}
