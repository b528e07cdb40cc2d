package suggest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxhealth/flux-health/shapes"
)

// test is a piece of CEL, with the same test in Go for the search. It is about a condition, a value or a signal.
type test struct {
	holds func(*shapes.Shape) bool

	types, reasons []string
	status         string
	// fresh asks for a condition of this generation, and guardReason for has(c.reason).
	fresh, guardReason, absent bool

	path   string
	values []any

	signal string
}

type condition struct {
	name, status, reason string
	fresh                bool
}

func conditionsOf(shape *shapes.Shape) []condition {
	var conditions []condition
	for _, item := range shape.ValuesAt("status.conditions[]") {
		fields, _ := item.(map[string]any)
		var c condition
		c.name, _ = fields["type"].(string)
		c.status, _ = fields["status"].(string)
		c.reason, _ = fields["reason"].(string)
		observed, isNumber := fields["observedGeneration"].(int64)
		c.fresh = isNumber && slices.Contains(shape.ValuesAt("metadata.generation"), any(observed))
		conditions = append(conditions, c)
	}
	return conditions
}

// reasonsIn lists the reasons that a shape gives for the same type and status.
func (c condition) reasonsIn(shape *shapes.Shape) []any {
	var reasons []any
	for _, other := range conditionsOf(shape) {
		if other.name == c.name && other.status == c.status {
			reasons = append(reasons, other.reason)
		}
	}
	return reasons
}

func (s *search) condition(name, status string, reasons []string, fresh bool) test {
	t := test{types: []string{name}, status: status, reasons: reasons, fresh: fresh}
	t.guardReason = reasons != nil && slices.ContainsFunc(s.judged, func(shape *shapes.Shape) bool {
		return slices.Contains(condition{name: name, status: status}.reasonsIn(shape), any(""))
	})
	t.holds = func(shape *shapes.Shape) bool {
		return slices.ContainsFunc(conditionsOf(shape), func(c condition) bool {
			return c.name == name && c.status == status && (reasons == nil || slices.Contains(reasons, c.reason)) && (c.fresh || !fresh)
		})
	}
	return t
}

func (t test) negated() test {
	holds := t.holds
	t.absent, t.holds = true, func(shape *shapes.Shape) bool { return !holds(shape) }
	return t
}

func scalarsAt(shape *shapes.Shape, path string) []any {
	return slices.DeleteFunc(shape.ValuesAt(path), func(value any) bool {
		_, isString := value.(string)
		_, isBool := value.(bool)
		return !isString && !isBool
	})
}

func valueIn(path string, values []any) test {
	return test{path: path, values: values, holds: func(shape *shapes.Shape) bool {
		found := scalarsAt(shape, path)
		return len(found) == 1 && slices.Contains(values, found[0])
	}}
}

// cost orders tests that do equally well: the conventional Ready first, and then by how much they spell out.
func (t test) cost() int {
	switch {
	case t.signal != "":
		return 100
	case t.absent:
		return 50
	case t.path != "":
		return 2 * (1 + len(t.values))
	}
	cost := 2 + 3*len(t.reasons)
	if t.fresh {
		cost += 10
	}
	if t.types[0] == "Ready" {
		cost--
	}
	return cost
}

// merge joins tests that differ only in a reason, a value or an absent type. The result is for writing out and for holds.
func merge(tests []test) []test {
	var merged []test
	for _, t := range tests {
		i := slices.IndexFunc(merged, func(m test) bool {
			sameCondition := m.status == t.status && m.fresh == t.fresh && m.absent == t.absent && t.status != ""
			return t.path != "" && m.path == t.path && m.absent == t.absent ||
				sameCondition && (t.absent || slices.Equal(m.types, t.types) && m.reasons != nil && t.reasons != nil)
		})
		if i < 0 {
			merged = append(merged, t)
			continue
		}
		m, earlier := &merged[i], merged[i].holds
		m.reasons, m.values = slices.Concat(m.reasons, t.reasons), slices.Concat(m.values, t.values)
		m.holds = func(shape *shapes.Shape) bool { return earlier(shape) || t.holds(shape) }
		if t.absent {
			m.types = slices.Concat(m.types, t.types)
			m.holds = func(shape *shapes.Shape) bool { return earlier(shape) && t.holds(shape) }
		}
	}
	return merged
}

// Among writes a test that a field is one of some values.
func Among[T any](field string, values []T) string {
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = fmt.Sprint(value)
		if text, isString := any(value).(string); isString {
			if literals[i] = "'" + text + "'"; strings.ContainsAny(text, "'\\\n") {
				literals[i] = strconv.Quote(text)
			}
		}
	}
	if len(literals) == 1 {
		return field + " == " + literals[0]
	}
	return field + " in [" + strings.Join(literals, ", ") + "]"
}

// terms returns the operands of the && that the test is.
func (t test) terms() []string {
	switch {
	case strings.Contains(t.signal, "||") && !strings.HasPrefix(t.signal, "!(") || strings.Contains(t.signal, " ? "):
		return []string{"(" + t.signal + ")"}
	case t.signal != "":
		return []string{t.signal}
	case t.path != "":
		var terms []string
		steps := strings.Split(t.path, ".")
		for n := 2; n <= len(steps); n++ {
			terms = append(terms, "has("+strings.Join(steps[:n], ".")+")")
		}
		if terms = append(terms, strings.TrimSuffix(Among(t.path, t.values), " == true")); t.absent {
			return []string{"!(" + strings.Join(terms, " && ") + ")"}
		}
		return terms
	}
	parts := []string{Among("c.type", t.types), Among("c.status", []string{t.status})}
	if t.guardReason {
		parts = append(parts, "has(c.reason)")
	}
	if t.reasons != nil {
		parts = append(parts, Among("c.reason", t.reasons))
	}
	if t.fresh {
		parts = append(parts, "c.?observedGeneration.orValue(0) == metadata.generation")
	}
	exists := "status.conditions.exists(c, " + strings.Join(parts, " && ") + ")"
	if t.absent {
		return []string{"!(has(status.conditions) && " + exists + ")"}
	}
	return []string{"has(status.conditions)", exists}
}

func allOf(tests []test) string {
	var terms []string
	for _, t := range tests {
		for _, term := range t.terms() {
			if !slices.Contains(terms, term) {
				terms = append(terms, term)
			}
		}
	}
	if terms == nil {
		return "true"
	}
	return strings.Join(terms, " && ")
}

func anyOf(tests []test) string {
	alternatives := make([]string, len(tests))
	for i, t := range tests {
		if alternatives[i] = allOf([]test{t}); len(tests) > 1 {
			alternatives[i] = "(" + alternatives[i] + ")"
		}
	}
	return strings.Join(alternatives, " || ")
}
