package walk

import (
	"context"
	"fmt"
	"path"
	"path/filepath"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// build is one run of kustomize on a folder. Kustomizations that ask for the same one share it.
type build struct {
	view     *view
	top      *folder
	deferred deferredPatches

	done    bool
	objects []builtObject
	faults  []fault
	// patches is filled when a position is first asked for.
	patches []scopedLayer
	scoped  bool
}

// runAll runs the builds that have not run, shard by shard on all processors.
func runAll(ctx context.Context, builds []*build, watch Watcher) error {
	var (
		runs    []*shardRun
		started []*build
	)
	shardsOf := map[*build][]shard{}
	for _, b := range builds {
		if b.done {
			continue
		}
		b.done, started, shardsOf[b] = true, append(started, b), b.plan()
		for _, part := range shardsOf[b] {
			runs = append(runs, &shardRun{build: b, shard: part})
		}
	}
	failures := make([]error, len(runs))
	err := inParallel(ctx, len(runs), func(i int) {
		defer watch(runs[i].build.view.name(runs[i].build.top.dir))()
		failures[i] = runs[i].fill()
	})
	for i, r := range runs {
		for n := range r.nodes {
			r.build.objects = append(r.build.objects, builtObject{r, n})
		}
		if failures[i] != nil && r.build.faults == nil {
			r.build.faults = r.build.diagnose(failures[i])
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

// fill runs the shard. An object with an expression is sure to be read, so it gets its deferred patches now, in parallel.
func (r *shardRun) fill() error {
	resources, err := r.run(false)
	if err != nil {
		return err
	}
	for _, resource := range resources.Resources() {
		node := resource.YNode()
		unpatched := r.build.deferred.patches != nil && resource.GetKind() == kindKustomization.Kind
		if unpatched && yamldoc.Any(node, holdsExpression) {
			if node, err = r.build.deferred.apply(node); err != nil {
				return err
			}
			unpatched = false
		}
		r.nodes, r.unpatched = append(r.nodes, node), append(r.unpatched, unpatched)
	}
	return nil
}

// run takes short cuts, and believes a failure only when Flux's own Build fails too.
func (r *shardRun) run(withOrigins bool) (resmap.ResMap, error) {
	files, dir := r.files(withOrigins)
	if !r.build.top.ownSchema {
		if resources, err := quickBuild(files, dir); err == nil {
			return resources, nil
		}
	}
	files.uncut = true
	schemaLock.Lock()
	defer schemaLock.Unlock()
	defer useSmallSchema()
	return fluxkustomize.Build(files, dir)
}

// files returns what kustomize sees in this run, and the folder that it starts at.
func (r *shardRun) files(withOrigins bool) (buildFS, string) {
	files := buildFS{FileSystem: filesys.MakeFsInMemory(), view: r.build.view, top: r.build.top, shard: r.shard, withOrigins: withOrigins}
	return files, filepath.FromSlash(path.Join(mount, r.build.top.dir))
}

func quickBuild(files filesys.FileSystem, dir string) (resources resmap.ResMap, err error) {
	schemaLock.RLock()
	defer schemaLock.RUnlock()
	defer recoverInto(&err)
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	return krusty.MakeKustomizer(options).Run(files, dir)
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("kustomize panicked: %v", cause)
	}
}

// dropRepeats keeps one of each object that every shard gives. Any other repeat fails a build that is run whole.
func (b *build) dropRepeats(expected map[*file]bool) {
	type identity struct{ apiVersion, kind, namespace, name string }
	seen := map[identity]builtObject{}
	kept := b.objects[:0]
	for _, built := range b.objects {
		get := func(keys ...string) string { return yamldoc.String(built.node(), keys...) }
		id := identity{get("apiVersion"), get("kind"), get("metadata", "namespace"), get("metadata", "name")}
		first, repeats := seen[id]
		if !repeats {
			seen[id], kept = built, append(kept, built)
		} else if first.origin() != built.origin() || !expected[first.origin()] {
			b.faults = []fault{{cause: fmt.Sprintf("%s is in the build twice", Ref{id.kind, id.namespace, id.name})}}
			return
		}
	}
	b.objects = kept
}
