package render

import (
	"slices"
	"strings"
)

// reference is one ${NAME...} in a scalar.
type reference struct {
	name string
	// text is all of it. operation is what follows the name, up to the closing brace or a nested reference.
	text, operation string
	// start is where it begins in the scalar.
	start int
}

// referencesIn passes over $$, which is how a dollar sign is escaped.
func referencesIn(text string) []reference {
	var found []reference
	for at := 0; ; {
		dollar := strings.IndexByte(text[at:], '$')
		if at += dollar + 1; dollar < 0 || at == len(text) {
			return found
		}
		switch text[at] {
		case '$':
			at++
		case '{':
			rest := strings.TrimPrefix(text[at+1:], "#")
			one := reference{name: rest[:nameLength(rest)], start: at - 1}
			rest = rest[len(one.name):]
			end := strings.IndexAny(rest, "$}")
			if end < 0 {
				end = len(rest)
			}
			one.operation, one.text = rest[:end], text[one.start:len(text)-len(rest)+end]
			if strings.HasPrefix(rest[end:], "}") {
				one.text = text[one.start : one.start+len(one.text)+1]
			}
			if one.name != "" {
				found = append(found, one)
			}
		}
	}
}

func (r reference) hasDefault() bool {
	return strings.HasPrefix(r.operation, "=") || len(r.operation) > 1 && r.operation[0] == ':' && strings.ContainsAny(r.operation[1:2], "-=?+")
}

func (r reference) isBare() bool { return len(r.text) == len(r.name)+len("${}") && r.isClosed() }

func (r reference) isClosed() bool { return strings.HasSuffix(r.text, "}") }

// isNested reports that the reference at an index holds another, or may lie inside one.
func isNested(references []reference, i int) bool {
	return slices.ContainsFunc(references[:i+1], func(r reference) bool { return !r.isClosed() })
}

// isMalformed reports a name that is followed by no operator, as in Grafana's ${__field.name}.
func (r reference) isMalformed() bool {
	return r.operation != "" && r.operation[0] <= '~' && !strings.ContainsAny(r.operation[:1], ":=,^/#%")
}

// extent returns the text of the reference in its scalar with those that are nested in it, or "" if it is not closed.
func (r reference) extent(scalar string) string {
	depth := 0
	for at := r.start; at < len(scalar); at++ {
		switch {
		case strings.HasPrefix(scalar[at:], "${"):
			depth++
		case scalar[at] == '$':
			return "" // within a reference it escapes under some operators only
		case scalar[at] == '}':
			if depth--; depth == 0 {
				return scalar[r.start : at+1]
			}
		}
	}
	return ""
}

// IsVariableName reports a name that Flux accepts for a variable.
func IsVariableName(text string) bool {
	return text != "" && nameLength(text) == len(text) && !isDigit(text[0])
}

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func isLetter(char byte) bool { return 'a' <= char|0x20 && char|0x20 <= 'z' }

// nameLength returns how many letters, digits and underscores text starts with.
func nameLength(text string) int {
	n := 0
	for n < len(text) && (isLetter(text[n]) || isDigit(text[n]) || text[n] == '_') {
		n++
	}
	return n
}
