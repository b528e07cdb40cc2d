package rules

import (
	"fmt"
	"slices"
	"strings"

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
		if item.Unresolved() || item.Name == "" || mayCover(o.walked(), item, map[*cluster.Owner]bool{}) {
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

// mayCover reports that an owner's wait reaches an object, by itself or through the owners that it waits for.
func mayCover(at *cluster.Owner, item cluster.Reference, seen map[*cluster.Owner]bool) bool {
	if seen[at] || at.Release != nil {
		return false
	}
	seen[at] = true
	// The list is ignored, so a mistake in its group, case or namespace does no harm.
	isMeant := func(ref manifest.Ref) bool {
		return strings.EqualFold(ref.Kind, item.Kind) && (ref.Name == item.Name || item.Name == "*" || manifest.IsPlaceholder(ref.Name))
	}
	return at.Wait && (!at.Complete || slices.ContainsFunc(at.Applied, func(object *manifest.Object) bool { return isMeant(object.Ref()) && !at.Skips(object) })) ||
		slices.ContainsFunc(at.ListInEffect(), func(listed cluster.Reference) bool { return isMeant(listed.Ref) }) ||
		slices.ContainsFunc(at.WaitsFor(), func(child *cluster.Owner) bool { return mayCover(child, item, seen) })
}
