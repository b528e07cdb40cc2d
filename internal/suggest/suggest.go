// Package suggest derives a healthCheckExprs entry from a kind's shapes.
package suggest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/shapes"
)

// Suggestion is an entry with the table that proves it.
type Suggestion struct {
	Kind  *shapes.Kind
	Check eval.Check
	Rows  []eval.Row
	// Reasons are those that failed names, where it is one test of one condition's reason.
	Reasons []string
	// Notes say why a clause is left out, and what the entry cannot tell.
	Notes []string
	// Proved reports that Flux's evaluator finds no verdict that a rule would report as an error or a warning.
	Proved bool
	// PassesBroken, FailsUntilFixed and FailsAfterEdit are the shapes that Notes own up to: those that are Current though they do
	// not work, those that are Failed though they clear with no edit, and those whose failure can outlast the edit that fixes it.
	PassesBroken, FailsUntilFixed, FailsAfterEdit []*shapes.Shape
}

// worksWithNoStatus reports a kind of which a working object may have no status, whatever its spec.
func worksWithNoStatus(kind *shapes.Kind) bool {
	return slices.ContainsFunc(kind.Shapes, func(shape *shapes.Shape) bool {
		return shape.Class == shapes.Healthy && shape.Object["status"] == nil && shape.When.Holds(nil)
	})
}

// For searches the kind's conditions and values for the fewest tests that sort its shapes rightly.
// The search uses plain comparisons; the proof is Flux's.
func For(ctx context.Context, kind *shapes.Kind) (*Suggestion, error) {
	if kind.WritesNoStatus {
		return &Suggestion{
			Kind: kind, Check: eval.Check{Current: "true"}, Rows: eval.BuiltinTable(kind.Shapes), Proved: true,
			Notes: []string{"There is no failed clause: nothing writes a status to this kind, so it needs no entry. Flux calls it Current once it is applied."},
		}, nil
	}
	if worksWithNoStatus(kind) {
		return &Suggestion{
			Kind: kind, Check: eval.Check{Current: "true"}, Rows: eval.BuiltinTable(kind.Shapes), Proved: true,
			Notes: []string{"There is no failed clause: a working object may have no status, and an entry that reads one then never passes. Write no entry."},
		}, nil
	}
	s, err := newSearch(ctx, kind)
	if err != nil {
		return nil, err
	}
	if len(s.of(shapes.Healthy)) == 0 {
		return nil, fmt.Errorf("%s has no healthy shape at %s %s, so nothing can be proved", kind.Name, kind.Operator.Name, kind.Version)
	}
	failing := s.failedTests()
	suggestion := &Suggestion{Kind: kind, Check: eval.Check{Failed: anyOf(failing), Current: allOf(s.currentTests(failing))}}
	if len(failing) == 1 {
		suggestion.Reasons = failing[0].reasons
	}
	evaluator, err := eval.Compile(suggestion.Check)
	if err != nil {
		return nil, err
	}
	if suggestion.Rows, err = evaluator.Table(ctx, kind.Shapes); err != nil {
		return nil, err
	}
	suggestion.explain()
	return suggestion, nil
}

// AsksForHollow reports a hollow shape that only some specs bring about.
func AsksForHollow(shape *shapes.Shape) bool {
	return shape.Class == shapes.Hollow && !shape.When.Holds(nil)
}

func (s *Suggestion) explain() {
	labels := func(test func(eval.Row) bool) string {
		found := lists.Map(lists.Keep(s.Rows, test), func(row eval.Row) string { return row.Shape.Label })
		return strings.Join(lists.Distinct(found), "; ")
	}
	note := func(format, list string) {
		if list != "" {
			s.Notes = append(s.Notes, fmt.Sprintf(format, list))
		}
	}
	slow := labels(func(row eval.Row) bool { return row.Mistake() == eval.Slow })
	switch {
	case s.Check.Failed == "" && slow == "":
		s.Notes = append(s.Notes, "There is no failed clause: the operator has no terminal state for this kind, so a fault waits out the timeout.")
	case s.Check.Failed == "":
		note("There is no failed clause: no reason or value tells a terminal state (%s) from one that clears, so a fault waits out the timeout.", slow)
	default:
		note("Terminal states that no reason or value tells from one that clears wait out the timeout: %s.", slow)
	}
	wrong := func(row eval.Row) bool {
		mistake := row.Mistake()
		return row.Shape.LooksLike == "" && !row.Shape.Unconfirmed && (mistake == eval.Flaps || mistake == eval.Rejects ||
			mistake == eval.FalseReady || mistake == eval.Hollow && AsksForHollow(row.Shape))
	}
	s.Proved = !slices.ContainsFunc(s.Rows, wrong)
	note("No test of conditions and values is right on: %s.", labels(wrong))
	note("It can pass with nothing usable behind it on: %s.", labels(func(row eval.Row) bool {
		return !wrong(row) && (row.Mistake() == eval.Hollow || row.Mistake() == eval.FalseReady)
	}))
	for _, row := range s.Rows {
		if row.Mistake() == eval.Hollow || row.Mistake() == eval.FalseReady {
			s.PassesBroken = append(s.PassesBroken, row.Shape)
		}
		if row.Verdict == eval.Failed && row.Shape.Class == shapes.Blocked {
			s.FailsUntilFixed = append(s.FailsUntilFixed, row.Shape)
		}
		if row.Verdict == eval.Failed && len(row.Shape.ValuesAt("status.observedGeneration")) == 0 && !strings.Contains(s.Check.Failed, "metadata.generation") {
			s.FailsAfterEdit = append(s.FailsAfterEdit, row.Shape)
		}
	}
	note("It fails at once on states that take a person, though the operator would notice their fix: %s.",
		labels(func(row eval.Row) bool { return slices.Contains(s.FailsUntilFixed, row.Shape) }))
	if s.FailsAfterEdit != nil {
		s.Notes = append(s.Notes, "Just after the edit that fixes a failure, it can fail once more on the last generation's status.")
	}
	if slices.ContainsFunc(s.Rows, func(row eval.Row) bool { return row.Mistake() == eval.Stale }) {
		s.Notes = append(s.Notes, "Just after an edit, it can pass on the last generation's status.")
	}
}
