package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/compare"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
	"github.com/fluxhealth/flux-health/shapes"
)

// This file words a comparison the same way for the terminal and for Markdown.

// diffRow is a state with its verdict on both sides.
type diffRow struct {
	shapes        []*shapes.Shape
	variant       string
	before, after string
	// row is the state under the check as it is now, for its mark and its remark.
	row     lint.Row
	judged  bool
	changed bool
}

func (r diffRow) mark() string {
	if !r.judged {
		return ""
	}
	return mark(r.row)
}

func (r diffRow) remark() string {
	var parts []string
	if r.judged && remark(r.row) != "" {
		parts = append(parts, remark(r.row))
	}
	if !r.row.Reachable {
		parts = append(parts, otherSpec)
	}
	return strings.Join(parts, ", ")
}

// diffRows folds a table's rows, the changed ones first.
func diffRows(table compare.Table) []diffRow {
	rows := make([]diffRow, len(table.Rows))
	for i, row := range table.Rows {
		rows[i] = diffRow{shapes: []*shapes.Shape{row.Shape}, before: table.Before.Verdict(i), after: table.After.Verdict(i), row: row}
		if rows[i].changed, rows[i].judged = rows[i].before != rows[i].after, table.After.Rows != nil; rows[i].judged {
			rows[i].row.Row = table.After.Rows[i]
		}
	}
	groups := lists.GroupBy(rows, func(r diffRow) string { return fmt.Sprint(r.row.Shape.Label, r.row.Shape.Class, r.before, r.after) })
	rows = lists.Map(groups, func(group []diffRow) diffRow {
		best := slices.MinFunc(group, func(a, b diffRow) int { return excuses(a.row) - excuses(b.row) })
		best.shapes = lists.Map(group, func(r diffRow) *shapes.Shape { return r.row.Shape })
		return best
	})
	slices.SortStableFunc(rows, func(a, b diffRow) int { return byClass(a.row.Shape, b.row.Shape) })
	for i, variant := range variants(lists.Map(rows, func(r diffRow) *shapes.Shape { return r.row.Shape })) {
		rows[i].variant = variant
	}
	return lists.PutFirst(lists.PutFirst(rows, func(r diffRow) bool { return r.row.Reachable }), func(r diffRow) bool { return r.changed })
}

// diffStory is a story's end on both sides, and what the difference means.
type diffStory struct{ name, before, after, effect string }

func (s diffStory) changed() bool { return s.before != s.after }

func diffStories(table compare.Table, alerted bool) []diffStory {
	var stories []diffStory
	for i, story := range table.Stories {
		ends := [2]eval.Ending{{Outcome: eval.Passes}, {Outcome: eval.Passes}} // what is not checked passes
		texts := [2]string{string(table.Before.Judge), string(table.After.Judge)}
		for n, side := range []compare.Side{table.Before, table.After} {
			if side.Endings != nil {
				ends[n], texts[n] = side.Endings[i], outcome(side.Endings[i])
			}
		}
		one := diffStory{name: story.Name, before: texts[0], after: texts[1]}
		if table.Before.Judge != compare.Stalled && table.After.Judge != compare.Stalled {
			one.effect = effect(ends[0], ends[1], alerted)
		}
		if !slices.Contains(stories, one) {
			stories = append(stories, one)
		}
	}
	return lists.PutFirst(stories, diffStory.changed)
}

func effect(before, after eval.Ending, alerted bool) string {
	fails := func(e eval.Ending) bool { return e.Outcome == eval.FailsAtOnce || e.Outcome == eval.TimesOut }
	verb := map[bool]string{true: "fails or alerts", false: "fails"}[alerted]
	switch {
	case fails(before) && !fails(after):
		return "no longer " + verb
	case !fails(before) && fails(after):
		return "now " + map[bool]string{true: "fails and alerts", false: "fails"}[alerted]
	case fails(before) && after.After > before.After:
		return "fails " + words.Duration(after.After-before.After) + " later"
	case fails(before) && after.After < before.After:
		return "fails " + words.Duration(before.After-after.After) + " sooner"
	case before.Outcome == eval.PassesTooEarly && after.Outcome == eval.Passes:
		return "now waits until it is ready"
	}
	return ""
}

