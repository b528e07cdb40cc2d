package lint

import (
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/shapes"
)

// A shape stands for many objects. It has the conditions of them all, but the name and the replica count of one.
// So a test such as status.readyInstances == 5 is tried both ways, and a verdict that depends on it is doubtful.

// maxOpenTests bounds the combinations that are tried. With more, every row is doubtful.
const maxOpenTests = 4

type doubt struct {
	// rows is nil when no row is doubtful.
	rows  []bool
	paths []string
}

type openTest struct {
	clause eval.Clause
	atom   celtree.Atom
}

func (r *run) doubtsOn(p *program, k *judgedKind) *doubt {
	if k.kind == nil {
		return &doubt{}
	}
	if known := p.doubts[k.kind]; known != nil {
		return known
	}
	d := &doubt{}
	p.doubts[k.kind] = d
	var open []openTest
	for _, clause := range eval.Clauses() {
		k.eachOpenTest(p.tree(clause), func(atom celtree.Atom, path string) {
			if !slices.Contains(open, openTest{clause, atom}) {
				open, d.paths = append(open, openTest{clause, atom}), append(d.paths, path)
			}
		})
	}
	rows := r.table(p.check, k.shapes)
	if len(open) == 0 || rows == nil {
		return d
	}
	slices.Sort(d.paths)
	d.paths, d.rows = slices.Compact(d.paths), make([]bool, len(rows))
	for combination := range 1 << min(len(open), maxOpenTests) {
		assumed := r.table(p.assuming(open, combination), k.shapes)
		for i, row := range rows {
			fixed := row.Gated || row.Shape.Object["status"] == nil
			d.rows[i] = d.rows[i] || !fixed && (len(open) > maxOpenTests || assumed == nil || assumed[i].Verdict != row.Verdict)
		}
	}
	return d
}

// assuming returns the check with each open test replaced by one bit of a number.
func (p *program) assuming(open []openTest, bits int) eval.Check {
	check := p.check
	for _, clause := range eval.Clauses() {
		truth := map[celtree.Atom]bool{}
		for i, test := range open {
			if test.clause == clause {
				truth[test.atom] = bits>>i&1 == 1
			}
		}
		if len(truth) > 0 {
			check = check.With(clause, p.tree(clause).Assuming(truth))
		}
	}
	return check
}

func (k *judgedKind) eachOpenTest(tree *celtree.Tree, each func(celtree.Atom, string)) {
	if tree == nil {
		return
	}
	for _, read := range tree.Reads {
		if !k.standsFor(read.Path()) {
			each(read.Atom, read.Path())
		}
	}
	for _, test := range tree.Tests {
		if slices.ContainsFunc(test.Literals, func(literal celtree.Literal) bool { return !k.settles(test, literal.Value) }) {
			each(test.Atom, test.Path)
		}
	}
}

// standsFor reports that where a shape lacks a path, a real object in that state lacks it too.
func (k *judgedKind) standsFor(path string) bool {
	inStatus := strings.HasPrefix(path, "status.")
	switch {
	case path == "metadata.generation" || path == "metadata.deletionTimestamp":
		return true
	case !inStatus:
		return !slices.ContainsFunc(k.shapes, func(shape *shapes.Shape) bool { return len(shape.ValuesAt(path)) == 0 })
	case k.kind.Fields.Types == nil || k.kind.Shows(path) || k.schema.lacks(path):
		return true
	}
	return slices.ContainsFunc(k.kind.Fields.NeverWritten, func(absent string) bool { return strings.HasPrefix(path+".", absent+".") })
}

// stateFields are the usual names of fields that say what state an object is in, and not which object it is.
var stateFields = []string{"type", "status", "reason", "phase", "state", "health", "result"}

// settles reports that comparing a path with a literal gives the same on every object in a shape's state.
func (k *judgedKind) settles(test celtree.Test, literal any) bool {
	if test.Path == "kind" || k.schema.lacks(test.Path) {
		return true
	}
	if !strings.HasPrefix(test.Path, "status.") {
		return test.Path == "metadata.generation" && literal == int64(0)
	}
	switch literal := literal.(type) {
	case string:
		return k.settlesText(test, literal)
	case int64, uint64, float64:
		return literal == int64(0) || literal == int64(1) && test.Op == celtree.AtLeast || k.schema.types[test.Path] == shapes.String
	}
	return true
}

func (k *judgedKind) settlesText(test celtree.Test, text string) bool {
	name := test.Path[strings.LastIndexByte(test.Path, '.')+1:]
	values, listed := k.kind.Values[test.Path]
	fieldType := k.schema.types[test.Path]
	switch {
	case text == "" || name == "message" || fieldType == shapes.Boolean || fieldType == shapes.Integer || k.schema.types[strings.TrimSuffix(test.Path, "[]")] == shapes.Object:
		return true
	case !listed:
		return slices.Contains(stateFields, name)
	case test.Op == celtree.Substring:
		return true
	case values.Has(text): // the operator writes it, but perhaps in a state that has no shape
		return slices.ContainsFunc(k.shapes, func(shape *shapes.Shape) bool { return slices.Contains(shape.ValuesAt(test.Path), any(text)) })
	}
	return k.schema.values(test.Path).Complete || slices.Contains(texts(values.Elsewhere), text) || nearest.To(text, texts(values.Written)).Typo
}

func texts(values []shapes.Value) []string {
	return lists.Map(values, func(value shapes.Value) string { return value.Text })
}
