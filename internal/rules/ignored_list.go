package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/cluster"
	"github.com/fluxhealth/flux-health/internal/manifest"
)

var ignoredList = Rule{
	Name: "ignored-list", Severity: Warning, onOwner: findIgnoredItems,
	Summary: "wait: true makes Flux ignore healthChecks, which names something that the wait does not cover",
}

func findIgnoredItems(o owner) []Finding {
	if !o.Wait {
		return nil
	}
	var findings []Finding
	for _, item := range o.Listed {
		if item.Unresolved() || item.Name == "" || mayCover(o.walked(), o.meaningOf(item), map[*cluster.Owner]bool{}) {
			continue
		}
		f, _ := o.onItem(listKey, item, "")
		f.Summary = fmt.Sprintf("Flux never checks %s, as wait: true makes it ignore healthChecks", item.Ref)
		f.Detail = o.patchedWait() + "It then judges only what the Kustomization applies itself, and this is not among that."
		f.Impact = fmt.Sprintf("%s reports Ready without a look at it.", o.Ref)
		f.Fix = "turn wait off and list all that matters, or remove the item"
		if slices.ContainsFunc(o.WaitsFor(), func(child *cluster.Owner) bool { return child.Release != nil && !child.Release.WaitDisabled }) {
			f.Detail += " If a chart here creates it, Helm waits for it during an install or upgrade, and at no other time."
		}
		findings = append(findings, o.unlessSure(f))
	}
	return findings
}

// objectTest says whether an object is one that is looked for.
type objectTest func(schema.GroupKind, manifest.Ref) bool

// meaningOf returns a test for the objects that an item may be meant for. The list is ignored, so a mistake in its group,
// case or namespace does no harm. But a kind that exists is no mistake, nor a namespace that has the object.
func (o owner) meaningOf(item cluster.Reference) objectTest {
	wanted := item.GroupKind()
	isReal := o.isRealKind(wanted) || o.Cluster.Catalogue.Has(wanted)
	_, exists := o.Cluster.Find(o.Target, wanted, item.Namespace, item.Name)
	return func(kind schema.GroupKind, ref manifest.Ref) bool {
		return strings.EqualFold(ref.Kind, item.Kind) && (ref.Name == item.Name || item.Name == "*" || manifest.IsPlaceholder(ref.Name)) &&
			(!isReal || kind.Group == wanted.Group || manifest.IsPlaceholder(kind.Group)) && (!exists || mayShareNamespace(ref.Namespace, item.Namespace))
	}
}

// mayCover reports that an owner's wait reaches an object, by itself or through the owners that it waits for.
func mayCover(at *cluster.Owner, isMeant objectTest, seen map[*cluster.Owner]bool) bool {
	if seen[at] || at.Release != nil {
		return false
	}
	seen[at] = true
	isJudged := func(object *manifest.Object) bool { return isMeant(object.Kind(), object.Ref()) && !at.Skips(object) }
	return at.Wait && (!at.Complete || slices.ContainsFunc(at.Applied, isJudged)) ||
		slices.ContainsFunc(at.ListInEffect(), func(listed cluster.Reference) bool { return isMeant(listed.GroupKind(), listed.Ref) }) ||
		slices.ContainsFunc(at.WaitsFor(), func(child *cluster.Owner) bool { return mayCover(child, isMeant, seen) })
}
