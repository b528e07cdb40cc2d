package report

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
)

// Findings writes each finding once, with the places of its copies.
func (t Terminal) Findings(result Lint) error {
	return t.write(func(p *page) {
		for _, f := range atOnePlace(result.Fixed) {
			p.line(cell{place(f.File, f.Line) + ": ", bold}, cell{"fixed", green}, cell{fmt.Sprintf(": %s [%s]", f.Fix, f.Rule), plain})
		}
		if len(result.Fixed) > 0 {
			p.line()
		}
		for _, group := range copies(result.Findings) {
			p.finding(group)
			p.line()
		}
		p.skipped(result.Skipped)
		p.paragraph("", result.summary(), bold)
	})
}

func (p *page) finding(group []lint.Finding) {
	// One that a cluster has says more than one in a file that nothing includes.
	group = lists.PutFirst(group, func(f lint.Finding) bool { return f.Cluster != "" })
	f := group[0]
	p.line(cell{fmt.Sprintf("%s:%d:%d: ", f.File, f.Line, f.Column), bold}, cell{string(f.Severity), severityStyles[f.Severity]},
		cell{": " + f.Summary, bold}, cell{" [" + f.Rule + "]", faint})
	p.excerpt(f)
	p.paragraph("  ", strings.TrimSpace(f.Detail+" "+f.Impact), plain)
	if f.Fix != "" { // on one line, to be copied
		p.line(cell{"  fix: ", green}, cell{oneLine(f.Fix), plain})
	}
	for _, here := range lists.GroupBy(group, func(other lint.Finding) string { return place(other.File, other.Line) }) {
		switch at := place(here[0].File, here[0].Line); {
		case at != place(f.File, f.Line) && len(here) == 1:
			p.line(cell{"  also at " + at, faint})
		case at != place(f.File, f.Line):
			p.line(cell{fmt.Sprintf("  also at %s, for %d owners", at, len(here)), faint})
		case len(here) > 1:
			p.paragraph("  ", "also for "+words.List(lists.Distinct(lists.Map(here[1:], ownerOf)), "and", 3), faint)
		}
	}
}

// excerpt shows the line, or the part of a long one around the finding, with carets under the finding.
func (p *page) excerpt(f lint.Finding) {
	const longest, context = 200, 40
	line := []rune(strings.ReplaceAll(f.Excerpt, "\t", " "))
	start, end := f.Column-1, len(line)
	if start >= len(line) {
		return
	}
	if f.EndLine == f.Line {
		end = min(max(f.EndColumn-1, start+1), end)
	}
	before, marked, after := string(line[:start]), string(line[start:end]), string(line[end:])
	if len(line) > longest {
		if start > context {
			before = "..." + string(line[start-context:start])
		}
		if stop := start + longest - context; stop < len(line) {
			marked, after = string(line[start:min(end, stop)]), string(line[min(end, stop):stop])+"..."
		}
	}
	gutter := fmt.Sprintf("%5d | ", f.Line)
	p.line(cell{gutter, faint}, cell{before + marked + after, plain})
	carets := strings.Repeat("^", max(uniseg.StringWidth(Printable(marked)), 1))
	p.line(cell{fmt.Sprintf("%*s", len(gutter), "| "), faint}, cell{strings.Repeat(" ", uniseg.StringWidth(Printable(before))), plain}, cell{carets, severityStyles[f.Severity]})
}

func (p *page) skipped(skipped []lint.Skipped) {
	if len(skipped) == 0 {
		return
	}
	p.line(cell{"Not analysed:", bold})
	for _, group := range lists.GroupBy(skipped, func(s lint.Skipped) string { return s.Reason }) {
		for _, s := range group {
			p.paragraph("  ", place(s.Path, s.Line), plain)
		}
		p.paragraph("    ", group[0].Reason, faint)
	}
	p.line()
}
