package lint

import (
	"slices"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
)

var vacuousAll = Rule{
	Name: "vacuous-all", Severity: Note, onEntry: findVacuousAll,
	Summary: "filter(...).all(...) is true when nothing matches",
}

func isVacuous(loop celtree.Loop) bool { return loop.Macro == "all" && loop.Filtered && !loop.Guarded }

// findVacuousAll gives one finding an entry: the usual pair has one cause.
func findVacuousAll(s *subject) []Finding {
	if !s.sound() || s.has("", flapProne.Name, falseReady.Name) || s.rejects() {
		return nil
	}
	effects := map[eval.Clause]string{
		eval.InProgressClause: "keeps Flux waiting", eval.FailedClause: fallout(s.owner), eval.CurrentClause: "passes the check",
	}
	for _, clause := range eval.Clauses() {
		tree := s.program.tree(clause)
		if tree == nil {
			continue
		}
		if i := slices.IndexFunc(tree.Loops, isVacuous); i >= 0 {
			f := s.onPart(clause, tree.Loops[i].At, string(clause)+" is true when nothing matches the filter")
			f.Detail = "all() holds on an empty list. No known shape shows it, but an operator may write other conditions before the one that you test."
			f.Impact, f.Fix = "Such a status "+effects[clause]+".", "ask for a match, with exists(...)"
			if exists := tree.Loops[i].AsExists; exists != "" {
				f.Fix = "use " + exists
			}
			return []Finding{f}
		}
	}
	return nil
}
