package lint

import (
	"fmt"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/words"
)

var slowFailure = Rule{
	Name: "slow-failure", Severity: Note, onEntry: findSlowFailures,
	Summary: "An object that the operator has given up waits out the timeout",
}

func findSlowFailures(s *subject) []Finding {
	if !s.sound() || s.rejects() || s.has(eval.FailedClause, unknownField.Name, unknownValue.Name, evalError.Name, flapProne.Name, deadClause.Name) {
		return nil
	}
	for _, k := range s.kinds {
		// Only a state that some failed clause can catch safely is the expression's fault.
		rows := k.showing(func(row Row) bool { return row.Mistake() == eval.Slow && s.suggestedVerdict(row.Shape) == eval.Failed })
		if rows == nil {
			continue
		}
		f := Finding{Range: point(s.entry.At), About: s.about(string(eval.FailedClause))}
		if s.check.Failed != "" {
			f = s.onClause(eval.FailedClause, "")
		}
		f.Summary = words.A(k.Kind) + " that has failed for good waits out the timeout"
		f.Detail = fmt.Sprintf("%s is %s, though %s has given up. %s", k.name(rows[0]), rows[0].Verdict, k.operator(), shown(rows))
		f.Impact = fmt.Sprintf("Only after %s does Flux say that %s has failed.", s.timeout(), s.owner)
		f.Fix = k.advise("narrow inProgress, which is true there and comes first", eval.FailedClause)
		f.Shapes = shapeIDs(rows)
		return []Finding{f}
	}
	return nil
}
