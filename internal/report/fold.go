package report

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
)

// severities are in the order in which they are shown.
var severities = []lint.Severity{lint.Error, lint.Warning, lint.Note}

func isNote(f lint.Finding) bool { return f.Severity == lint.Note }

// byImportance puts errors first. Within a level, what is in a known cluster comes first, and a cause before its symptoms.
func byImportance(findings []lint.Finding) []lint.Finding {
	ranks := map[string]int{}
	for i, rule := range lint.Rules() {
		ranks[rule.Name] = i
	}
	hasCluster := func(f lint.Finding) bool { return f.Cluster != "" }
	sorted := slices.Clone(findings)
	slices.SortStableFunc(sorted, func(a, b lint.Finding) int { return cmp.Compare(ranks[a.Rule], ranks[b.Rule]) })
	sorted = lists.PutFirst(sorted, hasCluster)
	slices.SortStableFunc(sorted, func(a, b lint.Finding) int {
		return cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity))
	})
	return sorted
}

// copies groups the findings that say the same of the same expression, wherever they are.
func copies(findings []lint.Finding) [][]lint.Finding { return lists.GroupBy(findings, identityOf) }

// cause is what the findings of a group have in common.
type cause struct {
	rule     string
	severity lint.Severity
	kind     schema.GroupKind
	// words holds whichever of the findings' sentences must be equal too.
	words     [5]string
	isOutside bool
}

func identityOf(f lint.Finding) cause {
	return cause{rule: f.Rule, severity: f.Severity, words: [5]string{f.Summary, f.Detail, f.About, f.Expression, f.Fix}}
}

// byCause folds more as findings matter less: errors only when they are identical, warnings when they
// are on one kind and have one fix, and notes when they are on one kind.
func byCause(findings []lint.Finding) [][]lint.Finding {
	return lists.GroupBy(findings, func(f lint.Finding) cause {
		if f.Severity == lint.Error {
			return identityOf(f)
		}
		shared := cause{rule: f.Rule, severity: f.Severity, kind: f.Kind, isOutside: f.Cluster == ""}
		if !isNote(f) {
			shared.words[0] = f.Fix
		}
		return shared
	})
}

func skippedByCause(skipped []lint.Skipped) [][]lint.Skipped {
	return lists.GroupBy(skipped, func(s lint.Skipped) string { return cmp.Or(s.Topic, s.Reason) })
}

// leadersFirst lists the first of each group, and then the others.
func leadersFirst[T any](groups [][]T) []T {
	items := lists.Map(groups, func(group []T) T { return group[0] })
	for _, group := range groups {
		items = append(items, group[1:]...)
	}
	return items
}

// atOnePlace gives one finding for all that several owners or clusters have at one place.
func atOnePlace(findings []lint.Finding) []lint.Finding {
	var folded []lint.Finding
	for _, group := range lists.GroupBy(findings, func(f lint.Finding) string { return fmt.Sprint(f.Rule, f.Severity, f.Range, f.Summary) }) {
		f := group[0]
		if len(group) > 1 {
			f.Impact += fmt.Sprintf(" The same goes for %s.", words.List(lists.Map(group[1:], ownerOf), "and", 3))
		}
		folded = append(folded, f)
	}
	return folded
}

func placeOf(f lint.Finding) string { return place(f.File, f.Line) }

func skippedPlaces(skipped []lint.Skipped) []string {
	return lists.Distinct(lists.Map(skipped, func(s lint.Skipped) string { return place(s.Path, s.Line) }))
}
