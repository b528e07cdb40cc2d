package lint

import (
	"fmt"
	"slices"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/shapes"
)

var unknownField = Rule{
	Name: "unknown-field", Severity: Error, onEntry: findUnknownFields,
	Summary: "A clause reads a path that the kind does not have",
}

func findUnknownFields(s *subject) []Finding {
	if !s.sound() {
		return nil
	}
	var findings []Finding
	for _, clause := range eval.Clauses() {
		tree := s.program.tree(clause)
		if tree == nil {
			continue
		}
		var seen []string
		for _, read := range tree.Reads {
			exists := slices.ContainsFunc(s.kinds, func(k *judgedKind) bool { return k.schema.missing(read.Parent, read.Name) == "" })
			if !exists && !slices.Contains(seen, read.Path()) {
				seen = append(seen, read.Path())
				if f, matters := s.unknownRead(clause, read); matters {
					findings = append(findings, f)
				}
			}
		}
	}
	return findings
}

func (s *subject) unknownRead(clause eval.Clause, read celtree.Read) (f Finding, matters bool) {
	k, tree := s.kinds[0], s.program.tree(clause)
	f = s.onPart(clause, read.At, "")
	f.Impact = s.alwaysErrors()
	switch parentType := k.schema.missing(read.Parent, read.Name); {
	case read.Name == "[]":
		f.Summary, f.Fix = fmt.Sprintf("%s is %s, not a list", read.Parent, words.A(parentType)), "compare it with a value"
		return f, true
	case parentType == shapes.List:
		f.Summary = fmt.Sprintf("%s is a list, so it has no field %s", read.Parent, read.Name)
		f.Fix = fmt.Sprintf("test its items, as in %s.exists(item, item.%s ...)", read.Parent, read.Name)
		if k.kind != nil {
			f.Fix = k.advise(f.Fix, clause)
		}
		return f, true
	case parentType != shapes.Object:
		f.Summary, f.Fix = fmt.Sprintf("%s is %s, so it has no field %s", read.Parent, words.A(parentType), read.Name), "compare it with a value"
		return f, true
	}
	var uses []change
	guarded := false
	fields := k.schema.below(read.Parent)
	near := nearest.To(read.Name, fields)
	for _, other := range tree.Reads {
		if other.Path() == read.Path() {
			uses, guarded = append(uses, change{other.At, near.Word}), guarded || other.Optional
		}
	}
	f.Summary = fmt.Sprintf("%s has no field %s", k.Kind, read.Path())
	f.Detail = fmt.Sprintf("%s has %s.", read.Parent, words.List(fields, "and", 12))
	f.Fix = "remove the test"
	if near.Word != "" {
		f.Fix += ", or use the nearest field, " + near.Word
	}
	if near.Typo {
		f.Summary += "; did you mean " + near.Word + "?"
		f.Fix, f.Edits = "write "+near.Word, edits(s.field(clause), uses...)
	} else if k.kind != nil {
		f.Fix = k.advise(f.Fix, clause)
	}
	if guarded {
		f.Impact = "The field is never there, so the test of it has one result on every object."
	}
	// A guard that finds a field absent, on a check that works, is how one entry is written for several kinds or versions.
	return f, !guarded || near.Typo || !s.acceptsHealthy() || clause != eval.CurrentClause && s.neverTrue(clause)
}

func (s *subject) acceptsHealthy() bool {
	return slices.ContainsFunc(s.kinds, func(k *judgedKind) bool {
		return k.kind == nil || slices.ContainsFunc(k.rows, func(row Row) bool {
			return row.Shape.Class == shapes.Healthy && (row.Verdict == eval.Current || row.Doubtful)
		})
	})
}

func (s *subject) neverTrue(clause eval.Clause) bool {
	return !slices.ContainsFunc(s.kinds, func(k *judgedKind) bool {
		return k.kind != nil && slices.ContainsFunc(k.rows, func(row Row) bool { return row.Cell(clause) == eval.True })
	})
}
