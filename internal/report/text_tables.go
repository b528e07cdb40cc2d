package report

import (
	"fmt"
	"time"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
)

const signs = "* decided the verdict.  ! wrong for the class.  ~ wrong, but at most a warning.  ? not judged."

var markStyles = map[string]style{"!": red, "~": amber, "?": blue}

// Tables writes a truth table for each check, once for all its copies.
func (t Terminal) Tables(report *lint.Report) error {
	return t.write(func(p *page) {
		for _, group := range sameTables(report.Checks) {
			check := group[0]
			for _, one := range group {
				p.paragraph("", fmt.Sprintf("%s: %s, on %s", place(one.File, one.Line), subjectOf(one), inCluster(one.Owner, one.Cluster)), bold)
			}
			p.clauses("  ", check.Check)
			for _, caveat := range caveats(check) {
				p.paragraph("  ", caveat, amber)
			}
			for _, table := range check.Tables {
				p.line()
				p.table(check.Check, table, check.Timeout)
			}
			p.line()
		}
		p.skipped(report.Skipped)
		if len(report.Checks) > 0 {
			p.paragraph("", signs, faint)
		}
		p.line(cell{words.Count(len(report.Checks), "check") + ".", bold})
	})
}

// KindTable writes the table of a check that belongs to no repository.
func (t Terminal) KindTable(check eval.Check, table lint.Table, timeout time.Duration) error {
	return t.write(func(p *page) {
		p.table(check, table, timeout)
		p.line()
		p.paragraph("", signs, faint)
	})
}

func (p *page) clauses(indent string, check eval.Check) {
	for _, clause := range clausesOf(check) {
		p.paragraph(fmt.Sprintf("%s%-*s", indent, len(clausesOf(check)[0])+3, clause+":"), oneLine(check.Text(clause)), plain)
	}
}

func (p *page) table(check eval.Check, table lint.Table, timeout time.Duration) {
	p.paragraph("  ", basis(table), plain)
	clauses, rows := clausesOf(check), foldRows(table.Rows)
	grid := [][]cell{append(append(heading("", "state", "class"), clauseHeading(clauses)...), heading("verdict", "")...)}
	for i, row := range rows {
		if opensOtherSpec(rows, i) {
			grid = append(grid, make([]cell, len(grid[0])))
			grid[len(grid)-1][1] = cell{otherSpec + ":", bold}
		}
		sign := mark(row.Row)
		cells := []cell{{sign, markStyles[sign]}, {row.Shape.Label + row.variant, plain}, {string(row.Shape.Class), plain}}
		grid = append(grid, append(append(cells, resultCells(clauses, row.Result)...), cell{remark(row.Row), markStyles[sign]}))
	}
	p.grid("  ", grid)
	for _, note := range legend(rows) {
		p.paragraph("  ", note, faint)
	}
	if len(table.Stories) == 0 {
		return
	}
	p.line()
	p.line(cell{"  Stories, with timeout " + words.Duration(timeout), plain})
	said := map[string]bool{}
	for i, ending := range table.Play(timeout) {
		if text := ending.Story + ": " + outcome(ending); !said[text] {
			said[text] = true
			p.paragraph("    ", text, map[bool]style{false: amber}[isWelcome(table.Stories[i], ending)])
		}
	}
}

func clauseHeading(clauses []eval.Clause) []cell {
	return heading(lists.Map(clauses, func(clause eval.Clause) string { return string(clause) })...)
}

// resultCells gives each clause's value, the deciding one starred, and then the verdict.
func resultCells(clauses []eval.Clause, result eval.Result) []cell {
	cells := lists.Map(clauses, func(clause eval.Clause) cell {
		if clause == result.DecidedBy {
			return cell{string(result.Cell(clause)) + "*", bold}
		}
		return cell{string(result.Cell(clause)), faint}
	})
	return append(cells, cell{string(result.Verdict), verdictStyles[string(result.Verdict)]})
}
