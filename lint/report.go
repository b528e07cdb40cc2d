package lint

import (
	"context"
	"strings"
	"time"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/shapes"
)

// Report is what Run found. Everything in it is in a fixed order, and no value from a Secret is in it.
type Report struct {
	// Findings and Checks have one item for each owner and cluster.
	Findings []Finding
	Checks   []*Check
	Skipped  []Skipped
}

// Severity is how much a finding matters.
type Severity string

// The severities. Off is only for Options.Levels.
const (
	Off     Severity = "off"
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error"
)

var severityRanks = map[Severity]int{Note: 1, Warning: 2, Error: 3}

// AtLeast reports that s is as severe as other, or more.
func (s Severity) AtLeast(other Severity) bool { return severityRanks[s] >= severityRanks[other] }

// Ref names a Kubernetes object.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// String returns KIND NAMESPACE/NAME.
func (r Ref) String() string { return r.Kind + " " + r.Key() }

// Key returns NAMESPACE/NAME, or the name alone where there is no namespace.
func (r Ref) Key() string { return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

// Range is a run of text in a file. Lines and columns count from 1, columns count characters, and the end is exclusive.
type Range struct {
	// File is a path from the repository's root, with slashes.
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

// Edit puts Text in the place of a Range.
type Edit struct {
	Range
	Text string `json:"text"`
}

// Finding is one thing that is wrong, at the text to edit.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Range
	Owner Ref `json:"owner"`
	// OwnerFile is where the owner is written, and Cluster is the folder of its entry point, if it has one.
	OwnerFile string `json:"ownerFile"`
	Cluster   string `json:"cluster"`
	// Affects lists, for a broken build, the files of the owners whose checks it keeps from being applied.
	Affects []string `json:"-"`
	// Shapes are the IDs of the shapes that show it.
	Shapes []string `json:"shapes"`

	// Summary says what is wrong, Detail why, Impact what happens in the cluster, and Fix what to write instead.
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
	Impact  string `json:"impact"`
	Fix     string `json:"fix"`
	// Edits carry out Fix, where it is certain.
	Edits []Edit `json:"edits,omitempty"`

	// About says which entry and clause of the owner it concerns, in words that stay the same when lines move.
	About string `json:"about"`
	// Expression is the clause in one spelling, whatever its layout, or "".
	Expression string `json:"-"`
	// Excerpt is the line of the file at which it starts, or "" where that could show a Secret.
	Excerpt string `json:"-"`

	clause eval.Clause
	// tentative marks one that rests on a probe or an unconfirmed shape, and so is never an error.
	tentative bool
	// namesValue marks one that has said what unknown-value would.
	namesValue bool
}

// Message returns the finding's whole text.
func (f Finding) Message() string {
	parts := []string{f.Summary + ".", f.Detail, f.Impact}
	if f.Fix != "" {
		parts = append(parts, "Fix: "+f.Fix)
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// Skipped is something that was not analysed, with the cause and the remedy. Line is 0 for a whole file.
type Skipped struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// Check is one entry of one owner in one cluster.
type Check struct {
	Owner     Ref
	OwnerFile string
	Cluster   string
	File      string
	Line      int
	// Kind is "" for an entry that covers its whole group.
	APIVersion, Kind string
	eval.Check

	Timeout time.Duration
	// Wiring sums up how the owner waits, as in "wait: true".
	Wiring string
	// NeverRuns says why no object is ever judged by the entry, and Invalid why Flux refuses it. Each may be "".
	NeverRuns, Invalid string
	// AsWritten says why the entry may be otherwise in a cluster, or is "".
	AsWritten string
	// Objects are those that it judges, as far as they are in the repository.
	Objects, Dependants, Alerts []Ref
	// Tables has one table for each kind that it covers.
	Tables []Table

	judge func(context.Context, []*shapes.Shape) ([]eval.Row, error)
}

// Judge runs the check on other shapes than its own. It returns no rows for an Invalid check.
func (c *Check) Judge(ctx context.Context, all []*shapes.Shape) ([]eval.Row, error) {
	if c.judge == nil {
		return nil, nil
	}
	return c.judge(ctx, all)
}

// Table is a check's truth table for one kind.
type Table struct {
	Kind string
	// Operator is "" for a kind outside the catalogue, whose rows are generic probes.
	Operator string
	Version  Pin
	Rows     []Row
	// Stories are those that the checked objects can go through.
	Stories []shapes.Story
}

// Row is a row of a truth table.
type Row struct {
	eval.Row
	// Reachable reports that the spec of a checked object allows the shape.
	Reachable bool
	// Doubtful reports a verdict that depends on a field or value which the shape does not stand for. No finding rests on it.
	Doubtful bool
}

// Play returns how each story ends under a timeout.
func (t Table) Play(timeout time.Duration) []eval.Ending {
	rows := lists.Map(t.Rows, func(row Row) eval.Row { return row.Row })
	return lists.Map(t.Stories, func(story shapes.Story) eval.Ending { return eval.Play(story, rows, timeout) })
}
