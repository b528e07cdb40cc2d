// Package report writes results, one file a format. Text from a repository stays text in each of them.
package report

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
)

// Versions names what gave the verdicts.
type Versions struct {
	Tool, Evaluator, CEL string
}

func (v Versions) evaluator() string {
	return fmt.Sprintf("fluxcd/pkg/runtime %s, cel-go %s", v.Evaluator, v.CEL)
}

// Lint is the result of the lint command.
type Lint struct {
	*lint.Report
	Versions Versions
	// Base is the revision that was compared with, and Known counts the findings that were left out since it has them too.
	Base  string
	Known int
	Fixed []lint.Finding
	// FailOn is the severity from which a finding fails the run.
	FailOn lint.Severity
}

// tally sums up findings, as in "2 errors, 1 note".
func tally(findings []lint.Finding) string {
	var parts []string
	for _, severity := range []lint.Severity{lint.Error, lint.Warning, lint.Note} {
		if n := lists.Count(findings, func(f lint.Finding) bool { return f.Severity == severity }); n > 0 {
			parts = append(parts, words.Count(n, string(severity)))
		}
	}
	if parts == nil {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}

func (l Lint) summary() string {
	summary := words.Count(len(l.Checks), "check") + ": " + tally(l.Findings)
	if l.Base != "" {
		summary += fmt.Sprintf(" since %s (%d older, not shown)", l.Base, l.Known)
	}
	if len(l.Skipped) > 0 {
		summary += fmt.Sprintf("; %d not analysed", len(l.Skipped))
	}
	if fixable := lists.Count(l.Findings, func(f lint.Finding) bool { return f.Edits != nil }); fixable > 0 && l.Fixed == nil {
		summary += fmt.Sprintf("; --fix can mend %d", fixable)
	}
	return summary + "."
}

// copies groups the findings that say the same of the same expression, wherever they are.
func copies(findings []lint.Finding) [][]lint.Finding {
	return lists.GroupBy(findings, func(f lint.Finding) [6]string {
		return [6]string{f.Rule, string(f.Severity), f.Summary, f.Detail, f.About, f.Expression}
	})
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

func ownerOf(f lint.Finding) string { return inCluster(f.Owner, f.Cluster) }

func inCluster(owner lint.Ref, cluster string) string {
	switch {
	case owner.Name == "":
		return cluster
	case cluster == "" || cluster == ".":
		return owner.String()
	}
	return owner.String() + " in " + cluster
}

// fingerprints identify findings across runs: they stay when lines move, and no two are equal.
func fingerprints(findings []lint.Finding) []string {
	seen := map[string]int{}
	return lists.Map(findings, func(f lint.Finding) string {
		key := fmt.Sprintf("%q", []string{f.Rule, f.File, f.Owner.String(), f.Cluster, f.About})
		seen[key]++
		return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, key, seen[key])))
	})
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}
