package walk

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

const (
	maxUnitDepth = 32
	maxUnits     = 20_000
)

// cluster is all that one entry point leads to.
type cluster struct {
	*walker
	name string
	// sync is the source that the entry point names as this repository, and syncRoot the folder at which that starts.
	sync     Ref
	syncRoot string
	// alone reports that the repository has no other cluster.
	alone bool

	units []*unit
	// arrived are units whose source and path have not been looked at.
	arrived []*unit
	known   map[unitKey]*unit
	objects map[schema.GroupKind][]*object
	owners  []*object
	sought  map[string]bool
	// definitions remembers the object behind each source, or that there is none.
	definitions map[Ref]*object
	context     *surroundings
}

// unitKey tells a Kustomization that is applied twice from two of one name, which a hub can apply to two clusters.
type unitKey struct {
	ref Ref
	// written is the file of one that was not built, and root the entry point that leads to it.
	written *yamldoc.Source
	root    *unit
	path    string
	remote  *unit
}

// run builds until nothing that can bear on a check is left.
func (c *cluster) run(ctx context.Context) error {
	for {
		if len(c.units) > maxUnits {
			return fmt.Errorf("%s: over the limit of %d Kustomizations in a cluster", c.name, maxUnits)
		}
		for _, u := range c.arrived {
			if u.object != nil && u.dir == "" {
				u.locate()
			}
			u.requested = u.loose != nil || u.dir != "" && u.matters()
		}
		c.arrived = nil
		if err := c.buildRequested(ctx); err != nil {
			return err
		}
		if !c.applyReady() && !c.seekVariables() && !c.applyOne() && !c.seekContext() {
			return nil
		}
	}
}

func (c *cluster) buildRequested(ctx context.Context) error {
	var (
		fresh  []*unit
		builds []*build
	)
	for _, u := range c.units {
		if u.requested && u.build == nil && !u.applied {
			if fresh = append(fresh, u); u.loose == nil {
				u.prepare()
				builds = append(builds, u.build)
			}
		}
	}
	if err := runAll(ctx, builds, c.options.Watch); err != nil {
		return err
	}
	for _, u := range fresh {
		u.collect()
	}
	return nil
}

// waiting lists the units that are built, and whose objects are not yet in the cluster.
func (c *cluster) waiting() []*unit {
	return lists.Keep(c.units, func(u *unit) bool { return u.requested && !u.applied })
}

// missingSources lists the ConfigMaps and Secrets that a unit takes variables from, and that nothing has applied yet.
func (u *unit) missingSources() []variableSource {
	if u.object == nil {
		return nil
	}
	return slices.DeleteFunc(u.variableSources(), func(source variableSource) bool {
		return u.cluster.find(source.kind, source.namespace, source.name) != nil
	})
}

func (c *cluster) applyReady() (progress bool) {
	for _, u := range c.waiting() {
		if len(u.missingSources()) == 0 {
			c.apply(u)
			progress = true
		}
	}
	return progress
}

// seekVariables asks for the builds that may hold a missing ConfigMap or Secret.
func (c *cluster) seekVariables() (progress bool) {
	for _, u := range c.waiting() {
		for _, source := range u.missingSources() {
			progress = c.seek("variables "+source.name, func(f *file) bool { return f.marks.has(markVariables) && c.defines(f, source) }) || progress
		}
	}
	return progress
}

// applyOne breaks a stand-off between units that wait for variables: first one that holds what another wants,
// then the ones that can lead to more, and then all the rest.
func (c *cluster) applyOne() bool {
	waiting := c.waiting()
	wanted := map[variableSource]bool{}
	for _, u := range waiting {
		for _, source := range u.missingSources() {
			wanted[source] = true
		}
	}
	holdsWanted := func(o *object) bool {
		return o.kind.Group == "" && wanted[variableSource{o.kind, o.ref().Namespace, o.name()}]
	}
	for _, holds := range []func(*object) bool{holdsWanted, func(o *object) bool { return o.kind == kindKustomization }} {
		if chosen := lists.Keep(waiting, func(u *unit) bool { return slices.ContainsFunc(u.objects, holds) }); len(chosen) > 0 {
			waiting = chosen
			break
		}
	}
	for _, u := range waiting {
		c.apply(u)
	}
	return len(waiting) > 0
}

