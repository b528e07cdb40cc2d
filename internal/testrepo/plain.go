package testrepo

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// Write puts the files under a folder.
func (f Files) Write(dir string) error { return os.CopyFS(dir, f.FS()) }

// Plain is what a walk finds that builds every Kustomization with Flux's libraries and takes no short cut.
// Like them, it fetches remote bases.
type Plain struct {
	// Objects are all that the cluster has, and Applied those of each Kustomization by its name.
	Objects []unstructured.Unstructured
	Applied map[string][]unstructured.Unstructured
	// Dirs has one folder for each build, and Failures one error for each that failed.
	Dirs     []string
	Failures []error
}

// WalkPlainly walks a repository on disk from a cluster's folder. It takes every source to be the repository.
func WalkPlainly(ctx context.Context, root, cluster string) *Plain {
	p := &Plain{Applied: map[string][]unstructured.Unstructured{}}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	queue := []unstructured.Unstructured{{Object: map[string]any{"spec": map[string]any{"path": cluster}}}}
	seen := map[[2]string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		owner := queue[0]
		path, _, _ := unstructured.NestedString(owner.Object, "spec", "path")
		dir := filepath.Join(root, path)
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		objects, err := p.build(ctx, root, dir, owner)
		if p.Dirs = append(p.Dirs, dir); err != nil {
			p.Failures = append(p.Failures, err)
		}
		p.Objects, p.Applied[owner.GetName()] = append(p.Objects, objects...), objects
		for _, object := range objects {
			key := [2]string{object.GetNamespace(), object.GetName()}
			if object.GroupVersionKind().Group == "kustomize.toolkit.fluxcd.io" && !seen[key] {
				seen[key], queue = true, append(queue, object)
			}
		}
	}
	return p
}

func (p *Plain) build(ctx context.Context, root, dir string, owner unstructured.Unstructured) ([]unstructured.Unstructured, error) {
	manifest, name, _, err := fluxkustomize.NewGenerator(root, owner).GenerateManifest(dir)
	if err != nil {
		return nil, err
	}
	resources, err := fluxkustomize.Build(withFile{filesys.MakeFsOnDisk(), name, manifest}, dir)
	if err != nil {
		return nil, err
	}
	owner = p.withVariables(owner)
	var objects []unstructured.Unstructured
	for _, resource := range resources.Resources() {
		if _, found, _ := unstructured.NestedMap(owner.Object, "spec", "postBuild"); found {
			if _, err := fluxkustomize.SubstituteVariables(ctx, nil, owner, resource, fluxkustomize.SubstituteWithDryRun(true)); err != nil {
				return nil, err
			}
		}
		var object unstructured.Unstructured
		text, err := resource.MarshalJSON()
		if err == nil {
			err = object.UnmarshalJSON(text)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// withFile is the disk with the generated kustomization on it, so that the repository is not written to.
type withFile struct {
	filesys.FileSystem
	name    string
	content []byte
}

func (w withFile) ReadFile(name string) ([]byte, error) {
	if name == w.name {
		return w.content, nil
	}
	return w.FileSystem.ReadFile(name)
}

// withVariables moves the data of the ConfigMaps that a Kustomization names into its own variables.
func (p *Plain) withVariables(owner unstructured.Unstructured) unstructured.Unstructured {
	sources, _, _ := unstructured.NestedSlice(owner.Object, "spec", "postBuild", "substituteFrom")
	if len(sources) == 0 {
		return owner
	}
	variables := map[string]string{}
	for _, source := range sources {
		fields, _ := source.(map[string]any)
		if i := slices.IndexFunc(p.Objects, func(o unstructured.Unstructured) bool {
			return o.GetKind() == "ConfigMap" && o.GetName() == fields["name"]
		}); i >= 0 {
			data, _, _ := unstructured.NestedStringMap(p.Objects[i].Object, "data")
			maps.Copy(variables, data)
		}
	}
	inline, _, _ := unstructured.NestedStringMap(owner.Object, "spec", "postBuild", "substitute")
	maps.Copy(variables, inline)
	changed := owner.DeepCopy()
	_ = unstructured.SetNestedStringMap(changed.Object, variables, "spec", "postBuild", "substitute") // postBuild is a mapping, as it has sources
	return *changed
}
