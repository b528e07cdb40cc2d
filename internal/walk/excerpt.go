package walk

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// excerpt shows only lines of files that lead to a check, and of kustomization files: any other may be a Secret's input.
func (w *walker) excerpt(at Position) string {
	f := w.fileAt(at)
	if f == nil || f.err != nil || !f.marks.has(markLead|markHelmRelease) && !isKustomizationFile(f.path) {
		return ""
	}
	parsed := f.parsed()
	spans := func(root *yaml.Node) bool { return secretSpans(root, at.Line) }
	if f.marks.has(markVariables) && holdsSecret.Match(f.text()) && (len(parsed.faults) > 0 || slices.ContainsFunc(parsed.roots, spans)) {
		return ""
	}
	return parsed.source.Line(at.Line)
}

var holdsSecret = regexp.MustCompile(`(?m)^["']?kind["']?\s*:\s*["']?Secret\b|\bstringData\b|secretGenerator|"kind"\s*:\s*"Secret"|\bdata:`)

// secretSpans reports that a Secret, or a generator of one, has text on a line.
func secretSpans(root *yaml.Node, line int) bool {
	spans := false
	yamldoc.Visit(root, func(mapping *yaml.Node, keys []string) bool {
		if kindOf(mapping) == kindSecret && yamldoc.Get(mapping, "metadata") != nil || slices.Contains(keys, "secretGenerator") {
			last := mapping.Line
			yamldoc.Any(mapping, func(node *yaml.Node) bool {
				last = max(last, node.Line+strings.Count(node.Value, "\n"))
				return false
			})
			spans = spans || mapping.Line <= line && line <= last
		}
		return !spans
	})
	return spans
}
