package lint

import (
	"fmt"
	"slices"

	"github.com/fluxhealth/flux-health/eval"
)

var deadClause = Rule{
	Name: "dead-clause", Severity: Note, onEntry: findDeadClauses,
	Summary: "A clause changes no verdict, or an earlier one shadows it",
}

func findDeadClauses(s *subject) []Finding {
	if !s.sound() || s.rejects() || s.has("", unknownField.Name) {
		return nil
	}
	var findings []Finding
	for _, clause := range eval.Clauses() {
		explained := s.has(clause, unknownValue.Name, evalError.Name) || clause == eval.CurrentClause && s.has("", flapProne.Name)
		if s.check.Text(clause) == "" || explained || slices.ContainsFunc(s.kinds, func(k *judgedKind) bool { return k.needs(clause) }) {
			continue
		}
		f := s.onClause(clause, string(clause)+" changes no verdict")
		f.Detail, f.Fix = "It is never true on any known state of "+s.kinds[0].Kind+".", "remove it"
		for _, row := range s.kinds[0].rows {
			switch {
			case row.Cell(clause) != eval.True || row.Gated:
			case row.DecidedBy != clause:
				f.Summary, f.Shapes = fmt.Sprintf("%s shadows %s", row.DecidedBy, clause), []string{row.Shape.ID}
				f.Detail = fmt.Sprintf("Flux tries inProgress, then failed, then current. Wherever %s is true, as on %s, an earlier clause has decided.", clause, row.Shape.Label)
				f.Fix = fmt.Sprintf("narrow %s, or remove %s", row.DecidedBy, clause)
			default:
				f.Detail = "Wherever it is true no other clause is, and Flux then keeps waiting anyway."
			}
		}
		f.tentative = s.kinds[0].kind == nil
		findings = append(findings, f)
	}
	return findings
}

// needs reports that a clause makes a difference on this kind, or that the rows cannot show that it does not.
func (k *judgedKind) needs(clause eval.Clause) bool {
	s := k.subject
	isTrue := slices.ContainsFunc(k.rows, func(row Row) bool { return row.Cell(clause) == eval.True })
	if k.kind == nil && (!k.probes.Exhaustive || !isTrue) || len(s.run.doubtsOn(s.program, k).paths) > 0 {
		return true
	}
	decides := slices.ContainsFunc(k.rows, func(row Row) bool { return row.DecidedBy == clause && row.Cell(clause) == eval.True })
	if clause != eval.InProgressClause || !decides {
		return decides
	}
	without := s.run.table(s.check.With(clause, ""), k.shapes)
	return !slices.EqualFunc(k.rows, without, func(a Row, b eval.Row) bool {
		return a.Verdict == b.Verdict || a.Verdict == eval.Unknown && b.Verdict == eval.InProgress
	})
}
