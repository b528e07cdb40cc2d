package walk

import (
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/hasher"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// A root often gives defaults to every child Kustomization, of which few bear on a check.
// Where such patches are the last step of a build, they wait until a field that they set is read.

// deferredPatches are the last patches of a build.
type deferredPatches struct {
	patches []deferredPatch
	// fields are those of spec that they set.
	fields []string
}

type deferredPatch struct {
	target types.Selector
	body   *resource.Resource
}

// alwaysRead are the fields that the walk reads of every Kustomization, so that nothing is gained by waiting.
var alwaysRead = []string{"path", "sourceRef", "components", "dependsOn", "$patch"}

// deferPatches takes from the end of a kustomization the patches that can wait.
func deferPatches(spec *types.Kustomization) (deferred deferredPatches) {
	later := *spec
	later.Resources, later.Components, later.Patches = nil, nil, nil
	for isBare(later) && len(spec.Patches) > 0 {
		patch, fields := asDeferred(spec.Patches[len(spec.Patches)-1])
		if fields == nil {
			break
		}
		deferred.patches, deferred.fields = slices.Insert(deferred.patches, 0, patch), append(deferred.fields, fields...)
		spec.Patches = spec.Patches[:len(spec.Patches)-1]
	}
	return deferred
}

// isBare reports a kustomization with no field that does anything.
func isBare(spec types.Kustomization) bool {
	spec.TypeMeta, spec.MetaData = types.TypeMeta{}, nil
	return reflect.DeepEqual(spec, types.Kustomization{})
}

// asDeferred accepts a merge patch that changes only the spec of Kustomizations, whatever their names, and holds no expression.
func asDeferred(patch types.Patch) (_ deferredPatch, fields []string) {
	target := patch.Target
	if target == nil || target.Kind != kindKustomization.Kind || target.Name+target.Namespace+patch.Path != "" || patch.Options != nil ||
		marksOf([]byte(patch.Patch)).has(markExpression) {
		return deferredPatch{}, nil
	}
	roots, err := yamldoc.Parse([]byte(patch.Patch))
	if err != nil || len(roots) != 1 || len(yamldoc.Pairs(roots[0])) != 4 || len(yamldoc.Pairs(yamldoc.Get(roots[0], "metadata"))) != 1 || kindOf(roots[0]) != kindKustomization {
		return deferredPatch{}, nil
	}
	for _, pair := range yamldoc.Pairs(yamldoc.Get(roots[0], "spec")) {
		fields = append(fields, pair.Key.Value)
	}
	body, err := resource.NewFactory(&hasher.Hasher{}).FromBytes([]byte(patch.Patch))
	if err != nil || slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(alwaysRead, field) }) {
		return deferredPatch{}, nil
	}
	return deferredPatch{*target, body}, fields
}

// touches reports that the patches may change what is at a path.
func (d deferredPatches) touches(keys []string) bool {
	return d.patches != nil && (len(keys) == 0 || keys[0] == "spec" && (len(keys) == 1 || slices.Contains(d.fields, keys[1])))
}

// apply makes the calls that kustomize's patch step does.
func (d deferredPatches) apply(node *yaml.Node) (_ *yaml.Node, err error) {
	schemaLock.RLock()
	defer schemaLock.RUnlock()
	defer recoverInto(&err)
	patched, alone := &resource.Resource{RNode: *kyaml.NewRNode(kyaml.CopyYNode(node))}, resmap.New()
	if err := alone.Append(patched); err != nil {
		return nil, err
	}
	for _, patch := range d.patches {
		selected, err := alone.Select(patch.target)
		if err == nil && len(selected) > 0 {
			err = alone.ApplySmPatch(resource.MakeIdSet(selected), patch.body)
		}
		if err != nil {
			return nil, err
		}
	}
	return patched.YNode(), nil
}
