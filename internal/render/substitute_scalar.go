package render

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Flux writes a whole object as YAML, substitutes in that text, and reads it back as YAML 1.1. That takes a millisecond
// or more. Nearly always the effect stays within one scalar, and this file finds it there.

// scalar returns what variables make of a value, or nil where that could depend on the rest of the object.
func (v Variables) scalar(scalar, parent *yaml.Node, references []reference) *yaml.Node {
	text, inert := v.expand(scalar.Value, references)
	switch {
	case inert && text == scalar.Value:
		return scalar
	case inert && (isQuotedInYAML(scalar.Value) || staysAString(text)):
		return yamldoc.NewString(text)
	case strings.ContainsFunc(scalar.Value, isBlankOrOdd):
		return nil // the writer may fold it at a space, and where depends on its column
	}
	return v.alone(scalar.Value, parent.Kind == yaml.SequenceNode, references)
}

// expand substitutes in a string. It reports whether all that it inserted is inert: the same text in any style of scalar.
func (v Variables) expand(text string, references []reference) (_ string, inert bool) {
	var out strings.Builder
	end := 0
	for _, r := range references {
		between := text[end:max(end, r.start)]
		if !r.isClosed() || hasReferenceStart(between) {
			return "", false
		}
		out.WriteString(strings.ReplaceAll(between, "$$", "$"))
		end = r.start + len(r.text)
		value, ok := v.evaluate(r)
		// An empty value would join the white space on its two sides, which folding and indentation then change.
		vanishes := value == "" && (out.Len() == 0 || isBlankOrOdd(rune(out.String()[out.Len()-1]))) && (end == len(text) || isBlankOrOdd(rune(text[end])) || text[end] == '$')
		if !ok || vanishes || strings.ContainsFunc(value, isActive) || strings.ContainsFunc(r.operation, isActive) {
			return "", false
		}
		out.WriteString(value)
	}
	out.WriteString(strings.ReplaceAll(text[end:], "$$", "$"))
	return out.String(), !hasReferenceStart(text[end:])
}

// hasReferenceStart reports a ${ that is not escaped.
func hasReferenceStart(text string) bool {
	return strings.Contains(text, "${") && strings.Contains(strings.ReplaceAll(text, "$$", " "), "${")
}

func (v Variables) evaluate(r reference) (value string, ok bool) {
	if r.isBare() {
		if v.isUnknown(r) {
			return r.text, true
		}
		return v.lookUp(r.name)
	}
	value, err := envsubst.Eval(v.escapeUnknown(r.text, []reference{{name: r.name, text: r.text, operation: r.operation}}), v.lookUp)
	return value, err == nil
}

func (v Variables) lookUp(name string) (value string, exists bool) {
	_, isSet := v.Values[name]
	return v.value(name), isSet || !v.Strict || !v.Complete
}

func isBlankOrOdd(char rune) bool { return char <= ' ' || char > '~' }

func isActive(char rune) bool {
	return isBlankOrOdd(char) || char == '\'' || char == '"' || char == '\\'
}

// isQuotedInYAML reports text that no writer can leave as a plain scalar.
func isQuotedInYAML(text string) bool {
	return strings.Contains(text, "\n") || strings.Contains(text, ": ") || strings.Contains(text, " #") || strings.ContainsAny(text[:1], "{[*&!|>'\"%@`#")
}

// staysAString reports text that reads back the same as a plain scalar.
func staysAString(text string) bool {
	if text == "" || strings.HasSuffix(text, ":") || strings.HasSuffix(text, " ") || isQuotedInYAML(text) {
		return false
	}
	if isLetter(text[0]) {
		return !yamldoc.IsKeyword(text)
	}
	return text[0] == '/' || text[0] == '$'
}

// alone takes one scalar through the steps of Flux's substitution, as a value of a mapping or an item of a list.
// It returns nil if that fails, or if the result reaches beyond the scalar.
func (v Variables) alone(text string, isItem bool, references []reference) *yaml.Node {
	if slices.ContainsFunc(references, func(r reference) bool { return !r.isClosed() && slices.ContainsFunc(references, v.isUnknown) }) {
		return nil
	}
	var holder any = v.escapeUnknown(text, references)
	if isItem {
		holder = []any{holder}
	}
	written, err := k8syaml.Marshal(map[string]any{"key": holder})
	if err != nil {
		return nil
	}
	changed, err := envsubst.Eval(string(written), v.lookUp)
	if err != nil || strings.ContainsAny(changed, "\r\u0085\u2028\u2029") {
		return nil
	}
	var fields map[string]any
	if encoded, err := k8syaml.YAMLToJSON([]byte(changed)); err != nil || json.Unmarshal(encoded, &fields) != nil || len(fields) != 1 {
		return nil
	}
	result := manifest.NodeOf(fields["key"])
	if !isItem {
		return result
	}
	if len(result.Content) != 1 {
		return nil
	}
	return result.Content[0]
}
