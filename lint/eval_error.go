package lint

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/shapes"
)

var evalError = Rule{
	Name: "eval-error", Severity: Warning, onEntry: findHiddenVerdicts,
	Summary: "An error hides a verdict that mattered",
}

func findHiddenVerdicts(s *subject) []Finding {
	if !s.sound() {
		return nil
	}
	var findings []Finding
	for _, clause := range eval.Clauses() {
		if s.has(clause, unknownField.Name) || s.rejects() {
			continue
		}
		for _, k := range s.kinds {
			rows := k.showing(func(row Row) bool { return row.DecidedBy == clause && k.hidden(row) != "" })
			if rows != nil {
				findings = append(findings, k.hiddenVerdict(clause, rows))
				break
			}
		}
	}
	return findings
}

func (k *judgedKind) hiddenVerdict(clause eval.Clause, rows []Row) Finding {
	s, verdict := k.subject, k.hidden(rows[0])
	f := s.onClause(clause, fmt.Sprintf("%s errors where the verdict should be %s", clause, verdict))
	f.Detail = fmt.Sprintf("%s is Unknown, as %s errors (%s): %s leaves the field out there. %s", k.name(rows[0]), clause, rows[0].Error, k.operator(), shown(rows))
	f.Impact = "Flux does not report the error. " + s.timesOut()
	f.Fix = "guard the field with has(...), or give it a default with .?field.orValue(...)"
	if verdict == eval.Failed {
		f.Fix = k.advise(f.Fix, clause)
	}
	f.Shapes, f.tentative = shapeIDs(rows), rows[0].Shape.Unconfirmed
	return f
}

// hidden returns the right verdict that an error keeps a row from having, or "".
// It asks what the check would say if the fields that were left out for being empty were there.
func (k *judgedKind) hidden(row Row) eval.Verdict {
	right := map[shapes.Class]eval.Verdict{shapes.Degraded: eval.Current, shapes.Blocked: eval.Failed, shapes.Terminal: eval.Failed}[row.Shape.Class]
	if row.Verdict != eval.Unknown || right == "" || row.Shape.Object["status"] == nil {
		return ""
	}
	s := k.subject
	if s.program.filled[row.Shape] == nil {
		s.program.filled[row.Shape] = k.withZeroes(row.Shape)
	}
	if rows := s.run.table(s.check, []*shapes.Shape{s.program.filled[row.Shape]}); len(rows) == 1 && rows[0].Verdict == right {
		return right
	}
	return ""
}

func (k *judgedKind) withZeroes(shape *shapes.Shape) *shapes.Shape {
	filled := *shape
	filled.Object = runtime.DeepCopyJSON(shape.Object)
	for _, tree := range k.subject.program.allTrees() {
		for _, read := range tree.Reads {
			for _, parent := range filled.ValuesAt(read.Parent) {
				zero, known := zeroValue(k.schema.types[read.Path()])
				if fields, isMapping := parent.(map[string]any); isMapping && known && !read.Optional && fields[read.Name] == nil {
					fields[read.Name] = zero
				}
			}
		}
	}
	return &filled
}

// zeroValue has no empty list, on which all() is true and says nothing of what the author meant.
func zeroValue(fieldType shapes.FieldType) (any, bool) {
	zero, known := map[shapes.FieldType]any{
		shapes.String: "", shapes.Integer: int64(0), shapes.Number: int64(0), shapes.Boolean: false, shapes.Object: map[string]any{},
	}[fieldType]
	return zero, known
}
