package tree

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// mayBeShown reports a file with an owner or an expression, or a kustomization. Any other may be a Secret's input.
func (f *File) mayBeShown() bool {
	return f.Has(MarkExpression|MarkOwner|MarkSync) || f.IsKustomization()
}

// Excerpt returns a line of a file for a report, or "" where it could show a secret.
func (t *Tree) Excerpt(f *File, line int) string {
	if f == nil || f.Err() != nil || !f.mayBeShown() {
		return ""
	}
	spans := func(root *yaml.Node) bool { return secretSpans(root, line) }
	if f.mayHoldSecret() && (len(f.Faults()) > 0 || slices.ContainsFunc(f.Roots(), spans)) {
		return ""
	}
	return f.Source().Line(line)
}

var (
	secretKind = regexp.MustCompile(`kind["']?\s*:\s*["']?Secret\b`)
	secretKeys = []string{"stringData", "secretGenerator"}
)

func (f *File) mayHoldSecret() bool {
	text := f.Text()
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return f.Has(MarkVariables) && (slices.ContainsFunc(secretKeys, has) || f.NamesSecret())
}

// NamesSecret reports a file that has the kind Secret, for an object or in a reference.
func (f *File) NamesSecret() bool { return secretKind.Match(f.Text()) }

// secretSpans reports that a Secret, or a generator of one, has text on a line.
func secretSpans(root *yaml.Node, line int) bool {
	spans := false
	yamldoc.Visit(root, func(mapping *yaml.Node, keys []string) bool {
		if manifest.KindOf(mapping) == manifest.Secret && yamldoc.Get(mapping, "metadata") != nil || slices.Contains(keys, "secretGenerator") {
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
