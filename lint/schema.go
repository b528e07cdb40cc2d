package lint

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/shapes"
)

// kindSchema joins what the catalogue and the repository's CRDs say of a kind. What either allows is allowed.
type kindSchema struct {
	kind  *shapes.Kind
	types map[string]shapes.FieldType
	enums map[string][]string
	// closed holds the top-level keys whose fields are all known. In those that are only nearlyClosed, a newer version may have more.
	closed, nearlyClosed map[string]bool
}

// objectMeta is the same for every kind.
var objectMeta = map[string]shapes.FieldType{
	"name": shapes.String, "generateName": shapes.String, "namespace": shapes.String, "selfLink": shapes.String, "uid": shapes.String,
	"resourceVersion": shapes.String, "generation": shapes.Integer, "creationTimestamp": shapes.String, "deletionTimestamp": shapes.String,
	"deletionGracePeriodSeconds": shapes.Integer, "labels": shapes.Map, "annotations": shapes.Map, "ownerReferences": shapes.List,
	"finalizers": shapes.List, "managedFields": shapes.List,
}

func (r *run) schemaOf(groupKind schema.GroupKind, kind *shapes.Kind) *kindSchema {
	key := schemaKey{groupKind, kind}
	if known := r.schemas[key]; known != nil {
		return known
	}
	s := &kindSchema{
		kind: kind, types: map[string]shapes.FieldType{"metadata": shapes.Object}, enums: map[string][]string{},
		closed: map[string]bool{"metadata": true}, nearlyClosed: map[string]bool{},
	}
	r.schemas[key] = s
	for name, fieldType := range objectMeta {
		s.types["metadata."+name] = fieldType
	}
	if kind != nil {
		maps.Copy(s.types, kind.Fields.Types)
		s.closed["status"], s.nearlyClosed["status"] = kind.Fields.Complete && !kind.Newer && !kind.Older, kind.Fields.Complete
	}
	open := map[string]bool{}
	for _, version := range r.walked.Schemas[groupKind] {
		properties, _ := version["properties"].(map[string]any)
		for name, property := range properties {
			if name != "metadata" {
				s.closed[name] = true
				s.add(name, property, open)
			}
		}
	}
	maps.DeleteFunc(s.enums, func(path string, _ []string) bool { return open[path] })
	return s
}

// add takes in an OpenAPI schema. open gathers the paths that some version leaves without an enum.
func (s *kindSchema) add(path string, node any, open map[string]bool) {
	described, _ := node.(map[string]any)
	name, _ := described["type"].(string)
	properties, _ := described["properties"].(map[string]any)
	fieldType := shapes.FieldType(name)
	switch {
	case name == "array":
		fieldType = shapes.List
		s.add(path+"[]", described["items"], open)
	case name == "" || described["x-kubernetes-int-or-string"] == true:
		fieldType = shapes.Any
	case name == "object" && (properties == nil || described["additionalProperties"] != nil ||
		described["x-kubernetes-preserve-unknown-fields"] == true || described["x-kubernetes-embedded-resource"] == true):
		fieldType = shapes.Map
	}
	if earlier, known := s.types[path]; known && earlier != fieldType {
		fieldType = shapes.Any
	}
	s.types[path] = fieldType
	for name, property := range properties {
		s.add(path+"."+name, property, open)
	}
	enum, _ := described["enum"].([]any)
	open[path] = open[path] || len(enum) == 0
	for _, value := range enum {
		if text, isString := value.(string); isString && !slices.Contains(s.enums[path], text) {
			s.enums[path] = append(s.enums[path], text)
		}
	}
}

// missing says why a step below a path can never be taken, or returns "" when it can or nobody knows.
func (s *kindSchema) missing(parent, name string) (why shapes.FieldType) {
	root := parent[:strings.IndexAny(parent+".", ".[")]
	switch parentType := s.types[parent]; {
	case parentType == "" || parentType == shapes.Any || parentType == shapes.Map:
		return ""
	case name == "[]":
		if parentType == shapes.List || parentType == shapes.Object {
			return ""
		}
		return parentType
	case parentType != shapes.Object:
		return parentType
	case s.types[parent+"."+name] == "" && (s.closed[root] || s.nearlyClosed[root] && nearest.To(name, s.below(parent)).Typo):
		return shapes.Object
	}
	return ""
}

// lacks reports a path that the kind is known not to have.
func (s *kindSchema) lacks(path string) bool {
	for end := len(path); ; {
		dot := strings.LastIndexByte(path[:end], '.')
		if dot < 0 {
			return false
		}
		if s.missing(path[:dot], strings.TrimRight(path[dot+1:end], "[]")) != "" {
			return true
		}
		end = dot
	}
}

func (s *kindSchema) below(path string) []string { return shapes.Fields{Types: s.types}.Below(path) }

// values returns the strings that can stand at a path. A CRD's enum is complete, since the API server holds the operator to it.
func (s *kindSchema) values(path string) shapes.Values {
	var values shapes.Values
	if s.kind != nil {
		values = s.kind.Values[path]
		values.Complete = values.Complete && !s.kind.Newer && !s.kind.Older
	}
	if enum := s.enums[path]; len(enum) > 0 && !values.Complete {
		values.Complete, values.Written = true, slices.Clone(values.Written)
		for _, text := range enum {
			if !values.Has(text) {
				values.Written = append(values.Written, shapes.Value{Text: text})
			}
		}
	}
	return values
}
