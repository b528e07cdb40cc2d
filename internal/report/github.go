package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/lint"
)

// annotationLimit is the longest message that GitHub shows.
const annotationLimit = 4096

var (
	annotationLevels = map[lint.Severity]string{lint.Error: "error", lint.Warning: "warning", lint.Note: "notice"}
	messageEscapes   = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub writes workflow commands that annotate a pull request.
func GitHub(w io.Writer, result Lint) error {
	var out strings.Builder
	annotate := func(level, file, position, title, message string) {
		escaped := messageEscapes.Replace(message)
		for runes := []rune(message); len(escaped) > annotationLimit; escaped = messageEscapes.Replace(string(runes)) + "..." {
			runes = runes[:min(len(runes)*9/10, annotationLimit)]
		}
		line := fmt.Sprintf("::%s file=%s%s,title=%s::%s\n", level, propertyEscapes.Replace(printableLines(file)), position, propertyEscapes.Replace(title), escaped)
		out.WriteString(commandAnywhere.ReplaceAllString(line, "# #$1["))
	}
	for _, f := range atOnePlace(result.Findings) {
		position := fmt.Sprintf(",line=%d,endLine=%d,col=%d,endColumn=%d", f.Line, f.EndLine, f.Column, f.EndColumn)
		if f.EndLine != f.Line { // columns are only for one line
			position = fmt.Sprintf(",line=%d,endLine=%d", f.Line, f.EndLine)
		}
		lines := slices.DeleteFunc([]string{f.Summary, f.Detail, f.Impact, "Fix: " + f.Fix}, func(line string) bool { return line == "" })
		annotate(annotationLevels[f.Severity], f.File, position, f.Rule, strings.Join(lists.Map(lines, oneLine), "\n"))
	}
	for _, s := range result.Skipped {
		annotate("notice", s.Path, fmt.Sprintf(",line=%d", max(s.Line, 1)), "not analysed", oneLine(s.Reason))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// printableLines keeps the line breaks in a file's name, which the escapes of a property carry.
func printableLines(name string) string {
	return strings.Join(lists.Map(strings.Split(name, "\n"), Printable), "\n")
}

// JobSummary writes every finding as Markdown, since GitHub shows only ten annotations of each level.
func JobSummary(w io.Writer, result Lint) error {
	return fit(w, summaryLimit, func(m *markdown, most int) {
		m.paragraph("## flux-health")
		m.paragraph("%s", escape(result.summary()))
		m.findings(result.Findings, most, true)
		m.skipped(result.Skipped, most)
		m.credit(result.Versions)
	})
}
