package rules

import (
	"fmt"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/judge"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/shapes"
)

// entryRisk says how the suggested entry could hold up a wait that passes today with nothing wrong, or returns "".
// Such an entry is advice, and no fix adds it.
func (o owner) entryRisk(k *judge.Kind) string {
	if k.Showing(rejects) != nil { // the wait does not pass today either
		return ""
	}
	if paused := k.Showing(func(row judge.Row) bool {
		return row.Shape.Class == shapes.Paused && row.Verdict == eval.Current && k.SuggestedVerdict(row.Shape) != eval.Current &&
			slices.ContainsFunc(k.Targets, func(target judge.Target) bool { return target.Object != nil && asksFor(target.Object.Map(), row.Shape) })
	}); paused != nil {
		return fmt.Sprintf("The entry keeps waiting on %s that is paused on purpose (%s).", words.A(k.Kind), path.Base(paused[0].Shape.ID))
	}
	if k.Catalogued.Older {
		return fmt.Sprintf("The entry is not proved for a version before %s, so check that it passes yours.", k.Catalogued.Operator.Versions[0])
	}
	if older := k.RejectedAtAnotherVersion(); older != nil {
		return fmt.Sprintf("Check the version first: the entry never passes a working %s %s.", k.Kind, older.Versions)
	}
	if o.waitIsLong() || o.Timeout == 0 { // the fix sets the timeout too, or it is not known
		return ""
	}
	for _, story := range k.Stories() {
		if heldFor(k, story) >= o.Timeout {
			return fmt.Sprintf("The entry waits through the whole %s, which can outlast the timeout, so raise that too.", story.Name)
		}
	}
	return ""
}

// asksFor reports a manifest with the settings or the annotations that bring a shape about. A when cannot name an annotation,
// so it admits any, and the shape's own are compared instead.
func asksFor(written map[string]any, shape *shapes.Shape) bool {
	wanted, has := (&unstructured.Unstructured{Object: shape.Object}).GetAnnotations(), (&unstructured.Unstructured{Object: written}).GetAnnotations()
	for key, value := range wanted {
		if has[key] != value {
			return false
		}
	}
	return !shape.When.Holds(nil) && shape.When.Holds(written)
}

// heldFor returns how long the suggested entry waits in a story in which nothing goes wrong, and 0 for any other.
// A stale first step does not end it, since the owner waits again at each interval.
func heldFor(k *judge.Kind, story shapes.Story) (held time.Duration) {
	for _, step := range story.Steps {
		switch step.Shape.Class {
		case shapes.Healthy:
			return held
		case shapes.Stale, shapes.Progressing:
			if k.SuggestedVerdict(step.Shape) != eval.Current {
				held += step.For
			}
		default:
			return 0
		}
	}
	return 0
}
