package lint

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/probes"
	"github.com/fluxhealth/flux-health/internal/walk"
	"github.com/fluxhealth/flux-health/shapes"
)

// judgedKind is an entry's truth table for one kind that it covers.
type judgedKind struct {
	subject *subject
	schema.GroupKind
	// kind is nil outside the catalogue, where probes stand in for shapes.
	kind    *shapes.Kind
	probes  probes.Set
	version Pin
	schema  *kindSchema
	objects []walk.Object

	shapes []*shapes.Shape
	rows   []Row
}

func (s *subject) judge(groupKind schema.GroupKind) *judgedKind {
	k := &judgedKind{subject: s, GroupKind: groupKind}
	for _, object := range s.owner.Objects {
		if object.GroupKind() == groupKind {
			k.objects = append(k.objects, object)
		}
	}
	k.kind, k.version = s.run.kindAt(groupKind, s.entry.Text("apiVersion"), s.owner.Installs)
	k.schema = s.run.schemaOf(groupKind, k.kind)
	if k.kind != nil {
		k.shapes = k.kind.Shapes
	} else {
		set, made := s.program.probes[groupKind]
		if !made {
			set = probes.Generic(s.entry.Text("apiVersion"), groupKind.Kind, s.program.allTrees())
			s.program.probes[groupKind] = set
		}
		k.probes, k.shapes = set, set.All()
	}
	rows := s.run.table(s.check, k.shapes)
	doubt := s.run.doubtsOn(s.program, k)
	for i, row := range rows {
		k.rows = append(k.rows, Row{Row: row, Reachable: k.reaches(row.Shape, rows), Doubtful: doubt.rows != nil && doubt.rows[i]})
	}
	if slices.ContainsFunc(k.rows, func(row Row) bool { return row.Doubtful && row.Reachable }) && s.idle.why == "" {
		s.skip(s.entry.At, fmt.Sprintf("the catalogue cannot say what your %s has in %s, so the rows that depend on it were not judged; "+
			"add shapes of your own with shapes import", groupKind.Kind, list(doubt.paths, "and")))
	}
	return k
}

// reaches reports whether one of the checked objects can come to have a shape.
func (k *judgedKind) reaches(shape *shapes.Shape, rows []eval.Row) bool {
	if shape.When.Always() {
		return true
	}
	unknown := len(k.objects) == 0
	for _, object := range k.objects {
		if spec, _ := object.Manifest["spec"].(map[string]any); len(spec) == 0 {
			unknown = true
		} else if shape.When.Holds(object.Manifest) {
			return true
		}
	}
	return unknown && shape.When.Holds(nil) && !meantForAnotherSpec(shape, rows)
}

// meantForAnotherSpec reports a check that accepts some healthy shape, and none that goes with this shape's spec.
// Where the objects' spec is not known, the check is then the best evidence of it.
func meantForAnotherSpec(shape *shapes.Shape, rows []eval.Row) bool {
	accepts := false
	for _, row := range rows {
		if row.Shape.Class == shapes.Healthy && row.Verdict == eval.Current {
			if accepts = true; row.Shape.When.Holds(shape.Object) {
				return false
			}
		}
	}
	return accepts
}

// showing lists the rows that a finding may rest on, among those that pass a test. Confirmed shapes come first.
func (k *judgedKind) showing(test func(Row) bool) []Row {
	var confirmed, unconfirmed []Row
	for _, row := range k.rows {
		switch {
		case k.kind == nil || !row.Reachable || row.Doubtful || !test(row):
		case row.Shape.Unconfirmed:
			unconfirmed = append(unconfirmed, row)
		default:
			confirmed = append(confirmed, row)
		}
	}
	return append(confirmed, unconfirmed...)
}

// showing returns the first kind with such rows, those rows, and the IDs of such rows in all kinds.
func (s *subject) showing(test func(Row) bool) (first *judgedKind, rows []Row, ids []string) {
	for _, k := range s.kinds {
		found := k.showing(test)
		if first == nil && found != nil {
			first, rows = k, found
		}
		ids = append(ids, shapeIDs(found)...)
	}
	return first, rows, ids
}

func shapeIDs(rows []Row) []string {
	return lists.Map(rows, func(row Row) string { return row.Shape.ID })
}

// operator names the operator with its version, as in "external-secrets 2.11.0".
func (k *judgedKind) operator() string {
	return strings.TrimSpace(k.kind.Operator.Name + " " + k.kind.Version)
}

func (k *judgedKind) export() Table {
	table := Table{Kind: k.Kind, Version: k.version, Rows: slices.Clone(k.rows)}
	if k.kind == nil {
		return table
	}
	table.Operator = k.kind.Operator.Name
	reachable := map[*shapes.Shape]bool{}
	for _, row := range k.rows {
		reachable[row.Shape] = row.Reachable
	}
	for _, story := range k.kind.Stories {
		if !slices.ContainsFunc(story.Steps, func(step shapes.Step) bool { return !reachable[step.Shape] }) {
			table.Stories = append(table.Stories, story)
		}
	}
	if run := k.subject.run; run.options.Probes {
		for _, row := range run.table(k.subject.check, probes.Structural(k.kind)) {
			table.Rows = append(table.Rows, Row{Row: row, Reachable: true})
		}
	}
	return table
}

// suggestedVerdict returns what the catalogue's own entry says of a shape, or "" where it proves none.
func (s *subject) suggestedVerdict(shape *shapes.Shape) eval.Verdict {
	for _, k := range s.kinds {
		if i := slices.Index(k.shapes, shape); i >= 0 && s.run.suggestion(k.kind) != nil {
			return s.run.suggestion(k.kind).Rows[i].Verdict
		}
	}
	return ""
}
