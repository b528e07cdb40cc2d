package render

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/render/globalschema"
	"github.com/fluxhealth/flux-health/internal/tree"
)

// buildWithKustomize builds a folder with kustomize itself.
func (r *Renderer) buildWithKustomize(top *Outline) ([]*manifest.Object, error) {
	files := newBuildFS(top)
	// The annotation that names an object's file would let such a patch add to annotations that Flux's object lacks.
	files.withOrigins = true
	top.each(func(folder *Outline) { files.withOrigins = files.withOrigins && len(folder.spec.PatchesJson6902) == 0 }) //nolint:staticcheck // still in use
	built, err := r.kustomize(files)
	if err != nil && slices.ContainsFunc(top.Manifests(), (*tree.File).IsSlimmed) {
		files.wholeFiles = true // a patch may reach into a schema
		built, err = r.kustomize(files)
	}
	if err != nil {
		return nil, err
	}
	written := writtenIndex{top: top}
	objects := make([]*manifest.Object, built.Size())
	for i, one := range built.Resources() {
		if objects[i], err = written.object(one); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (r *Renderer) kustomize(files buildFS) (built resmap.ResMap, err error) {
	name := files.top.artifact.Name(files.top.dir)
	if !files.top.ownSchema {
		return r.runKustomize(files, files.start(), name)
	}
	globalschema.Replace(func() {
		defer r.watch(name)()
		built, err = fluxkustomize.Build(files, files.start())
	})
	return built, err
}

// runKustomize is Flux's Build, less its lock and its 50 ms for parsing the schema again.
func (r *Renderer) runKustomize(files filesys.FileSystem, dir, name string) (built resmap.ResMap, err error) {
	defer recoverInto(&err)
	globalschema.Use(func() {
		defer r.watch(name)()
		options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
		built, err = krusty.MakeKustomizer(options).Run(files, dir)
	})
	return built, err
}

// nodeOf returns an object as Flux applies it: by way of JSON, which fails on some YAML and changes some values.
func nodeOf(built *resource.Resource) (*yaml.Node, error) {
	text, err := built.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	err = json.Unmarshal(text, &fields)
	return manifest.NodeOf(fields), err
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("kustomize panicked: %v", cause)
	}
}

// writtenIndex finds the documents that kustomize's objects come from.
type writtenIndex struct {
	top *Outline
	// byName holds the documents of the build by kind and name. It is filled on first use.
	byName map[manifest.Ref][]*manifest.Object
}

func (w *writtenIndex) object(built *resource.Resource) (*manifest.Object, error) {
	noted, _ := built.GetOrigin() // a patch may have made nonsense of it
	if err := built.SetOrigin(nil); err != nil {
		return nil, err
	}
	node, err := nodeOf(built)
	if err != nil {
		return nil, err
	}
	object := manifest.New(node, nil)
	if noted != nil && noted.Path == "" {
		return object, nil // a generator made it
	}
	candidates := w.named(object)
	if noted != nil {
		if f := w.top.artifact.File(path.Join(w.top.dir, filepath.ToSlash(noted.Path))); f != nil {
			candidates = slices.DeleteFunc(slices.Clone(candidates), func(o *manifest.Object) bool { return o.File() != f.Name() })
			if len(candidates) == 0 {
				candidates = f.Objects()
			}
			object = manifest.New(object.Node(), &manifest.Origin{File: f.Name()})
		}
	}
	if written := manifest.Closest(object, candidates); written != nil {
		return written.WithNode(object.Node()), nil
	}
	return object, nil
}

// named lists the documents with an object's kind and name or, as a build can rename them, all of its kind.
func (w *writtenIndex) named(object *manifest.Object) []*manifest.Object {
	if w.byName == nil {
		w.byName = map[manifest.Ref][]*manifest.Object{}
		for _, f := range w.top.Manifests() {
			for _, written := range f.Objects() {
				for _, key := range []manifest.Ref{{Kind: written.Kind().Kind}, {Kind: written.Kind().Kind, Name: written.Name()}} {
					w.byName[key] = append(w.byName[key], written)
				}
			}
		}
	}
	if exact := w.byName[manifest.Ref{Kind: object.Kind().Kind, Name: object.Name()}]; exact != nil {
		return exact
	}
	return w.byName[manifest.Ref{Kind: object.Kind().Kind}]
}
