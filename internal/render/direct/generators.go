package direct

import (
	"errors"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/ifc"
	"sigs.k8s.io/kustomize/api/kv"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// loader gives kustomize's generators their files. They call nothing but Load.
type loader struct {
	ifc.Loader
	folder *Folder
}

func (l loader) Load(path string) ([]byte, error) {
	file, err := l.folder.Open(path)
	if err != nil {
		return nil, err
	}
	return file.Whole()
}

// generate adds the ConfigMaps and Secrets of a kustomization, which kustomize's own functions make.
func generate(f *Folder, objects []*object) ([]*object, error) {
	if len(f.Spec.ConfigMapGenerator)+len(f.Spec.SecretGenerator) == 0 {
		return objects, nil
	}
	tools := provider.NewDepProvider()
	factory, pairs := tools.GetResourceFactory(), kv.NewLoader(loader{folder: f}, tools.GetFieldValidator())
	var made []*resource.Resource
	for _, args := range f.Spec.ConfigMapGenerator {
		args.Options = withGlobal(args.Options, f.Spec.GeneratorOptions)
		one, err := factory.MakeConfigMap(pairs, &args)
		if made = append(made, one); err != nil {
			return nil, err
		}
	}
	for _, args := range f.Spec.SecretGenerator {
		args.Options = withGlobal(args.Options, f.Spec.GeneratorOptions)
		one, err := factory.MakeSecret(pairs, &args)
		if made = append(made, one); err != nil {
			return nil, err
		}
	}
	objects = slices.Clone(objects)
	for _, one := range made {
		var err error
		if objects, err = absorb(objects, one); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// withGlobal copies the options first, as kustomize merges them in place.
func withGlobal(own, global *types.GeneratorOptions) *types.GeneratorOptions {
	if own != nil {
		copied := *own
		copied.Labels, copied.Annotations = maps.Clone(own.Labels), maps.Clone(own.Annotations)
		own = &copied
	}
	return types.MergeGlobalOptionsIntoLocal(own, global)
}

// absorb adds a generated object, or lets it merge with or replace the one of its name.
func absorb(objects []*object, made *resource.Resource) ([]*object, error) {
	behavior, needsHash := made.Behavior(), made.NeedHashSuffix()
	made.RemoveBuildAnnotations()
	i, err := onlyMatch(objects, identify(gvkOf(made.YNode()), made.YNode()))
	if err != nil || (i >= 0) != (behavior == types.BehaviorMerge || behavior == types.BehaviorReplace) {
		return nil, errors.New("a generator whose behavior does not fit")
	}
	if i < 0 {
		node, err := adopt(nil, made.YNode())
		if err != nil {
			return nil, err
		}
		o, err := newObject(node, nil)
		o.needsHash = needsHash
		return append(objects, o), err
	}
	merged, old := *objects[i], &resource.Resource{RNode: *kyaml.NewRNode(kyaml.CopyYNode(objects[i].node))}
	if err := made.CopyMergeMetaDataFieldsFrom(old); err != nil {
		return nil, err
	}
	if behavior == types.BehaviorMerge {
		made.MergeDataMapFrom(old)
		made.MergeBinaryDataMapFrom(old)
	} else {
		merged.written = nil
	}
	node, err := adopt(nil, made.YNode())
	if err != nil {
		return nil, err
	}
	merged.needsHash = merged.needsHash && needsHash
	objects[i], err = merged.with(node)
	return objects, err
}
