package walk

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"sync"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// build is one run of kustomize on a folder. Kustomizations that ask for the same one share it.
type build struct {
	view *view
	top  *folder

	done    bool
	objects []builtObject
	faults  []fault
	// patches is filled when a position is first asked for.
	patches []scopedLayer
	scoped  bool
}

type builtObject struct {
	node *yaml.Node
	// origin is nil for a generated object.
	origin *file
}

// schemaLock guards kustomize's global OpenAPI schema. Runs that leave it alone share the lock.
var schemaLock sync.RWMutex

// withoutBuiltinSchema spares each walk the parse of the Kubernetes schema, which only tells a patch how to merge
// the lists of built-in kinds. It returns the function that puts the schema back.
func withoutBuiltinSchema() (restore func()) {
	schemaLock.Lock()
	defer schemaLock.Unlock()
	openapi.ResetOpenAPI()
	openapi.SuppressBuiltInSchemaUse()
	jsonpatch.AccumulatedCopySizeLimit = yamldoc.MaxAliasBytes // each copy operation can double an object
	return func() {
		schemaLock.Lock()
		defer schemaLock.Unlock()
		openapi.ResetOpenAPI()
	}
}

// runAll runs the builds that have not run, shard by shard on all processors.
func runAll(ctx context.Context, builds []*build, watch Watcher) error {
	type job struct {
		build   *build
		shard   shard
		objects []builtObject
		err     error
	}
	var (
		jobs    []*job
		started []*build
	)
	shardsOf := map[*build][]shard{}
	for _, b := range builds {
		if b.done {
			continue
		}
		b.done, started, shardsOf[b] = true, append(started, b), b.plan()
		for _, part := range shardsOf[b] {
			jobs = append(jobs, &job{build: b, shard: part})
		}
	}
	err := inParallel(ctx, len(jobs), func(i int) {
		j := jobs[i]
		defer watch(j.build.view.name(j.build.top.dir))()
		j.objects, j.err = j.build.run(j.shard)
	})
	for _, j := range jobs {
		j.build.objects = append(j.build.objects, j.objects...)
		if j.err != nil && j.build.faults == nil {
			j.build.faults = j.build.diagnose(j.err)
		}
	}
	for _, b := range started {
		if len(shardsOf[b]) > 1 && b.faults == nil {
			b.dropRepeats(repeated(shardsOf[b]))
		}
	}
	return err
}

// plan returns the shards to run, or none when the outline already shows that the build fails.
func (b *build) plan() []shard {
	if b.top.bad {
		b.top.each(func(f *folder) { b.faults = append(b.faults, f.faults...) })
	}
	if b.faults != nil {
		return nil
	}
	if b.top.weight > maxBuildWeight {
		b.faults = []fault{{cause: fmt.Sprintf("over the limit of %d objects and folders in a build", maxBuildWeight)}}
		return nil
	}
	shards := b.top.shards()
	for _, part := range shards {
		if part.weight > maxShardWeight {
			b.faults = []fault{{cause: fmt.Sprintf("over the limit of %d objects and folders that must be built together", maxShardWeight)}}
			return nil
		}
	}
	return shards
}

// run takes short cuts, and believes a failure only when Flux's own Build fails too.
func (b *build) run(part shard) ([]builtObject, error) {
	files := buildFS{FileSystem: filesys.MakeFsInMemory(), view: b.view, top: b.top, shard: part}
	dir := filepath.FromSlash(path.Join(mount, b.top.dir))
	if !b.top.ownSchema {
		if resources, err := quickBuild(files, dir); err == nil {
			return b.collect(resources), nil
		}
	}
	files.uncut = true
	schemaLock.Lock()
	defer schemaLock.Unlock()
	defer openapi.SuppressBuiltInSchemaUse()
	resources, err := fluxkustomize.Build(files, dir)
	if err != nil {
		return nil, err
	}
	return b.collect(resources), nil
}

func quickBuild(files filesys.FileSystem, dir string) (resources resmap.ResMap, err error) {
	schemaLock.RLock()
	defer schemaLock.RUnlock()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize panicked: %v", cause)
		}
	}()
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	return krusty.MakeKustomizer(options).Run(files, dir)
}

func (b *build) collect(resources resmap.ResMap) []builtObject {
	objects := make([]builtObject, resources.Size())
	for i, resource := range resources.Resources() {
		objects[i].node = resource.YNode()
		if origin, err := resource.GetOrigin(); err == nil && origin != nil && origin.Path != "" {
			objects[i].origin = b.originFile(filepath.ToSlash(origin.Path))
		}
	}
	return objects
}

// originFile falls back on the base name, since kustomize cleans the path without regard to links.
func (b *build) originFile(relative string) *file {
	if f := b.view.file(path.Join(b.top.dir, relative)); f != nil {
		return f
	}
	var found *file
	for _, f := range b.top.manifests() {
		if path.Base(f.path) == path.Base(relative) {
			if found != nil {
				return nil
			}
			found = f
		}
	}
	return found
}

// dropRepeats keeps one of each object that every shard gives. Any other repeat fails a build that is run whole.
func (b *build) dropRepeats(expected map[*file]bool) {
	type identity struct{ apiVersion, kind, namespace, name string }
	seen := map[identity]*file{}
	kept := b.objects[:0]
	for _, built := range b.objects {
		get := func(keys ...string) string { return yamldoc.String(built.node, keys...) }
		id := identity{get("apiVersion"), get("kind"), get("metadata", "namespace"), get("metadata", "name")}
		first, repeats := seen[id]
		if !repeats {
			seen[id], kept = built.origin, append(kept, built)
		} else if first != built.origin || !expected[first] {
			b.faults = []fault{{cause: fmt.Sprintf("%s is in the build twice", Ref{id.kind, id.namespace, id.name})}}
			return
		}
	}
	b.objects = kept
}
