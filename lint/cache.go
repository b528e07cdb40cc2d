package lint

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/probes"
	"github.com/fluxhealth/flux-health/internal/suggest"
	"github.com/fluxhealth/flux-health/shapes"
)

type caches struct {
	programs    map[eval.Check]*program
	kinds       map[kindKey]pinnedKind
	schemas     map[schemaKey]*kindSchema
	suggestions map[*shapes.Kind]*suggest.Suggestion
}

type kindKey struct {
	schema.GroupKind
	pin Pin
}

type schemaKey struct {
	schema.GroupKind
	kind *shapes.Kind
}

func newCaches() caches {
	return caches{
		programs: map[eval.Check]*program{}, kinds: map[kindKey]pinnedKind{},
		schemas: map[schemaKey]*kindSchema{}, suggestions: map[*shapes.Kind]*suggest.Suggestion{},
	}
}

// maxEvaluationTime bounds all checks together, each of which may stay just under its own limit.
const maxEvaluationTime = 10 * time.Second

func (r *run) charge(since time.Time) { r.spent += time.Since(since) }

// exhausted reports that the run cannot go on, and blames the entry at which the time ran out.
func (s *subject) exhausted() bool {
	if s.run.spent > maxEvaluationTime {
		s.run.fail(fmt.Errorf("%s:%d: the checks up to this one are over the limit of %s of evaluation in a run", s.entry.At.File, s.entry.At.Line, maxEvaluationTime))
	}
	return s.run.err != nil
}

// program is a check, compiled once for all its copies.
type program struct {
	check eval.Check
	// evaluator is nil when there are refusals.
	evaluator *eval.Evaluator
	refusals  []*eval.ClauseError
	// trees holds the clauses that parse, and canonical their spellings.
	trees     map[eval.Clause]*celtree.Tree
	canonical map[eval.Clause]string

	tables map[*shapes.Shape][]eval.Row
	doubts map[*shapes.Kind]*doubt
	probes map[schema.GroupKind]probes.Set
	filled map[*shapes.Shape]*shapes.Shape
}

func (r *run) program(check eval.Check) *program {
	if known := r.programs[check]; known != nil {
		return known
	}
	p := &program{
		check: check, trees: map[eval.Clause]*celtree.Tree{}, canonical: map[eval.Clause]string{},
		tables: map[*shapes.Shape][]eval.Row{}, doubts: map[*shapes.Kind]*doubt{}, probes: map[schema.GroupKind]probes.Set{},
		filled: map[*shapes.Shape]*shapes.Shape{},
	}
	r.programs[check] = p
	defer r.charge(time.Now())
	evaluator, err := eval.Compile(check)
	if p.evaluator = evaluator; err != nil {
		p.evaluator = nil
		joined, _ := err.(interface{ Unwrap() []error }) // Compile documents the join
		for _, one := range joined.Unwrap() {
			refusal, _ := errors.AsType[*eval.ClauseError](one)
			p.refusals = append(p.refusals, refusal)
		}
	}
	return p
}

// tree returns a clause's syntax tree, or nil when it is absent, past a limit, or does not parse.
func (p *program) tree(clause eval.Clause) *celtree.Tree {
	tree, done := p.trees[clause]
	if refusal := p.refusal(clause); done || p.check.Text(clause) == "" || refusal != nil && errors.Is(refusal, eval.ErrLimit) {
		return tree
	}
	p.trees[clause], _ = celtree.Parse(p.check.Text(clause)) // a refusal has the error
	return p.trees[clause]
}

func (p *program) allTrees() []*celtree.Tree {
	var trees []*celtree.Tree
	for _, clause := range eval.Clauses() {
		if tree := p.tree(clause); tree != nil {
			trees = append(trees, tree)
		}
	}
	return trees
}

func (p *program) spelling(clause eval.Clause) string {
	if _, done := p.canonical[clause]; !done {
		if p.canonical[clause] = p.check.Text(clause); p.tree(clause) != nil {
			p.canonical[clause] = p.tree(clause).String()
		}
	}
	return p.canonical[clause]
}

func (p *program) refusal(clause eval.Clause) *eval.ClauseError {
	for _, refusal := range p.refusals {
		if refusal.Clause == clause {
			return refusal
		}
	}
	return nil
}

// table returns a check's rows on some shapes, or nil when the check cannot run.
func (r *run) table(check eval.Check, all []*shapes.Shape) []eval.Row {
	p := r.program(check)
	if p.evaluator == nil || len(all) == 0 {
		return nil
	}
	if rows := p.tables[all[0]]; sameShapes(rows, all) {
		return rows
	}
	if r.spent > maxEvaluationTime {
		return nil
	}
	defer r.charge(time.Now())
	rows, err := p.evaluator.Table(r.ctx, all)
	if errors.Is(err, eval.ErrLimit) {
		p.evaluator, p.refusals = nil, []*eval.ClauseError{{Clause: p.slowest(), Err: err}}
	} else if err != nil {
		r.fail(err)
	}
	p.tables[all[0]] = rows
	return rows
}

func sameShapes(rows []eval.Row, all []*shapes.Shape) bool {
	if len(rows) != len(all) {
		return false
	}
	for i, row := range rows {
		if row.Shape != all[i] {
			return false
		}
	}
	return true
}

func (p *program) slowest() eval.Clause {
	slowest, most := eval.CurrentClause, 0.0
	for _, clause := range eval.Clauses() {
		if tree := p.tree(clause); tree != nil && tree.Work() > most {
			slowest, most = clause, tree.Work()
		}
	}
	return slowest
}

// suggestion returns the catalogue's entry for a kind, or nil when it proves none.
func (r *run) suggestion(kind *shapes.Kind) *suggest.Suggestion {
	suggestion, done := r.suggestions[kind]
	if !done && kind != nil {
		if suggestion, _ = suggest.For(r.ctx, kind); suggestion != nil && !suggestion.Proved { // without one, findings advise in words
			suggestion = nil
		}
		r.suggestions[kind] = suggestion
	}
	return suggestion
}
