package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/lint"
)

// Marker starts every Markdown report, so that a job can find its own comment and update it.
const Marker = "<!-- flux-health -->"

// A pull request's body holds 65,536 characters, and its author needs some. A job summary holds 1 MiB.
const (
	bodyLimit    = 60_000
	summaryLimit = 1_000_000
)

type markdown struct{ strings.Builder }

var (
	special   = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#!]")
	backticks = regexp.MustCompile("`+")
	// A forge turns these into links and notifications even when they are escaped, but not across a zero-width space.
	unlinked = strings.NewReplacer("@", "@&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.", `\#`, `\#&#8203;`)
)

// escape makes text stand for itself, in a paragraph or a table.
func escape(text string) string {
	return unlinked.Replace(special.ReplaceAllString(oneLine(text), `\$0`))
}

// fenceFor returns a run of backticks longer than any in text.
func fenceFor(text string, shortest int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}

func code(text string) string {
	text = oneLine(text)
	if strings.Contains(text, "`") || text == "" {
		return fenceFor(text, 1) + " " + text + " " + fenceFor(text, 1)
	}
	return "`" + text + "`"
}

// cellCode is code for a table, where a bar ends the cell even inside a code span.
func cellCode(text string) string {
	if strings.Contains(text, "|") {
		return "<code>" + escape(text) + "</code>"
	}
	return code(text)
}

func link(text, url string) string {
	if url == "" {
		return escape(text)
	}
	return fmt.Sprintf("[%s](%s)", escape(text), strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "|", "%7C", "<", "%3C", ">", "%3E", `\`, "%5C").Replace(Printable(url)))
}

func (m *markdown) paragraph(format string, args ...any) { fmt.Fprintf(m, format+"\n\n", args...) }

func (m *markdown) block(language string, lines []string) {
	text := strings.Join(lists.Map(lines, Printable), "\n")
	m.paragraph("%s%s\n%s\n%[1]s", fenceFor(text, 3), language, text)
}

func (m *markdown) bullets(items []string) {
	if len(items) > 0 {
		m.paragraph("- %s", strings.Join(items, "\n- "))
	}
}

func (m *markdown) table(titles []string, rows [][]string) {
	row := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	m.paragraph("%s\n%s|\n%s", row(titles), strings.Repeat("|---", len(titles)), strings.Join(lists.Map(rows, row), "\n"))
}

// details folds content away under a summary, which must be our own words.
func (m *markdown) details(summary string, fill func()) {
	m.paragraph("<details><summary>%s</summary>", summary)
	fill()
	m.paragraph("</details>")
}

func (m *markdown) flush(w io.Writer) error {
	_, err := io.WriteString(w, WithoutCommands(strings.TrimRight(m.String(), "\n")+"\n"))
	return err
}

// fit writes the first rendering that stays under a limit. Each gets the most items that a list may have,
// and the last is tried with ever fewer.
func fit(w io.Writer, limit int, renderings ...func(m *markdown, most int)) error {
	for i, most := 0, 1000; ; i++ {
		m := &markdown{}
		m.paragraph("%s", Marker)
		if i >= len(renderings) {
			most /= 2
		}
		renderings[min(i, len(renderings)-1)](m, most)
		if m.Len() <= limit || most == 0 {
			return m.flush(w)
		}
	}
}

// capped keeps the first items of a list, and counts the rest.
func capped(items []string, most int) []string {
	if len(items) > most {
		return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return items
}

func (m *markdown) findings(findings []lint.Finding, most int, whole bool) {
	m.bullets(capped(lists.Map(copies(findings), func(group []lint.Finding) string {
		f := group[0]
		places := lists.Distinct(lists.Map(group, func(f lint.Finding) string { return code(place(f.File, f.Line)) }))
		text := fmt.Sprintf("**%s** `%s` at %s: %s.", f.Severity, f.Rule, words.List(places, "and", 3), escape(strings.TrimSuffix(f.Summary, ".")))
		if whole {
			text += fmt.Sprintf(" %s<br>Fix: %s", escape(f.Detail+" "+f.Impact), escape(f.Fix))
		}
		return text
	}), most))
}

func (m *markdown) skipped(skipped []lint.Skipped, most int) {
	if len(skipped) > 0 {
		m.details(fmt.Sprintf("%d not analysed", len(skipped)), func() {
			m.bullets(capped(lists.Map(skipped, func(s lint.Skipped) string { return code(place(s.Path, s.Line)) + ": " + escape(s.Reason) }), most))
		})
	}
}

func (m *markdown) credit(versions Versions) {
	m.paragraph("<sub>flux-health %s. Verdicts are from Flux's own evaluator (%s). Classes are model-labelled from the cited evidence.</sub>",
		escape(versions.Tool), escape(versions.evaluator()))
}
