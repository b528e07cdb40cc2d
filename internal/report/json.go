package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/compare"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
	"github.com/fluxhealth/flux-health/shapes"
)

// jsonVersion changes only if a key is removed or changes its meaning. docs/output.md lists the keys.
const jsonVersion = 1

// writeJSON also escapes what JSON allows and a terminal or a CI log acts on.
func writeJSON(w io.Writer, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var safe strings.Builder
	for _, r := range text.String() {
		if r != '\n' && isUnsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, commandAnywhere.ReplaceAllString(safe.String(), `#\u0023$1[`))
	return err
}

func orEmpty[T any](items []T) []T { return append([]T{}, items...) }

type jsonFinding struct {
	lint.Finding
	Message string `json:"message"`
}

func jsonFindings(findings []lint.Finding) []jsonFinding {
	return lists.Map(findings, func(f lint.Finding) jsonFinding { return jsonFinding{f, f.Message()} })
}

// JSONFindings writes the result of lint.
func JSONFindings(w io.Writer, result Lint) error {
	return writeJSON(w, struct {
		Version  int            `json:"version"`
		Findings []jsonFinding  `json:"findings"`
		Skipped  []lint.Skipped `json:"skipped"`
		Fixed    []jsonFinding  `json:"fixed,omitempty"`
		Coverage lint.Coverage  `json:"coverage"`
		Clusters []lint.Cluster `json:"clusters"`
		// Suppressed is apart from Findings, so that a script which counts those does not see them.
		Suppressed []jsonFinding `json:"suppressed"`
	}{
		jsonVersion, jsonFindings(result.Findings), orEmpty(result.Skipped), jsonFindings(result.Fixed),
		result.Coverage, orEmpty(result.Clusters), jsonFindings(result.Suppressed),
	})
}

type jsonCheck struct {
	Owner      lint.Ref `json:"owner"`
	Cluster    string   `json:"cluster"`
	File       string   `json:"file"`
	Line       int      `json:"line"`
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	eval.Check
	Timeout    string         `json:"timeout"`
	Wiring     string         `json:"wiring"`
	NeverRuns  string         `json:"neverRuns"`
	Invalid    string         `json:"invalid"`
	AsWritten  string         `json:"asWritten"`
	Objects    []lint.Ref     `json:"objects"`
	Dependants []lint.Ref     `json:"dependants"`
	Alerts     []lint.Ref     `json:"alerts"`
	Operators  []jsonOperator `json:"operators"`
	Rows       []jsonRow      `json:"rows"`
	Stories    []jsonStory    `json:"stories"`
}

type jsonOperator struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Version string `json:"version"`
	From    string `json:"from"`
}

type jsonRow struct {
	Shape string       `json:"shape"`
	State string       `json:"state"`
	Class shapes.Class `json:"class"`
	eval.Result
	Mistake   eval.Mistake `json:"mistake"`
	Reachable bool         `json:"reachable"`
	Doubtful  bool         `json:"doubtful"`
}

type jsonStory struct {
	Kind    string       `json:"kind"`
	Name    string       `json:"name"`
	Outcome eval.Outcome `json:"outcome"`
	After   string       `json:"after"`
	Shape   string       `json:"shape"`
}

func jsonRows(table lint.Table) []jsonRow {
	return lists.Map(table.Rows, func(row lint.Row) jsonRow {
		return jsonRow{row.Shape.ID, row.Shape.Label, row.Shape.Class, row.Result, row.Mistake(), row.Reachable, row.Doubtful}
	})
}

func jsonStories(table lint.Table, timeout time.Duration) []jsonStory {
	return lists.Map(table.Play(timeout), func(e eval.Ending) jsonStory {
		story := jsonStory{Kind: table.Kind, Name: e.Story, Outcome: e.Outcome, After: words.Duration(e.After)}
		if e.Shape != nil {
			story.Shape = e.Shape.ID
		}
		return story
	})
}

