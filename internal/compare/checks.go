package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/lint"
	"github.com/fluxhealth/flux-health/shapes"
)

// Diff is what a change does to a repository's checks.
type Diff struct {
	// Base is the revision as the user named it, and Commit what was read.
	Base, Commit    string
	Changes         []Change
	Unchanged       int
	Added, Resolved []lint.Finding
	Skipped         []lint.Skipped
}

// Change is one check that was added, changed or removed.
type Change struct {
	// Before is nil for a check that was added, and After for one that was removed.
	Before, After *lint.Check
	// Copies are other owners' checks that changed in just the same way.
	Copies []*lint.Check
	Tables []Table
	// Differing are the other checks of the kind whose expressions are not After's.
	Differing []*lint.Check
}

// Check returns the check as it is or, if it was removed, as it was.
func (c Change) Check() *lint.Check { return cmp.Or(c.After, c.Before) }

// Status returns "added", "removed" or "changed".
func (c Change) Status() string {
	switch {
	case c.Before == nil:
		return "added"
	case c.After == nil:
		return "removed"
	}
	return "changed"
}

// Table is one kind's shapes and stories, before and after.
type Table struct {
	lint.Table
	Before, After Side
}

// Judge is what gives the verdicts on one side of a change.
type Judge string

// The judges. The last two give no verdict.
const (
	Expressions Judge = "expressions"
	Kstatus     Judge = "kstatus"
	NotChecked  Judge = "not checked"
	Stalled     Judge = "refused"
)

// Side holds the rows and the endings in the order of the table's, or none where the Judge gives no verdict.
type Side struct {
	Judge   Judge
	Timeout time.Duration
	Rows    []eval.Row
	Endings []eval.Ending
}

// Verdict returns the verdict of a row, or else what stands in for one.
func (s Side) Verdict(row int) string {
	if s.Rows == nil {
		return string(s.Judge)
	}
	return string(s.Rows[row].Verdict)
}

// Reports compares two reports, and keeps the changes to checks that pass a filter.
func Reports(ctx context.Context, before, after *lint.Report, wanted func(*lint.Check) bool) (*Diff, error) {
	type key struct {
		kind          schema.GroupKind
		owner         lint.Ref
		cluster, file string
	}
	removed, added, pairs := pair(before.Checks, after.Checks, func(_, _ *lint.Check) bool { return true },
		func(c *lint.Check) key { return key{kindOf(c), c.Owner, c.Cluster, c.OwnerFile} },
		func(c *lint.Check) key { return key{kind: kindOf(c), owner: c.Owner, cluster: c.Cluster} },
		func(c *lint.Check) key { return key{kind: kindOf(c), owner: c.Owner} },
		func(c *lint.Check) key { return key{kind: kindOf(c), cluster: c.Cluster, file: c.OwnerFile} },
	)
	for _, check := range added {
		pairs = append(pairs, [2]*lint.Check{nil, check})
	}
	for _, check := range removed {
		pairs = append(pairs, [2]*lint.Check{check, nil})
	}
	slices.SortStableFunc(pairs, func(a, b [2]*lint.Check) int {
		x, y := cmp.Or(a[1], a[0]), cmp.Or(b[1], b[0])
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Cluster, y.Cluster))
	})
	c := comparison{before: before, after: after, spellings: map[string]string{}}
	diff, seen := &Diff{Skipped: after.Skipped}, map[[2]string]int{}
	diff.Added, diff.Resolved = Findings(before.Findings, after.Findings)
	for _, both := range pairs {
		change, how := Change{Before: both[0], After: both[1]}, [2]string{c.behaviour(both[0]), c.behaviour(both[1])}
		if !wanted(change.Check()) {
			continue
		} else if how[0] == how[1] {
			diff.Unchanged++
			continue
		} else if i, isCopy := seen[how]; isCopy {
			diff.Changes[i].Copies = append(diff.Changes[i].Copies, change.Check())
			continue
		}
		if err := c.fill(ctx, &change); err != nil {
			return nil, err
		}
		seen[how], diff.Changes = len(diff.Changes), append(diff.Changes, change)
	}
	return diff, nil
}

