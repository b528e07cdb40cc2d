package shapes

import (
	"maps"
	"slices"
	"strings"
)

// FieldType is the type of a field in a kind's schema.
type FieldType string

// The field types. Nothing is known of what lies below a Map or an Any.
const (
	String  FieldType = "string"
	Integer FieldType = "integer"
	Number  FieldType = "number"
	Boolean FieldType = "boolean"
	Object  FieldType = "object"
	List    FieldType = "list"
	Map     FieldType = "map"
	Any     FieldType = "any"
)

var fieldTypes = []FieldType{String, Integer, Number, Boolean, Object, List, Map, Any}

// Fields is a kind's schema, by paths such as status.conditions[].type.
type Fields struct {
	// Types holds the top-level keys that it describes, and the paths below them.
	Types map[string]FieldType
	// Complete reports that an Object has no fields but those in Types.
	Complete bool
	// NeverWritten lists the paths that the schema has and the operator leaves out.
	NeverWritten []string
	// Enums holds the strings that a CRD allows at a path. A shape file has Values in their place.
	Enums map[string][]string
}

// Lacks reports a path that the schema rules out. Nothing is ruled out below a top-level key that it does not describe.
func (f Fields) Lacks(path string) bool {
	parent, step := parentOf(path)
	if f.Types[path] != "" || parent == "" {
		return false
	}
	switch f.Types[parent] {
	case "":
		return f.Lacks(parent)
	case Any, Map:
		return false
	case Object: // a macro over an object goes through its keys
		return f.Complete && step != "[]"
	case List:
		return step != "[]"
	default:
		return true
	}
}

// Holds reports whether a value of an unstructured object can be of the type. An unknown type holds any.
func (t FieldType) Holds(value any) bool {
	if t == "" || t == Any {
		return true
	}
	switch value.(type) {
	case string:
		return t == String
	case bool:
		return t == Boolean
	case int64:
		return t == Integer || t == Number
	case float64:
		return t == Number
	case []any:
		return t == List
	case map[string]any:
		return t == Object || t == Map
	}
	return false
}

// IsScalar reports a string, a boolean or a number.
func (t FieldType) IsScalar() bool { return t == String || t == Boolean || t == Integer || t == Number }

// Below lists the names of the fields directly below a path, sorted.
func (f Fields) Below(path string) []string {
	var names []string
	for candidate := range f.Types {
		if parent, name := parentOf(candidate); parent == path && name != "[]" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// withParents adds the objects and lists that the listed paths imply.
func withParents(listed map[string]FieldType) map[string]FieldType {
	types := maps.Clone(listed)
	for path := range listed {
		for parent, step := parentOf(path); parent != ""; parent, step = parentOf(parent) {
			if _, known := types[parent]; known {
				continue
			}
			if types[parent] = Object; step == "[]" {
				types[parent] = List
			}
		}
	}
	return types
}

// misfit returns the first path in value that the schema lacks or gives another type, or "".
func (f Fields) misfit(path string, value any) string {
	want, known := f.Types[path]
	switch {
	case !known && f.Complete && !strings.HasSuffix(path, "[]"), slices.Contains(f.NeverWritten, path):
		return path
	case !known, value == nil, want == Any:
		return ""
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if bad := f.misfit(path+"[]", item); bad != "" {
				return bad
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if bad := f.misfit(path+"."+key, value[key]); bad != "" && want == Object {
				return bad
			}
		}
	}
	if want.Holds(value) {
		return ""
	}
	return path
}

// Values lists the strings that the operator writes at one path.
type Values struct {
	// Complete reports that it writes no others.
	Complete bool
	// Written holds those of the versions in question, and Elsewhere those of other versions.
	Written, Elsewhere []Value
}

// Value is a string and the versions that write it.
type Value struct {
	Text     string
	Versions Span
}

// Has reports whether the versions in question write text.
func (v Values) Has(text string) bool {
	return slices.ContainsFunc(v.Written, func(value Value) bool { return value.Text == text })
}