func toJSONCheck(c *lint.Check) *jsonCheck {
	if c == nil {
		return nil
	}
	out := &jsonCheck{
		Owner: c.Owner, Cluster: c.Cluster, File: c.File, Line: c.Line, APIVersion: c.APIVersion, Kind: c.Kind, Check: c.Check,
		Timeout: words.Duration(c.Timeout), Wiring: c.Wiring, NeverRuns: c.NeverRuns, Invalid: c.Invalid, AsWritten: c.AsWritten,
		Objects: orEmpty(c.Objects), Dependants: orEmpty(c.Dependants), Alerts: orEmpty(c.Alerts),
		Operators: []jsonOperator{}, Rows: []jsonRow{}, Stories: []jsonStory{},
	}
	for _, table := range c.Tables {
		out.Rows, out.Stories = append(out.Rows, jsonRows(table)...), append(out.Stories, jsonStories(table, c.Timeout)...)
		if table.Operator != "" {
			out.Operators = append(out.Operators, jsonOperator{table.Kind, table.Operator, table.Version.Version, table.Version.From})
		}
	}
	return out
}

type jsonDiff struct {
	Commit   string        `json:"commit"`
	Changes  []jsonChange  `json:"changes"`
	Added    []jsonFinding `json:"newFindings"`
	Resolved []jsonFinding `json:"resolvedFindings"`
}

type jsonChange struct {
	Status string        `json:"status"`
	Owners []lint.Ref    `json:"owners"`
	Before *jsonCheck    `json:"before"`
	After  *jsonCheck    `json:"after"`
	Rows   []jsonVerdict `json:"rows"`
}

type jsonVerdict struct {
	Shape  string `json:"shape"`
	Before string `json:"before"`
	After  string `json:"after"`
}

func toJSONChange(change compare.Change) jsonChange {
	out := jsonChange{
		Status: change.Status(), Before: toJSONCheck(change.Before), After: toJSONCheck(change.After), Rows: []jsonVerdict{},
		Owners: lists.Map(withCopies(change), func(c *lint.Check) lint.Ref { return c.Owner }),
	}
	for _, table := range change.Tables {
		for i, row := range table.Rows {
			out.Rows = append(out.Rows, jsonVerdict{row.Shape.ID, table.Before.Verdict(i), table.After.Verdict(i)})
		}
	}
	return out
}

// JSONTables writes the result of table. diff is nil without --base.
func JSONTables(w io.Writer, report *lint.Report, diff *compare.Diff) error {
	out := struct {
		Version int            `json:"version"`
		Checks  []*jsonCheck   `json:"checks"`
		Skipped []lint.Skipped `json:"skipped"`
		Base    *jsonDiff      `json:"base,omitempty"`
		// Defaults is as Checks, for each waited kind that has no entry.
		Defaults []*jsonCheck `json:"defaults"`
	}{Version: jsonVersion, Checks: lists.Map(report.Checks, toJSONCheck), Skipped: orEmpty(report.Skipped), Defaults: lists.Map(report.Defaults, toJSONCheck)}
	if diff != nil {
		out.Base = &jsonDiff{diff.Commit, lists.Map(diff.Changes, toJSONChange), jsonFindings(diff.Added), jsonFindings(diff.Resolved)}
	}
	return writeJSON(w, out)
}

// JSONObjects writes the result of eval on objects.
func JSONObjects(w io.Writer, objects []Object) error {
	return writeJSON(w, struct {
		Version int      `json:"version"`
		Rows    []Object `json:"rows"`
	}{jsonVersion, orEmpty(objects)})
}

// JSONKindTable writes the result of eval on the catalogue.
func JSONKindTable(w io.Writer, table lint.Table, timeout time.Duration) error {
	return writeJSON(w, struct {
		Version  int          `json:"version"`
		Operator jsonOperator `json:"operator"`
		Rows     []jsonRow    `json:"rows"`
		Stories  []jsonStory  `json:"stories"`
	}{jsonVersion, jsonOperator{table.Kind, table.Operator, table.Version.Version, table.Version.From}, jsonRows(table), jsonStories(table, timeout)})
}
