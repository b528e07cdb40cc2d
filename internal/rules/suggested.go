package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/judge"
	"github.com/fluxhealth/flux-health/shapes"
)

// advise gives the catalogue's own clauses for a kind, or else the words in otherwise.
func (e entry) advise(k *judge.Kind, otherwise string, clauses ...eval.Clause) string {
	suggestion := k.Suggestion()
	switch {
	case suggestion == nil || e.Dialect == judge.Dependency:
		return otherwise
	case k.Catalogued.WritesNoStatus && e.Dependency == nil:
		return "remove the entry: with none, Flux calls the object Current once it is applied"
	}
	var parts []string
	for _, clause := range clauses {
		switch own, suggested := e.Check.Text(clause), suggestion.Check.Text(clause); {
		case e.Dependency != nil && clause != eval.CurrentClause:
		case suggested == "" && own != "":
			parts = append(parts, "remove "+string(clause))
		case suggested != "" && e.SpellingOf(suggestion.Check, clause) != e.Spelling(clause):
			parts = append(parts, fmt.Sprintf("use %s: %s", e.Key(clause), suggested))
		}
	}
	if len(parts) == 0 {
		return otherwise
	}
	if e.GroupKind.Kind == "" {
		parts[0] = "give " + k.Kind + " an entry of its own, and " + parts[0]
	}
	return strings.Join(parts, "; ")
}

// takingSuggestion lists the rewrites that put the suggested current in the place of the user's, alone and then with the suggested failed.
func (e entry) takingSuggestion(k *judge.Kind) []rewrite {
	current, ok := e.suggestedCurrent(k)
	if !ok {
		return nil
	}
	rewrites := []rewrite{{changes: []change{current}}}
	if failed := k.Suggestion().Check.Failed; failed != "" && e.Check.Failed == "" && e.Dependency == nil {
		rewrites = append(rewrites, rewrite{changes: []change{current, e.whole(eval.FailedClause, failed)}})
	}
	return rewrites
}

// suggestedCurrent keeps each of the user's tests beside it that no healthy state fails, as no finding blames those.
func (e entry) suggestedCurrent(k *judge.Kind) (change, bool) {
	suggestion, tree := k.Suggestion(), e.Tree(eval.CurrentClause)
	if suggestion == nil || tree == nil || e.GroupKind.Kind == "" || e.Dialect == judge.Dependency || k.Catalogued.WritesNoStatus {
		return change{}, false
	}
	parts := []string{suggestion.Check.Current}
	if suggested, err := celtree.Parse(parts[0]); err != nil {
		return change{}, false
	} else if len(suggested.Alternatives()) > 1 && len(tree.Requirements()) > 1 {
		parts[0] = "(" + parts[0] + ")"
	}
	requirements := tree.Requirements()
	for _, part := range requirements {
		text := part.In(tree.Text)
		switch {
		case isStatusGuard(text) || strings.Contains(parts[0], text):
		case len(requirements) > 1 && !e.rejectsHealthyAlone(k, text):
			parts = append(parts, text)
		case !readsOnlyStatus(tree, part):
			return change{}, false // a test of the user's own is bound up with what is blamed
		}
	}
	return e.whole(eval.CurrentClause, strings.Join(parts, " && ")), true
}

func (e entry) rejectsHealthyAlone(k *judge.Kind, text string) bool {
	rows := e.RowsOf(eval.Check{Current: text}, k.Shapes)
	return rows == nil || k.Showing(func(row judge.Row) bool {
		return row.Shape.Class == shapes.Healthy && rows[slices.Index(k.Shapes, row.Shape)].Current != eval.True
	}) != nil
}

// isStatusGuard reports a test such as has(status.conditions), which is there only for the tests after it.
func isStatusGuard(text string) bool {
	inner, isGuard := strings.CutPrefix(text, "has(status.")
	return isGuard && strings.IndexByte(inner, ')') == len(inner)-1
}

func readsOnlyStatus(tree *celtree.Tree, part celtree.Range) bool {
	return !slices.ContainsFunc(tree.Reads, func(read celtree.Read) bool {
		return part.Holds(read.At) && !strings.HasPrefix(read.Path(), "status.") && read.Path() != "metadata.generation"
	})
}