// seek asks for each build that has not run and that reads a file which passes a test.
func (c *cluster) seek(what string, holds func(*file) bool) (progress bool) {
	key := fmt.Sprint(what, len(c.units))
	if c.sought[key] {
		return false
	}
	c.sought[key] = true
	verdicts := map[*file]bool{}
	for _, u := range c.units {
		if u.requested || u.dir == "" {
			continue
		}
		u.requested = slices.ContainsFunc(u.files(), func(f *file) bool {
			if _, judged := verdicts[f]; !judged {
				verdicts[f] = holds(f)
			}
			return verdicts[f]
		})
		progress = progress || u.requested
	}
	return progress
}

// apply puts a unit's objects in the cluster.
func (c *cluster) apply(u *unit) {
	u.loadVariables()
	if u.restartAsBuilt() {
		return
	}
	u.applied = true
	for _, o := range u.objects {
		if o.kind != kindKustomization || c.admit(o, u) {
			c.put(o)
		}
	}
}

func (c *cluster) put(o *object) {
	c.objects[o.kind] = append(c.objects[o.kind], o)
	if isOwner(o.kind) && o.mayHaveExpressions() {
		c.owners = append(c.owners, o)
	}
}

// restartAsBuilt lets an entry point that applies itself take the spec that its own build gives it.
func (u *unit) restartAsBuilt() bool {
	if u.parent != nil || u.object == nil || u.rebuilt {
		return false
	}
	i := slices.IndexFunc(u.objects, u.isSelf)
	if i < 0 {
		return false
	}
	self := u.objects[i]
	self.get() // while the unit's variables are those that it was built with
	u.object, u.rebuilt, u.requested = self, true, true
	u.build, u.objects, u.variables, u.gaps, u.faults = nil, nil, nil, nil, nil
	return true
}

func (u *unit) isSelf(o *object) bool {
	ref := u.object.ref()
	return o.kind == kindKustomization && o.is(ref.Namespace, ref.Name)
}

// admit makes a unit of a Kustomization, unless the cluster already has it.
func (c *cluster) admit(o *object, parent *unit) bool {
	if parent.parent == nil && parent.rebuilt && parent.isSelf(o) {
		parent.object = o
		return true
	}
	key := unitKey{ref: o.ref(), written: o.written, path: o.text("spec", "path")}
	for above := parent; above != nil; above = above.parent {
		if key.root = above; above.object == nil {
			continue
		}
		if key.remote == nil && above.object.get("spec", "kubeConfig") != nil {
			key.remote = above
		}
		if key.remote == nil && above.object.ref() == key.ref && above.object.text("spec", "path") == key.path {
			return false // a cycle
		}
	}
	if c.known[key] != nil {
		return false
	}
	u := &unit{cluster: c, object: o, parent: parent, depth: parent.depth + 1, inherited: parent.unsure()}
	c.known[key], c.units = u, append(c.units, u)
	if u.depth > maxUnitDepth {
		u.bears, u.faults = []string{u.pathAt().File}, []fault{{at: u.pathAt(), cause: fmt.Sprintf("past the limit of %d nested Flux Kustomizations", maxUnitDepth)}}
	} else {
		c.arrived = append(c.arrived, u)
	}
	return true
}

func (c *cluster) find(kind schema.GroupKind, namespace, name string) *object {
	for _, o := range c.objects[kind] {
		if o.is(namespace, name) {
			return o
		}
	}
	return nil
}

// defines reports that a file has the ConfigMap or Secret, or a generator of that name.
func (c *cluster) defines(f *file, source variableSource) bool {
	if isKustomizationFile(f.path) {
		return bytes.Contains(f.text(), []byte(source.name))
	}
	return f.repo != c.repo || slices.ContainsFunc(c.written(markVariables, source.kind, source.name), func(o *object) bool { return o.origin() == f })
}
