package report

import (
	"fmt"
	"io"

	"github.com/fluxhealth/flux-health/internal/compare"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// MarkdownDiff writes the body of a pull request. To fit one, it first leaves out what did not change, and then sums up.
func MarkdownDiff(w io.Writer, diff *compare.Diff, versions Versions) error {
	render := func(whole bool, body func(*markdown, int)) func(*markdown, int) {
		return func(m *markdown, most int) {
			m.paragraph("## Health checks")
			m.paragraph("%s", headline(diff, code))
			body(m, most)
			if len(diff.Added) > 0 {
				m.paragraph("### New findings")
				m.findings(diff.Added, most, whole)
			}
			if len(diff.Resolved) > 0 {
				m.paragraph("### Resolved findings")
				m.findings(diff.Resolved, most, false)
			}
			m.skipped(diff.Skipped, most)
			m.credit(versions)
		}
	}
	changes := func(whole bool) func(*markdown, int) {
		return render(whole, func(m *markdown, _ int) {
			if !whole {
				m.paragraph("To fit a pull request, this shows only the rows and stories that changed.")
			}
			for _, change := range diff.Changes {
				m.change(change, whole)
			}
		})
	}
	return fit(w, bodyLimit, changes(true), changes(false), render(false, func(m *markdown, most int) {
		m.paragraph("The tables are too long for a pull request. See one with `flux-health table --base REV --name NAME`.")
		m.bullets(capped(lists.Map(diff.Changes, func(change compare.Change) string {
			return fmt.Sprintf("%s on %s: %s, with another verdict on %s", code(subjectOf(change.Check())), owners(withCopies(change)),
				change.Status(), words.Count(changedVerdicts(change), "state"))
		}), most))
	}))
}

func (m *markdown) change(change compare.Change, whole bool) {
	m.paragraph("### %s: %s", escape(words.Capital(subjectOf(change.Check()))), change.Status())
	m.paragraph("On %s, at %s.", owners(withCopies(change)), places(withCopies(change)))
	var lines []string
	for _, line := range clauseDiff(change) { // a code block does not wrap, and the change is often at a clause's end
		sign := line[:2]
		for _, part := range yamldoc.Fold(line[2:]) {
			lines, sign = append(lines, sign+part), line[:2]+"  "
		}
	}
	m.block("diff", lines)
	if change.After != nil {
		m.bullets(lists.Map(caveats(change.After), escape))
	}
	for _, table := range change.Tables {
		m.paragraph("%s", escape(basis(table.Table)))
		m.diffTable(table, whole)
		m.diffStories(table, isAlerted(change), whole)
	}
	m.paragraph("**Blast radius**")
	m.bullets(lists.Map(blastRadius(change), func(part radius) string {
		if len(part.items) == 0 {
			return part.title + ": none found"
		}
		return part.title + ": " + words.List(lists.Map(part.items, code), "and", 10)
	}))
}

func (m *markdown) diffTable(table compare.Table, whole bool) {
	rows := lists.Keep(diffRows(table), func(row diffRow) bool { return whole || row.changed })
	if len(rows) == 0 {
		m.paragraph("No verdict changes.")
		return
	}
	titles := []string{"State", "Class", sideTitle("Before", table.Before), sideTitle("After", table.After), ""}
	evidence := whole && table.Operator != ""
	if evidence {
		titles = append(titles, "Evidence")
	}
	m.table(titles, lists.Map(rows, func(row diffRow) []string {
		cells := []string{cellCode(row.row.Shape.Label) + row.variant, string(row.row.Shape.Class), row.before, strong(row.after, row.changed), markdownMarks[row.mark()] + escape(row.remark())}
		if evidence {
			cells = append(cells, evidenceLinks(row.shapes))
		}
		return cells
	}))
	if whole && table.After.Rows != nil {
		m.bullets(lists.Map(legend(lists.Map(rows, func(row diffRow) foldedRow { return foldedRow{Row: row.row} })), escape))
	}
}

func (m *markdown) diffStories(table compare.Table, alerted, whole bool) {
	stories := lists.Keep(diffStories(table, alerted), func(story diffStory) bool { return whole || story.changed() })
	if len(stories) == 0 {
		return
	}
	title := func(side string, s compare.Side) string {
		return fmt.Sprintf("%s (timeout %s)", side, words.Duration(s.Timeout))
	}
	m.table([]string{"Story", title("Before", table.Before), title("After", table.After), ""}, lists.Map(stories, func(story diffStory) []string {
		return []string{escape(story.name), story.before, strong(story.after, story.changed()), story.effect}
	}))
}

func strong(text string, is bool) string {
	if is {
		return "**" + text + "**"
	}
	return text
}
