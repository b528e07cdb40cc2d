// Package resourceset renders a ResourceSet of Flux Operator into the objects that it applies.
//
// It works from the manifests alone. It reads no network, environment or clock, and it limits its work by counting it.
package resourceset

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The API group, and the kinds of Render's two arguments.
const (
	Group        = "fluxcd.controlplane.io"
	Kind         = "ResourceSet"
	ProviderKind = "ResourceSetInputProvider"
)

const reconcileAnnotation = Group + "/reconcile"

// Result is what a ResourceSet renders to.
type Result struct {
	// Objects are in the order of their steps. They are all that could be rendered, even where a problem
	// would make the operator apply none.
	Objects  []Object
	Problems []Problem
}

// Complete reports whether Objects is exactly what the operator applies.
func (r Result) Complete() bool { return len(r.Problems) == 0 }

// Object is one rendered object.
type Object struct {
	// Value has whole numbers as int64, as the API server's client decodes them.
	Value  map[string]any
	Origin Origin
}

// Origin is a place in the ResourceSet, and the input set that it was rendered with.
type Origin struct {
	// Path leads from the root of the ResourceSet, with list indexes in decimal: spec, resources, 2 for an item,
	// or spec, steps, 0, resourcesTemplate for a scalar. Many origins share one, so do not change it.
	Path []string
	// Step is the name of the step, or "" in a ResourceSet with no steps.
	Step string
	// Inputs has one item under Flatten, one for each provider under Permute, and none where there are no inputs.
	Inputs []Input
}

// Input names one input set.
type Input struct {
	// Provider is the name of a ResourceSetInputProvider, or "" for the ResourceSet's own spec.inputs.
	Provider string
	// Index is the place among that provider's sets, from 0.
	Index int
}

// Render renders a ResourceSet. Providers are the ResourceSetInputProviders of its cluster, in any order and from any
// namespace. Give both as they are applied, with their namespaces set and their variables substituted. It changes
// neither, and is safe for concurrent use.
func Render(resourceSet map[string]any, providers []map[string]any) Result {
	set, err := decode[setSpec](resourceSet)
	if err != nil {
		return Result{Problems: []Problem{invalid(err, "spec")}}
	}
	templates, problems := set.Spec.templates()
	if problems != nil {
		return Result{Problems: problems}
	}
	inputs, problems := inputSets(set, providers)
	r := &renderer{Result: Result{Problems: problems}, engine: newEngine(), common: set.Spec.CommonMetadata, seen: map[identity]bool{}}
	for _, template := range templates {
		if !r.engine.budget.exceeded() {
			r.render(template, inputs)
		}
	}
	return r.Result
}

type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

// renderer gathers the result of one call of Render.
type renderer struct {
	Result
	engine *engine
	common commonMetadata
	seen   map[identity]bool
}

// render adds what one template gives for each input set. Each kind of problem is reported for the first set that has it.
func (r *renderer) render(source templateSource, inputs []inputSet) {
	reported := map[ProblemKind]bool{}
	report := func(origin Origin, err error) {
		if kind := kindOf(err); !reported[kind] {
			reported[kind] = true
			r.Problems = append(r.Problems, Problem{Kind: kind, Origin: origin, Err: err})
		}
	}
	template, err := r.engine.parse(source)
	if err != nil {
		report(source.origin, err)
		return
	}
	for _, input := range inputs {
		origin := source.origin
		origin.Inputs = input.from
		objects, err := r.engine.objects(template, input)
		for _, object := range objects {
			r.add(object, origin)
		}
		if err != nil {
			report(origin, err)
		}
		if r.engine.budget.exceeded() {
			return
		}
	}
}

// add keeps the first object of each identity that is not disabled.
func (r *renderer) add(object *unstructured.Unstructured, origin Origin) {
	id := identity{object.GroupVersionKind().GroupKind(), object.GetNamespace(), object.GetName()}
	disabled, _, _ := unstructured.NestedString(object.Object, "metadata", "annotations", reconcileAnnotation)
	if disabled == "disabled" || r.seen[id] {
		return
	}
	r.seen[id] = true
	overlay(object, "labels", r.common.Labels)
	overlay(object, "annotations", r.common.Annotations)
	r.Objects = append(r.Objects, Object{Value: object.Object, Origin: origin})
}

// overlay sets some labels or annotations, over any of the same keys.
func overlay(object *unstructured.Unstructured, field string, common map[string]string) {
	metadata, ok := object.Object["metadata"].(map[string]any)
	if !ok || len(common) == 0 {
		return
	}
	own, _ := metadata[field].(map[string]any)
	merged := map[string]any{}
	maps.Copy(merged, own)
	for key, value := range common {
		merged[key] = value
	}
	metadata[field] = merged
}
