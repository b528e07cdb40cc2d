package lint

import (
	"fmt"
	"slices"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/shapes"
)

var falseReady = Rule{
	Name: "false-ready", Severity: Error, onEntry: findFalseReady,
	Summary: "An object that does not work is Current",
}

// brokenStates word the classes that must not pass, gravest first.
var brokenStates = []struct {
	class shapes.Class
	words string
}{
	{shapes.Terminal, "that has failed for good"},
	{shapes.Blocked, "that is stuck"},
	{shapes.Retrying, "that is failing"},
	{shapes.Progressing, "that is not ready yet"},
}

func findFalseReady(s *subject) []Finding {
	wrong := func(row Row) bool { return row.Mistake() == eval.FalseReady && row.Shape.LooksLike == "" }
	if !s.sound() || s.has(eval.CurrentClause, unknownField.Name) {
		return nil
	}
	_, all, ids := s.showing(wrong)
	for _, state := range brokenStates {
		k, rows, _ := s.showing(func(row Row) bool {
			return wrong(row) && row.Shape.Class == state.class && row.Shape.Unconfirmed == all[0].Shape.Unconfirmed
		})
		if k == nil {
			continue
		}
		f := s.onClause(eval.CurrentClause, fmt.Sprintf("current passes %s %s", words.A(k.Kind), state.words))
		f.Detail = fmt.Sprintf("%s is Current, but it is %s under %s. %s", k.name(rows[0]), state.class, k.operator(), shown(rows))
		if slices.ContainsFunc(s.program.tree(eval.CurrentClause).Loops, isVacuous) && s.matchesNothing(rows[0]) {
			f.Detail += " filter(...).all(...) is true here because nothing matches the filter."
		}
		f.Impact, f.Shapes, f.tentative = s.passesEarly(), ids, rows[0].Shape.Unconfirmed
		f.Fix = k.advise("make current rule that state out", eval.FailedClause, eval.CurrentClause)
		s.blameValue(&f, eval.CurrentClause, eval.FalseReady)
		return []Finding{f}
	}
	return nil
}

// matchesNothing reports that a row has none of the condition types that current names.
func (s *subject) matchesNothing(row Row) bool {
	const path = "status.conditions[].type"
	named := false
	for _, test := range s.program.tree(eval.CurrentClause).Tests {
		for _, literal := range test.Literals {
			if text, isString := literal.Value.(string); test.Path == path && isString {
				if named = true; slices.Contains(row.Shape.ValuesAt(path), any(text)) {
					return false
				}
			}
		}
	}
	return named
}
