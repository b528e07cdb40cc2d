package lint

import (
	"fmt"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/suggest"
	"github.com/fluxhealth/flux-health/internal/words"
)

var hollowReady = Rule{
	Name: "hollow-ready", Severity: Warning, onEntry: findHollowReady,
	Summary: "An object whose spec lets it say ready with nothing behind it is Current",
}

func findHollowReady(s *subject) []Finding {
	if !s.sound() || s.has(eval.CurrentClause, falseReady.Name, unknownField.Name) {
		return nil
	}
	k, rows, ids := s.showing(func(row Row) bool {
		return row.Mistake() == eval.Hollow && row.Shape.LooksLike == "" && suggest.AsksForHollow(row.Shape)
	})
	if k == nil {
		return nil
	}
	var asking []string
	for _, object := range k.objects {
		if rows[0].Shape.When.Holds(object.Manifest) {
			asking = append(asking, object.String())
		}
	}
	f := s.onClause(eval.CurrentClause, fmt.Sprintf("current passes %s with nothing behind it", words.A(k.Kind)))
	f.Detail = fmt.Sprintf("%s is Current, and %s can come to it, as %s. %s", k.name(rows[0]), list(asking, "and"), rows[0].Shape.When, shown(rows))
	f.Impact, f.Shapes, f.tentative = s.passesEarly(), ids, rows[0].Shape.Unconfirmed
	f.Fix = k.advise("make current rule that state out", eval.CurrentClause)
	return []Finding{f}
}
