package walk

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// kustomize can note the file that each object comes from, but that takes a third of a build's time.
// Few objects need it, and a name nearly always tells. So a shard runs again with the notes only when it does not.

// shardRun is one run of kustomize, with the objects that it gave.
type shardRun struct {
	build *build
	shard shard
	nodes []*yaml.Node
	// unpatched marks those that have not had the build's deferred patches.
	unpatched []bool
	// origins is filled by the second run.
	origins []*file
}

type builtObject struct {
	run   *shardRun
	index int
}

func (b builtObject) node() *yaml.Node { return b.run.nodes[b.index] }

// origin returns the file that the object comes from, or nil for a generated one.
func (b builtObject) origin() *file {
	if b.run.origins == nil {
		if found := b.run.byName(b.node()); found != nil {
			return found
		}
		b.run.noteOrigins()
	}
	return b.run.origins[b.index]
}

// byName returns the file of the only document with an object's kind and name, or nil.
func (r *shardRun) byName(node *yaml.Node) *file {
	kind, name := yamldoc.String(node, "kind"), yamldoc.String(node, "metadata", "name")
	isNamesake := func(other *yaml.Node) bool {
		return other != node && yamldoc.String(other, "metadata", "name") == name && yamldoc.String(other, "kind") == kind
	}
	if r.build.top.renames || slices.ContainsFunc(r.nodes, isNamesake) {
		return nil
	}
	var found *file
	for _, f := range r.build.top.manifestsIn(r.shard) {
		if (f.byName != nil || bytes.Contains(f.text(), []byte(name))) && slices.ContainsFunc(f.named(kind, name), isNamesake) {
			if found != nil && found != f {
				return nil
			}
			found = f
		}
	}
	return found
}

func (r *shardRun) noteOrigins() {
	r.origins = make([]*file, len(r.nodes))
	resources, err := r.run(true)
	if err != nil || resources.Size() != len(r.nodes) {
		return // the objects are then traced by their likeness to the documents
	}
	for i, resource := range resources.Resources() {
		if origin, err := resource.GetOrigin(); err == nil && origin != nil && origin.Path != "" {
			r.origins[i] = r.build.view.file(path.Join(r.build.top.dir, filepath.ToSlash(origin.Path)))
		}
	}
}

// manifestsIn lists the files whose objects a shard holds.
func (f *folder) manifestsIn(part shard) []*file {
	kept, isCut := part.resources[f]
	if !isCut {
		return f.manifests()
	}
	var files []*file
	for _, child := range slices.Concat(kept, f.components) {
		if child.file != nil {
			files = append(files, child.file)
		} else {
			files = append(files, child.folder.manifestsIn(part)...)
		}
	}
	return files
}
