package shapes

import (
	"fmt"
	"maps"
	"slices"
)

// admit holds a shape to the lists in its own file. Lists from another file give way to it instead:
// a user who has seen a field or a value knows better than the built-in catalogue.
func (f *kindFile) admit(kind *Kind, shape *Shape) error {
	if groupKindOf(shape.Object) != kind.GroupKind() {
		return fmt.Errorf("its object is not of the kind %s", kind.GroupKind())
	}
	if !shape.When.Holds(shape.Object) {
		return fmt.Errorf("its own spec does not meet its when (%s)", shape.When)
	}
	for _, status := range shape.ValuesAt("status.conditions[].status") {
		if _, isString := status.(string); !isString {
			return fmt.Errorf(`a condition's status is a string: write "True" or "False" in quotes`)
		}
	}
	if status, present := shape.Object["status"]; present {
		if path := kind.Fields.misfit("status", status); path != "" && f.Fields != nil {
			return fmt.Errorf("%s is not under fields, has another type there, or is never written", path)
		} else if path != "" {
			kind.Fields.Complete, kind.Fields.NeverWritten = false, nil
		}
	}
	for _, path := range slices.Sorted(maps.Keys(kind.Values)) {
		for _, found := range shape.ValuesAt(path) {
			text, _ := found.(string)
			values := kind.Values[path]
			if _, own := f.Values[path]; own && !values.covers(text, shape.Versions, kind.Operator.Versions) {
				return fmt.Errorf("%q is not under values for %s in every version of the shape", text, path)
			} else if !own {
				values.Written = append(slices.Clip(values.Written), Value{Text: text, Versions: shape.Versions})
				kind.Values[path] = values
			}
		}
	}
	return nil
}

// covers reports whether text is written in each of the versions that lie in span.
func (v Values) covers(text string, span Span, versions []string) bool {
	return v.Has(text) && !slices.ContainsFunc(versions, func(name string) bool {
		version := versionOf(name)
		return span.contains(version) && !slices.ContainsFunc(v.Written, func(value Value) bool {
			return value.Text == text && value.Versions.contains(version)
		})
	})
}
