package lint

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/internal/walk"
)

// Rule is one kind of finding.
type Rule struct {
	Name string
	// Severity is that of its findings, bar those that its page says are milder.
	Severity Severity
	Summary  string

	// A rule looks at each owner, at each entry, or at the whole run.
	onOwner func(*run, *walk.Owner) []Finding
	onEntry func(*subject) []Finding
	onRun   func(*run) []Finding
}

//go:embed *.md
var pages embed.FS

// Page returns the rule's manual, in Markdown.
func (r Rule) Page() string {
	page, _ := pages.ReadFile(strings.ReplaceAll(r.Name, "-", "_") + ".md") // a test holds every rule to having one
	return string(page)
}

// Rules lists every rule. On an entry they run in this order, so that a cause is reported before its symptoms and can stand for them.
func Rules() []Rule {
	return []Rule{
		buildFailed, invalidEntry, invalidExpression, unknownField, flapProne, rejectsHealthy, falseReady, hollowReady,
		unknownValue, evalError, vacuousAll, deadClause, slowFailure, neverRuns, divergentChecks, unusedSuppression,
	}
}

// FindRule returns the rule with a name.
func FindRule(name string) (Rule, error) { return findRule(Rules(), name) }

func findRule(rules []Rule, name string) (Rule, error) {
	if i := slices.IndexFunc(rules, func(rule Rule) bool { return rule.Name == name }); i >= 0 {
		return rules[i], nil
	}
	names := lists.Map(rules, func(rule Rule) string { return rule.Name })
	return Rule{}, fmt.Errorf("there is no rule %q; the nearest is %s", name, nearest.To(name, names).Word)
}