// clauseDiff gives the clauses, the wiring and the timeout as the lines of a diff.
func clauseDiff(change compare.Change) []string {
	var lines []string
	add := func(key string, text func(*lint.Check) string, same func(a, b string) bool) {
		var before, after string
		if change.Before != nil {
			before = text(change.Before)
		}
		if change.After != nil {
			after = text(change.After)
		}
		if before != "" && after != "" && same(before, after) {
			lines = append(lines, "  "+key+oneLine(after))
			return
		}
		if before != "" {
			lines = append(lines, "- "+key+oneLine(before))
		}
		if after != "" {
			lines = append(lines, "+ "+key+oneLine(after))
		}
	}
	for _, clause := range eval.Clauses() {
		add(string(clause)+": ", func(c *lint.Check) string { return c.Text(clause) }, func(a, b string) bool {
			return a == b || change.Before.Invalid+change.After.Invalid == "" && compare.Spelling(a) == compare.Spelling(b)
		})
	}
	if change.Before == nil || change.After == nil {
		return append(lines, "  "+oneLine(change.Check().Wiring), "  timeout: "+words.Duration(change.Check().Timeout))
	}
	equal := func(a, b string) bool { return a == b }
	add("", func(c *lint.Check) string { return c.Wiring }, equal)
	add("timeout: ", func(c *lint.Check) string { return words.Duration(c.Timeout) }, equal)
	if before, after := operatorOf(change.Before), operatorOf(change.After); before != after {
		add("operator: ", operatorOf, equal)
	}
	return lines
}

func operatorOf(check *lint.Check) string {
	if len(check.Tables) == 0 || check.Tables[0].Operator == "" {
		return ""
	}
	return check.Tables[0].Operator + " " + check.Tables[0].Version.Version
}

func sideTitle(title string, side compare.Side) string {
	if side.Judge == compare.Kstatus {
		return title + " (kstatus)"
	}
	return title
}

// radius is whom a change touches, by heading.
type radius struct {
	title string
	items []string
}

func withCopies(change compare.Change) []*lint.Check {
	return append([]*lint.Check{change.Check()}, change.Copies...)
}

func blastRadius(change compare.Change) []radius {
	refs := func(of func(*lint.Check) []lint.Ref) []string {
		return lists.Distinct(lists.Map(slices.Concat(lists.Map(withCopies(change), of)...), lint.Ref.String))
	}
	return []radius{
		{"Objects judged", refs(func(c *lint.Check) []lint.Ref { return c.Objects })},
		{"Dependants", refs(func(c *lint.Check) []lint.Ref { return c.Dependants })},
		{"Alerts", refs(func(c *lint.Check) []lint.Ref { return c.Alerts })},
		{"Other checks of this kind that differ", lists.Distinct(lists.Map(change.Differing, func(c *lint.Check) string { return place(c.File, c.Line) }))},
	}
}

func isAlerted(change compare.Change) bool {
	return slices.ContainsFunc(withCopies(change), func(c *lint.Check) bool { return len(c.Alerts) > 0 })
}

func changedVerdicts(change compare.Change) int {
	n := 0
	for _, table := range change.Tables {
		n += lists.Count(diffRows(table), func(r diffRow) bool { return r.changed })
	}
	return n
}

// headline sums up a comparison. quote sets off the revision's name.
func headline(diff *compare.Diff, quote func(string) string) string {
	base := quote(diff.Base)
	if diff.Commit != "" && !strings.HasPrefix(diff.Commit, diff.Base) {
		base += fmt.Sprintf(" (%.7s)", diff.Commit)
	}
	if len(diff.Changes) == 0 {
		return fmt.Sprintf("No verdict changes since %s: %s the same.", base, words.Count(diff.Unchanged, "check")+map[bool]string{true: " does", false: " do"}[diff.Unchanged == 1])
	}
	var parts []string
	verdicts := 0
	for _, status := range []string{"added", "changed", "removed"} {
		n := 0
		for _, change := range lists.Keep(diff.Changes, func(c compare.Change) bool { return c.Status() == status }) {
			n, verdicts = n+1+len(change.Copies), verdicts+changedVerdicts(change)
		}
		if n > 0 {
			parts = append(parts, words.Count(n, "check")+" "+status)
		}
	}
	effect := "No verdict changes."
	if verdicts > 0 {
		effect = fmt.Sprintf("The verdict changes on %s.", words.Count(verdicts, "state"))
	}
	return fmt.Sprintf("Since %s: %s, %d unchanged. %s", base, strings.Join(parts, ", "), diff.Unchanged, effect)
}
