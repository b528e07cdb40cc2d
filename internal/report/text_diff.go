package report

import (
	"cmp"
	"fmt"

	"github.com/fluxhealth/flux-health/internal/compare"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
)

// Diff writes what a change does to the checks.
func (t Terminal) Diff(diff *compare.Diff) error {
	return t.write(func(p *page) {
		for _, change := range diff.Changes {
			p.change(change)
		}
		p.findingList("New findings:", diff.Added)
		p.findingList("Resolved findings:", diff.Resolved)
		p.skipped(diff.Skipped)
		p.paragraph("", headline(diff, func(name string) string { return name }), bold)
	})
}

func (p *page) change(change compare.Change) {
	for _, one := range withCopies(change) {
		p.paragraph("", fmt.Sprintf("%s: %s, on %s: %s", place(one.File, one.Line), subjectOf(one), inCluster(one.Owner, one.Cluster), change.Status()), bold)
	}
	for _, line := range clauseDiff(change) {
		p.paragraph("  "+line[:2], line[2:], map[byte]style{'-': red, '+': green}[line[0]])
	}
	if change.After != nil {
		for _, caveat := range caveats(change.After) {
			p.paragraph("  ", caveat, amber)
		}
	}
	for _, table := range change.Tables {
		p.line()
		p.paragraph("  ", basis(table.Table), plain)
		grid := [][]cell{heading("", "state", "class", sideTitle("before", table.Before), "", sideTitle("after", table.After), "")}
		for _, row := range diffRows(table) {
			sign := markStyles[row.mark()]
			grid = append(grid, []cell{
				{row.mark(), sign}, {row.row.Shape.Label + row.variant, plain}, {string(row.row.Shape.Class), plain}, {row.before, verdictStyles[row.before]},
				arrow(row.changed), {row.after, verdictStyles[row.after]}, {row.remark(), sign},
			})
		}
		p.grid("  ", grid)
		if stories := diffStories(table, isAlerted(change)); len(stories) > 0 {
			p.line()
			p.grid("     ", append([][]cell{heading("story", "before", "", "after", "")}, lists.Map(stories, func(story diffStory) []cell {
				return []cell{{story.name, plain}, {story.before, plain}, arrow(story.changed()), {story.after, plain}, {story.effect, bold}}
			})...))
		}
	}
	p.line()
	for _, part := range blastRadius(change) {
		p.paragraph("  ", part.title+": "+cmp.Or(words.List(part.items, "and", 10), "none found"), plain)
	}
	p.line()
}

func arrow(changed bool) cell {
	if changed {
		return cell{"->", bold}
	}
	return cell{}
}

func (p *page) findingList(title string, findings []lint.Finding) {
	if len(findings) == 0 {
		return
	}
	p.line(cell{title, bold})
	for _, f := range atOnePlace(findings) {
		p.paragraph("  ", fmt.Sprintf("%s: %s: %s [%s]", place(f.File, f.Line), f.Severity, f.Summary, f.Rule), plain)
	}
	p.line()
}