func kindOf(c *lint.Check) schema.GroupKind {
	return schema.FromAPIVersionAndKind(c.APIVersion, c.Kind).GroupKind()
}

type comparison struct {
	before, after *lint.Report
	spellings     map[string]string
}

// Spelling returns a clause without its layout and comments.
func Spelling(text string) string {
	if tree, err := celtree.Parse(text); err == nil {
		return tree.String()
	}
	return text
}

func (c comparison) expressions(check *lint.Check) string {
	var all []string
	for _, clause := range eval.Clauses() {
		text := check.Text(clause)
		if _, known := c.spellings[text]; !known && text != "" {
			if c.spellings[text] = text; check.Invalid == "" {
				c.spellings[text] = Spelling(text)
			}
		}
		all = append(all, c.spellings[text])
	}
	return fmt.Sprintf("%q", all)
}

// behaviour is equal for two checks that do the same. An operator's new version counts only if it changes a table.
func (c comparison) behaviour(check *lint.Check) string {
	if check == nil {
		return ""
	}
	parts := []any{kindOf(check), c.expressions(check), check.Timeout, check.Wiring, check.NeverRuns}
	for _, table := range check.Tables {
		var rows []string
		for _, row := range table.Rows {
			rows = append(rows, fmt.Sprint(row.Shape.Label, row.Shape.Class, row.Verdict))
		}
		slices.Sort(rows)
		parts = append(parts, table.Kind, slices.Compact(rows))
	}
	return fmt.Sprint(parts...)
}

func (c comparison) fill(ctx context.Context, change *Change) error {
	check := change.Check()
	tables := check.Tables
	if tables == nil && change.Before != nil {
		tables = change.Before.Tables
	}
	for _, own := range tables {
		table := Table{Table: own}
		var err error
		if table.Before, err = side(ctx, cmp.Or(change.Before, groupWide(c.before, check)), own, check.Timeout); err != nil {
			return err
		}
		if table.After, err = side(ctx, cmp.Or(change.After, groupWide(c.after, check)), own, check.Timeout); err != nil {
			return err
		}
		change.Tables = append(change.Tables, table)
	}
	for _, other := range c.after.Checks {
		if other != check && kindOf(other) == kindOf(check) && (change.After == nil || c.expressions(other) != c.expressions(check)) {
			change.Differing = append(change.Differing, other)
		}
	}
	return nil
}

// groupWide finds the entry of the same owner that judges a kind which has none of its own.
func groupWide(report *lint.Report, check *lint.Check) *lint.Check {
	for _, other := range report.Checks {
		if other.Kind == "" && check.Kind != "" && other.Owner == check.Owner && other.Cluster == check.Cluster && kindOf(other).Group == kindOf(check).Group {
			return other
		}
	}
	return nil
}

// side judges a table's shapes with a check or, where there is none, as Flux does by itself.
func side(ctx context.Context, check *lint.Check, table lint.Table, timeout time.Duration) (Side, error) {
	all := lists.Map(table.Rows, func(row lint.Row) *shapes.Shape { return row.Shape })
	s := Side{Judge: Kstatus, Timeout: timeout}
	switch {
	case check == nil:
		s.Rows = eval.BuiltinTable(all)
	case check.Invalid != "":
		return Side{Judge: Stalled, Timeout: check.Timeout}, nil
	case check.NeverRuns != "":
		return Side{Judge: NotChecked, Timeout: check.Timeout}, nil
	default:
		var err error
		if s.Rows, err = check.Judge(ctx, all); err != nil {
			return s, fmt.Errorf("%s:%d: %w", check.File, check.Line, err)
		}
		s.Judge, s.Timeout = Expressions, check.Timeout
	}
	for _, story := range table.Stories {
		s.Endings = append(s.Endings, eval.Play(story, s.Rows, s.Timeout))
	}
	return s, nil
}
