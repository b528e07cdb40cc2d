package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/shapes"
)

var rejectsHealthy = Rule{
	Name: "rejects-healthy", Severity: Error, onEntry: findRejections,
	Summary: "A healthy object is not Current",
}

const aboutDegraded = "degraded"

// rejects reports a finding that a healthy object is not Current, which the milder rules would only repeat.
func (s *subject) rejects() bool {
	return slices.ContainsFunc(s.found, func(f Finding) bool {
		return f.Rule == rejectsHealthy.Name && !strings.HasSuffix(f.About, aboutDegraded)
	})
}

func findRejections(s *subject) []Finding {
	if !s.sound() {
		return nil
	}
	// The clause that keeps a row from being Current.
	culprit := func(row Row) eval.Clause {
		if row.Verdict == eval.Failed && row.Current != eval.True && s.has(eval.FailedClause, flapProne.Name) {
			return eval.CurrentClause
		}
		return cmp.Or(row.DecidedBy, eval.CurrentClause)
	}
	explained := func(row Row) bool {
		return s.has(culprit(row), unknownField.Name) || row.Verdict == eval.Failed && row.Current == eval.True && s.has(eval.FailedClause, flapProne.Name) || row.Gated
	}
	k, rows, ids := s.showing(func(row Row) bool {
		return row.Mistake() == eval.Rejects && !explained(row) && !s.acceptsOwnVariant(row)
	})
	if k == nil {
		return s.waitsOnDegraded()
	}
	clause := culprit(rows[0])
	f := s.onClause(clause, fmt.Sprintf("a healthy %s is not Current", k.Kind))
	f.Detail = fmt.Sprintf("%s is healthy under %s, but %s. %s", k.name(rows[0]), k.operator(), whyNotCurrent(rows[0]), shown(rows))
	f.Impact, f.Shapes, f.tentative = s.timesOut(), ids, rows[0].Shape.Unconfirmed || k.kind.Older
	if rows[0].Verdict == eval.Failed {
		f.Impact = fmt.Sprintf("The first poll %s.", fallout(s.owner))
	}
	f.Fix = k.advise("make "+string(clause)+" accept that state", slices.Compact([]eval.Clause{clause, eval.CurrentClause})...)
	s.blameValue(&f, clause, eval.Rejects)
	return []Finding{f}
}

func whyNotCurrent(row Row) string {
	switch {
	case row.Verdict == eval.Unknown:
		return fmt.Sprintf("%s errors (%s)", row.DecidedBy, row.Error)
	case row.DecidedBy != "" && row.Current == eval.False:
		return "current is false and " + string(row.DecidedBy) + " is true"
	case row.DecidedBy != "":
		return string(row.DecidedBy) + " is true"
	}
	return "current is false"
}

// acceptsOwnVariant reports that the rejected shape is the plain form, and that the check accepts the form which the objects' spec adds to it.
func (s *subject) acceptsOwnVariant(rejected Row) bool {
	return rejected.Shape.When.Holds(nil) && slices.ContainsFunc(s.kinds, func(k *judgedKind) bool {
		return slices.Contains(k.shapes, rejected.Shape) && k.showing(func(row Row) bool {
			return row.Shape.Class == shapes.Healthy && row.Verdict == eval.Current && !row.Shape.When.Holds(nil) && row.Shape.Versions == rejected.Shape.Versions
		}) != nil
	})
}

// waitsOnDegraded notes only a state that some entry can accept safely.
func (s *subject) waitsOnDegraded() []Finding {
	if s.has("", unknownField.Name) {
		return nil
	}
	k, rows, ids := s.showing(func(row Row) bool {
		return row.Shape.Class == shapes.Degraded && row.Verdict == eval.InProgress && !row.Gated && s.suggestedVerdict(row.Shape) == eval.Current
	})
	if k == nil {
		return nil
	}
	f := s.onClause(cmp.Or(rows[0].DecidedBy, eval.CurrentClause), fmt.Sprintf("%s that still serves is not Current", words.A(k.Kind)))
	f.About += " " + aboutDegraded
	f.Detail = fmt.Sprintf("%s is degraded, and keeps Flux waiting. %s", k.name(rows[0]), shown(rows))
	f.Impact = fmt.Sprintf("If it outlasts %s, it %s.", s.timeout(), fallout(s.owner))
	f.Fix = "unless dependants need it at full strength, " + k.advise("accept that state too", eval.CurrentClause)
	f.Severity, f.Shapes = Note, ids
	return []Finding{f}
}
