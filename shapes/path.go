package shapes

import "strings"

// valuesAt returns every value at a path such as status.conditions[].type. A null is a value.
func valuesAt(object map[string]any, path string) []any {
	found := []any{object}
	for segment := range strings.SplitSeq(path, ".") {
		key, each := strings.CutSuffix(segment, "[]")
		var next []any
		for _, parent := range found {
			fields, _ := parent.(map[string]any)
			value, present := fields[key]
			if items, isList := value.([]any); each && isList {
				next = append(next, items...)
			} else if present && !each {
				next = append(next, value)
			}
		}
		found = next
	}
	return found
}

// parentOf splits status.a[].b into status.a[] and b, and status.a[] into status.a and [].
func parentOf(path string) (parent, step string) {
	if list, ok := strings.CutSuffix(path, "[]"); ok {
		return list, "[]"
	}
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}
