package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/suggest"
	"github.com/fluxhealth/flux-health/shapes"
)

var flapProne = Rule{
	Name: "flap-prone", Severity: Error, onEntry: findFlaps,
	Summary: "failed is true in a state that passes by itself",
}

// passingStates word each class that must not fail: what failed matches, and why that is wrong.
var passingStates = map[shapes.Class][2]string{
	shapes.Progressing: {"a step of a normal rollout", "%s passes through it in a normal rollout"},
	shapes.Retrying:    {"a state that the operator retries", "%s retries it"},
	shapes.Degraded:    {"an object that is still serving", "under %s it is still serving"},
	shapes.Paused:      {"an object that is paused on purpose", "%s is only doing what the spec says"},
}

func findFlaps(s *subject) []Finding {
	if !s.sound() || s.check.Failed == "" {
		return nil
	}
	k, rows, ids := s.showing(func(row Row) bool { return row.Mistake() == eval.Flaps })
	if k == nil {
		return s.noRoomToWait()
	}
	state := passingStates[rows[0].Shape.Class]
	f := s.onClause(eval.FailedClause, "failed matches "+state[0])
	f.Detail = fmt.Sprintf("%s is Failed, but %s. %s", k.name(rows[0]), fmt.Sprintf(state[1], k.operator()), shown(rows))
	f.Impact = fmt.Sprintf("One poll in that state %s.", fallout(s.owner))
	if healthy := k.showing(func(row Row) bool { return row.Shape.Class == shapes.Healthy && row.Verdict == eval.Failed }); healthy != nil {
		f.Detail += " It is true on a healthy " + k.Kind + " too (" + healthy[0].Shape.Label + ")."
	}
	f.Shapes, f.tentative = ids, rows[0].Shape.Unconfirmed
	if s.narrow(&f, k); f.tentative {
		f.Edits = nil
	}
	return []Finding{f}
}

// narrow gives the smallest change to failed that the catalogue proves.
func (s *subject) narrow(f *Finding, k *judgedKind) {
	field, others := s.field(eval.FailedClause), "then wait out "+s.timeout()
	suggestion := s.run.suggestion(k.kind)
	if suggestion != nil && suggestion.Check.Failed != "" {
		var candidates []change
		for _, loop := range s.program.tree(eval.FailedClause).Loops {
			if suggestion.Reasons != nil && loop.Append >= 0 && loop.Over == "status.conditions" && loop.Macro != "map" {
				addition := " && " + suggest.Among(loop.Variable+".reason", suggestion.Reasons)
				candidates = append(candidates, change{celtree.Range{Start: loop.Append, End: loop.Append}, addition})
			}
		}
		slices.Reverse(candidates) // the last test reads best
		whole := celtree.Range{End: len(strings.TrimRight(s.check.Failed, " \n"))}
		for _, candidate := range append(candidates, change{whole, suggestion.Check.Failed}) {
			if mended := s.check.With(eval.FailedClause, changed(s.check.Failed, candidate)); s.cures(mended, eval.Flaps) && s.failsAsOften(mended, k, suggestion.Rows) {
				f.Fix, f.Edits = fmt.Sprintf("add%s; other errors %s", candidate.text, others), edits(field, candidate)
				if candidate.at == whole {
					f.Fix = fmt.Sprintf("use failed: %s; other errors %s", candidate.text, others)
				}
				return
			}
		}
	}
	f.Fix = "remove failed: nothing in the status marks a fault as final; faults " + others
	if (suggestion == nil || suggestion.Check.Failed == "") && s.cures(s.check.With(eval.FailedClause, ""), eval.Flaps) {
		f.Edits = asEdits(field.Remove())
	} else {
		f.Fix = k.advise(f.Fix, eval.FailedClause, eval.CurrentClause)
	}
}

// failsAsOften reports that a mended check catches each terminal state that the suggested entry does.
func (s *subject) failsAsOften(mended eval.Check, k *judgedKind, suggested []eval.Row) bool {
	for i, row := range s.run.table(mended, k.shapes) {
		if k.rows[i].Reachable && row.Shape.Class == shapes.Terminal && suggested[i].Verdict == eval.Failed && row.Failed != eval.True {
			return false
		}
	}
	return true
}

// cures reports that a changed check no longer makes a mistake, and makes none that this one does not.
func (s *subject) cures(mended eval.Check, mistake eval.Mistake) bool {
	for _, k := range s.kinds {
		rows := s.run.table(mended, k.shapes)
		if k.kind == nil || rows == nil {
			return false
		}
		for i, row := range rows {
			before, after := k.rows[i], row.Mistake()
			grave := after == eval.Flaps || after == eval.Rejects || after == eval.FalseReady && row.Shape.LooksLike == ""
			if before.Reachable && (after == mistake && !before.Doubtful || grave && after != before.Mistake()) {
				return false
			}
		}
	}
	return true
}

// noRoomToWait is all that probes can show of a kind outside the catalogue: that every status is Current or Failed.
func (s *subject) noRoomToWait() []Finding {
	for _, k := range s.kinds {
		if k.kind != nil || !k.probes.Exhaustive {
			continue
		}
		filled := k.rows[len(k.probes.Bare):]
		failing := lists.Keep(filled, func(row Row) bool { return row.Verdict == eval.Failed })
		if len(failing) == 0 || slices.ContainsFunc(filled, func(row Row) bool { return row.Verdict == eval.InProgress || row.Verdict == eval.Unknown }) {
			continue
		}
		last := failing[len(failing)-1].Shape
		f := s.onClause(eval.FailedClause, "failed leaves no room to wait")
		f.Detail = fmt.Sprintf("Every status that is not Current is Failed, as the generic probe %s shows. %s is not in the catalogue, "+
			"but most operators pass through such a state in a rollout.", last.Label, cmp.Or(k.Kind, "The kind"))
		f.Impact = fmt.Sprintf("One poll in such a state %s.", fallout(s.owner))
		f.Fix = "name the values that are final, or remove failed; faults then wait out " + s.timeout()
		f.Severity, f.Shapes, f.tentative = Warning, []string{last.ID}, true
		return []Finding{f}
	}
	return nil
}
