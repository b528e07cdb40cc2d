package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
	"github.com/fluxhealth/flux-health/shapes"
)

var markdownMarks = map[string]string{"!": "❌ ", "~": "⚠️ "}

// MarkdownTables writes a truth table for each check or, where that would not fit a pull request, a line for each.
func MarkdownTables(w io.Writer, report *lint.Report, versions Versions) error {
	groups := sameTables(report.Checks)
	render := func(body func(*markdown, int)) func(*markdown, int) {
		return func(m *markdown, most int) {
			m.paragraph("## Health checks: %d", len(report.Checks))
			body(m, most)
			m.skipped(report.Skipped, most)
			m.credit(versions)
		}
	}
	tables := func(evidence bool) func(*markdown, int) {
		return render(func(m *markdown, _ int) {
			for _, group := range groups {
				m.check(group, evidence)
			}
		})
	}
	return fit(w, bodyLimit, tables(true), tables(false), render(func(m *markdown, most int) {
		m.paragraph("The tables are too long for a pull request. Narrow them with a path, `--name` or `--kind`.")
		m.bullets(capped(lists.Map(groups, func(group []*lint.Check) string {
			wrong := 0
			for _, table := range group[0].Tables {
				wrong += lists.Count(foldRows(table.Rows), func(row foldedRow) bool { return mark(row.Row) == "!" })
			}
			return fmt.Sprintf("%s on %s: %s", code(subjectOf(group[0])), owners(group), words.Count(wrong, "wrong verdict"))
		}), most))
	}))
}

// MarkdownKindTable writes the table of a check that belongs to no repository.
func MarkdownKindTable(w io.Writer, check eval.Check, table lint.Table, timeout time.Duration, versions Versions) error {
	var m markdown
	m.clauses(check)
	m.truthTable(check, table, timeout, true)
	m.credit(versions)
	return m.flush(w)
}

func owners(checks []*lint.Check) string {
	return words.List(lists.Distinct(lists.Map(checks, func(c *lint.Check) string { return code(inCluster(c.Owner, c.Cluster)) })), "and", 10)
}

func places(checks []*lint.Check) string {
	return words.List(lists.Distinct(lists.Map(checks, func(c *lint.Check) string { return code(place(c.File, c.Line)) })), "and", 10)
}

func (m *markdown) check(group []*lint.Check, evidence bool) {
	check := group[0]
	m.paragraph("### %s", escape(subjectOf(check)))
	m.paragraph("On %s, at %s.", owners(group), places(group))
	m.clauses(check.Check)
	m.bullets(lists.Map(caveats(check), escape))
	for _, table := range check.Tables {
		m.truthTable(check.Check, table, check.Timeout, evidence)
	}
}

func (m *markdown) clauses(check eval.Check) {
	m.block("text", lists.Map(clausesOf(check), func(clause eval.Clause) string { return string(clause) + ": " + oneLine(check.Text(clause)) }))
}

func (m *markdown) truthTable(check eval.Check, table lint.Table, timeout time.Duration, evidence bool) {
	m.paragraph("%s", escape(basis(table)))
	clauses, rows := clausesOf(check), foldRows(table.Rows)
	titles := slices.Concat([]string{"State", "Class"}, clauseTitles(clauses), []string{"Verdict", ""})
	if evidence = evidence && table.Operator != ""; evidence {
		titles = append(titles, "Evidence")
	}
	var body [][]string
	for i, row := range rows {
		if opensOtherSpec(rows, i) {
			body = append(body, append([]string{"**" + words.Capital(otherSpec) + "**"}, make([]string, len(titles)-1)...))
		}
		cells := slices.Concat([]string{cellCode(row.Shape.Label) + row.variant, string(row.Shape.Class)}, markdownResult(clauses, row.Result))
		if cells = append(cells, markdownMarks[mark(row.Row)]+escape(remark(row.Row))); evidence {
			cells = append(cells, evidenceLinks(row.shapes))
		}
		body = append(body, cells)
	}
	m.table(titles, body)
	m.bullets(lists.Map(legend(rows), escape))
	if len(table.Stories) > 0 {
		m.paragraph("Stories, with timeout %s:", words.Duration(timeout))
		m.bullets(lists.Distinct(lists.Map(table.Play(timeout), func(ending eval.Ending) string { return escape(words.Capital(ending.Story)) + ": " + outcome(ending) })))
	}
}

func clauseTitles(clauses []eval.Clause) []string {
	return lists.Map(clauses, func(clause eval.Clause) string { return code(string(clause)) })
}

// markdownResult gives each clause's value, the deciding one in bold, and then the verdict.
func markdownResult(clauses []eval.Clause, result eval.Result) []string {
	return append(lists.Map(clauses, func(clause eval.Clause) string {
		if clause == result.DecidedBy {
			return "**" + string(result.Cell(clause)) + "**"
		}
		return string(result.Cell(clause))
	}), string(result.Verdict))
}

// evidenceLinks cites each shape of a row once, by its first evidence that has an address. A line number keeps the column narrow.
func evidenceLinks(all []*shapes.Shape) string {
	var cited []string
	recorded := false
	for _, shape := range all {
		for _, evidence := range shape.Evidence {
			recorded = recorded || evidence.Grade == "recorded"
		}
		i := slices.IndexFunc(shape.Evidence, func(evidence shapes.Evidence) bool { return evidence.URL != "" })
		switch {
		case i >= 0 && shape.Evidence[i].Grade == "source":
			cited = append(cited, link("L"+shape.Evidence[i].Text[strings.LastIndexByte(shape.Evidence[i].Text, ':')+1:], shape.Evidence[i].URL))
		case i >= 0:
			cited = append(cited, link(shape.Evidence[i].Grade, shape.Evidence[i].URL))
		case len(shape.Evidence) > 0 && !recorded:
			cited = append(cited, shape.Evidence[0].Grade)
		}
	}
	cited = lists.Distinct(cited)
	if recorded {
		cited = append(cited, "recorded")
	}
	return strings.Join(cited, ", ")
}
