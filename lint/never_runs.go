package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/internal/walk"
)

var neverRuns = Rule{
	Name: "never-runs", Severity: Error, onEntry: findIdleEntry,
	Summary: "No object will ever be judged by the entry",
}

var (
	kindJob         = schema.GroupKind{Group: "batch", Kind: "Job"}
	kindHelmRelease = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: helmRelease}
)

// idleness is why an entry never runs. It is the zero value for one that runs, or may.
type idleness struct {
	why, detail, fix string
	// key is the field of the entry to edit, where the fault is in the entry and not in its wiring.
	key string
	// nothingToJudge reports that the owner neither applies nor lists such an object.
	nothingToJudge bool
}

func findIdleEntry(s *subject) []Finding {
	idle := s.idle
	if idle.why == "" || s.has("", invalidEntry.Name) || idle.nothingToJudge && s.run.running[s.entry.At] {
		return nil // a base or a patch that serves many owners need not find an object under each
	}
	f := Finding{
		Range: point(s.entry.At), About: s.about(), Summary: "the entry never runs: " + idle.why, Detail: idle.detail, Fix: idle.fix,
		Impact: fmt.Sprintf("%s reports Ready whatever these expressions would say.", s.owner),
	}
	if idle.key != "" {
		f.Range = valueSpan(s.entry.Field(idle.key))
	}
	var waiting []string
	for _, other := range s.reported {
		if text := fmt.Sprintf("%s [%s]", other.Summary, other.Rule); !s.stalls(other) && other.Severity.AtLeast(Warning) && !slices.Contains(waiting, text) {
			waiting = append(waiting, text)
		}
	}
	if waiting != nil {
		f.Detail = strings.TrimSpace(f.Detail + " Once it is wired: " + strings.Join(waiting, "; ") + ".")
	}
	return []Finding{f}
}

func (s *subject) findIdleness() idleness {
	idle, wiring := s.wiringFault(), s.owner.Wiring
	idle.nothingToJudge = s.owner.Kind != helmRelease && !slices.ContainsFunc(wiring.Applied, s.covers) &&
		!slices.ContainsFunc(wiring.Listed, func(listed walk.Object) bool { return s.covers(listed.GroupKind()) })
	return idle
}

func (s *subject) wiringFault() idleness {
	wiring := s.owner.Wiring
	name := cmp.Or(s.entry.GroupKind().Kind, "object of the group "+s.entry.GroupKind().Group)
	listed := lists.Map(wiring.Listed, walk.Object.GroupKind)
	isListed, isApplied := slices.ContainsFunc(listed, s.covers), slices.ContainsFunc(wiring.Applied, s.covers)
	switch {
	case s.owner.Unsure != "" || s.entry.Text("apiVersion") == "":
	case wiring.LegacyWait:
		return idleness{why: "the legacy wait strategy does not use expressions", fix: "remove waitStrategy, or set its name to poller"}
	case wiring.WaitDisabled:
		return idleness{why: "disableWait is set on both install and upgrade", fix: "remove disableWait, or remove the entry"}
	case s.owner.Kind == helmRelease:
	case wiring.Wait && (isApplied || !wiring.Complete) || !wiring.Wait && isListed:
		if s.entry.GroupKind() == kindJob && !wiring.Impersonates {
			return idleness{why: "Flux judges a Job with its own reader first", fix: "remove the entry",
				detail: "An entry for Job is used only where the Kustomization acts under a service account or a kubeconfig."}
		}
	case wiring.Wait && isListed:
		return idleness{why: "wait: true makes Flux ignore healthChecks",
			detail: s.patchedWait() + "It then judges only what the Kustomization applies itself, and that is no " + name + ".",
			fix:    "turn wait off so that the list is used, or move the entry to the HelmRelease or Kustomization that creates the object"}
	case wiring.Wait:
		return s.misnamed(wiring.Applied, s.notApplied(name))
	case len(listed) > 0:
		return s.misnamed(listed, idleness{why: "healthChecks lists no " + name,
			detail: s.patchedWait() + "Without wait: true, Flux judges only the objects in that list.", fix: "add the object to healthChecks"})
	case isApplied || !wiring.Complete:
		return idleness{why: "the Kustomization has neither wait: true nor healthChecks", detail: s.patchedWait(),
			fix: "name the object under healthChecks, or set wait: true to judge all that the Kustomization applies"}
	default:
		return idleness{why: "the Kustomization has neither wait: true nor healthChecks",
			detail: s.patchedWait() + "It applies no " + name + " itself, so wait: true would not be enough.", fix: "name the object under healthChecks, or remove the entry"}
	}
	return idleness{}
}

func (s *subject) notApplied(name string) idleness {
	idle := idleness{
		why:    "the Kustomization applies no " + name,
		detail: s.patchedWait() + "With wait: true, Flux judges only what the Kustomization applies itself.",
		fix:    "move the entry to the Kustomization that applies the object, or remove it",
	}
	if slices.Contains(s.owner.Wiring.Applied, kindHelmRelease) {
		idle.fix = "if a chart creates the object, move the entry to its HelmRelease, or turn wait off and name the object under healthChecks"
	}
	return idle
}

func (s *subject) patchedWait() string {
	if !s.owner.Wiring.WaitPatched {
		return ""
	}
	return fmt.Sprintf("A patch sets wait: %t, whatever the Kustomization's own file says. ", s.owner.Wiring.Wait)
}

// misnamed looks among the kinds that are judged for one that the entry only just misses.
func (s *subject) misnamed(judged []schema.GroupKind, otherwise idleness) idleness {
	own := s.entry.GroupKind()
	for _, kind := range judged {
		switch {
		case slices.ContainsFunc(s.owner.Entries, func(other *walk.Entry) bool { return other.GroupKind() == kind }):
			if own.Kind == "" && kind.Group == own.Group {
				otherwise.detail, otherwise.fix = "Each kind of the group that is judged has an entry of its own, which wins.", "remove the entry"
			}
		case kind.Kind == own.Kind && (own.Group == "" || nearest.To(own.Group, []string{kind.Group}).Typo || strings.HasSuffix(kind.Group, own.Group)):
			otherwise.key, otherwise.fix = "apiVersion", fmt.Sprintf("write apiVersion as GROUP/VERSION, with the group %s", kind.Group)
		case kind.Group == own.Group && own.Kind != "" && nearest.To(own.Kind, []string{kind.Kind}).Typo:
			otherwise.key, otherwise.fix = "kind", "write kind: "+kind.Kind
		}
	}
	return otherwise
}
