package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/walk"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// subject is one entry of one owner, with all that the rules need to know of it.
type subject struct {
	run     *run
	owner   *walk.Owner
	entry   *walk.Entry
	check   eval.Check
	program *program
	idle    idleness
	// kinds are those that it covers. There are none when Flux would refuse the entry.
	kinds []*judgedKind
	// found holds what earlier rules said of it, and reported what is left after suppressions.
	found, reported []Finding
}

func (r *run) newSubject(owner *walk.Owner, entry *walk.Entry) *subject {
	s := &subject{run: r, owner: owner, entry: entry}
	s.idle = s.findIdleness()
	for _, clause := range eval.Clauses() {
		s.check = s.check.With(clause, entry.Text(string(clause)))
	}
	if s.program = r.program(s.check); s.program.evaluator == nil || entry.Text("apiVersion") == "" {
		return s
	}
	for _, groupKind := range s.covered() {
		s.kinds = append(s.kinds, s.judge(groupKind))
	}
	if s.program.evaluator == nil { // it ran past the time limit
		s.kinds = nil
	}
	return s
}

// covered lists the entry's kind or, for a whole group, the kinds among the owner's objects that have no entry of their own.
func (s *subject) covered() []schema.GroupKind {
	own := s.entry.GroupKind()
	var kinds []schema.GroupKind
	for _, object := range s.owner.Objects {
		if kind := object.GroupKind(); own.Kind == "" && s.covers(kind) && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if kinds != nil {
		slices.SortFunc(kinds, func(a, b schema.GroupKind) int { return strings.Compare(a.Kind, b.Kind) })
		return kinds
	}
	if own.Kind == "" && s.idle.why == "" {
		s.skip(s.entry.At, "the kinds that this group-wide entry covers are not in the repository, so it was tried only on generic probes; name a kind, or try one with eval --kind")
	}
	return []schema.GroupKind{own}
}

func (s *subject) covers(kind schema.GroupKind) bool {
	own := s.entry.GroupKind()
	return kind == own || own.Kind == "" && kind.Group == own.Group &&
		!slices.ContainsFunc(s.owner.Entries, func(other *walk.Entry) bool { return other.GroupKind() == kind })
}

func (s *subject) skip(at walk.Position, reason string) {
	s.run.skipped = append(s.run.skipped, Skipped{Path: at.File, Line: at.Line, Reason: reason})
}

// has reports that one of some earlier rules has a finding on a clause or, for "", anywhere in the entry.
func (s *subject) has(clause eval.Clause, rules ...string) bool {
	return slices.ContainsFunc(s.found, func(f Finding) bool {
		return (clause == "" || f.clause == clause) && slices.Contains(rules, f.Rule)
	})
}

// sound reports that the entry is well formed, so that its tables mean something.
func (s *subject) sound() bool {
	return len(s.kinds) > 0 && !slices.ContainsFunc(s.found, func(f Finding) bool { return s.stalls(f) && !strings.HasSuffix(f.About, aboutDuplicate) })
}

func (s *subject) about(words ...string) string {
	return strings.Join(append([]string{strings.TrimPrefix(s.entry.GroupKind().String(), ".")}, words...), " ")
}

func (s *subject) field(clause eval.Clause) *walk.Field { return s.entry.Field(string(clause)) }

func span(from, to walk.Position) Range {
	return Range{File: from.File, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column}
}

func point(at walk.Position) Range {
	return span(at, walk.Position{Line: at.Line, Column: at.Column + 1})
}

func keySpan(field *walk.Field) Range {
	at := field.KeyAt()
	return span(at, walk.Position{Line: at.Line, Column: at.Column + len([]rune(field.Key))})
}

// valueSpan covers a value from its opening quote to its last character.
func valueSpan(field *walk.Field) Range {
	return nonEmpty(span(field.Start(), field.After(len(field.Text()))))
}

func partSpan(field *walk.Field, part celtree.Range) Range {
	return nonEmpty(span(field.At(part.Start), field.After(part.End)))
}

func nonEmpty(r Range) Range {
	if r.EndLine < r.Line || r.EndLine == r.Line && r.EndColumn <= r.Column {
		r.EndLine, r.EndColumn = r.Line, r.Column+1
	}
	return r
}

// onClause starts a finding that points at a whole clause.
func (s *subject) onClause(clause eval.Clause, summary string) Finding {
	return Finding{
		Range: valueSpan(s.field(clause)), Summary: summary, clause: clause,
		About: s.about(string(clause)), Expression: s.program.spelling(clause),
	}
}

// onPart starts a finding that points into a clause.
func (s *subject) onPart(clause eval.Clause, part celtree.Range, summary string) Finding {
	f := s.onClause(clause, summary)
	f.Range = partSpan(s.field(clause), part)
	f.About += " " + strings.Trim(s.check.Text(clause)[part.Start:part.End], `'"`)
	return f
}

// change is new text for a part of a clause.
type change struct {
	at   celtree.Range
	text string
}

// changed returns a clause with changes that do not overlap.
func changed(text string, changes ...change) string {
	for _, c := range slices.SortedFunc(slices.Values(changes), func(a, b change) int { return b.at.Start - a.at.Start }) {
		text = text[:c.at.Start] + c.text + text[c.at.End:]
	}
	return text
}

// edits returns the edits for changes to a field, or none when one cannot be made in the text.
func edits(field *walk.Field, changes ...change) []Edit {
	var all []Edit
	for _, c := range changes {
		edit, ok := field.Replace(c.at.Start, c.at.End, c.text)
		if !ok {
			return nil
		}
		all = append(all, asEdits(edit, true)...)
	}
	return all
}

func asEdits(edit yamldoc.Edit, ok bool) []Edit {
	if !ok {
		return nil
	}
	return []Edit{{span(edit.From, edit.To), edit.Text}}
}
