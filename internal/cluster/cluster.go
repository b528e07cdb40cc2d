// Package cluster works out what each cluster of a repository would hold: its owners, and what each
// applies, waits on and depends on. A Cluster does not change once it is handed out. The package knows nothing of CEL.
package cluster

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Position is a place in a file, by its path from the repository's root.
type Position = yamldoc.Position

// Standing says whether the repository deploys what a Cluster holds.
type Standing int

// The standings. Owners that no entry point leads to are gathered in a Cluster with one of the last two.
const (
	Deployed Standing = iota
	// Unreached owners may be applied in a way that the walk could not follow.
	Unreached
	// Excluded owners are in no cluster: the entry points are declared, and every path from them was followed.
	Excluded
)

// Cluster is all that one entry point leads to.
type Cluster struct {
	// Name is the folder of its entry point. It is "" for rendered manifests, and where Standing is not Deployed.
	Name     string
	Standing Standing
	// Rendered reports manifests that were given as final, and so may never pass through kustomize.
	Rendered bool
	// Owners are in the order of their text.
	Owners []*Owner
	// Gaps say why it may hold objects that the walk did not see. With none, it is known in full.
	Gaps     []string
	Flux     Flux
	Installs []Install

	objects map[schema.GroupKind][]Object
	owners  map[identity]*Owner
	alerts  []alert
	files   *sources
}

// Object is an object in a cluster.
type Object struct {
	*manifest.Object
	// AppliedBy is nil for what an entry point holds without a Kustomization.
	AppliedBy *Owner
	Site      Site

	// by is the task that gave it, or nil.
	by *task
}

// Site tells a cluster's own API server, which is "", from those that it manages through a kubeConfig.
type Site string

type identity struct {
	site Site
	manifest.Ref
}

// KnownInFull reports that an object which is not among Objects is not applied by Flux.
func (c *Cluster) KnownInFull() bool { return len(c.Gaps) == 0 }

// Objects lists the objects of a kind, at every site.
func (c *Cluster) Objects(kind schema.GroupKind) []Object { return c.objects[kind] }

// Kinds lists the kinds of which it has an object, by group and then by kind.
func (c *Cluster) Kinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(c.objects), func(a, b schema.GroupKind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
}

// Find returns the object that a reference may mean. A namespace that is not known matches any.
func (c *Cluster) Find(site Site, kind schema.GroupKind, namespace, name string) (Object, bool) {
	var found Object
	for _, object := range c.objects[kind] {
		if object.Site != site || !isNamed(object.Object, namespace, name) {
			continue
		}
		if object.Namespace() == namespace {
			return object, true
		}
		found = object
	}
	return found, found.Object != nil
}

// Owner returns the Kustomization, HelmRelease or ResourceSet that a reference means, or nil.
func (c *Cluster) Owner(site Site, ref manifest.Ref) *Owner {
	if found := c.owners[identity{site, ref}]; found != nil {
		return found
	}
	for _, owner := range c.Owners {
		if owner.Site == site && owner.Kind == ref.Kind && owner.Name == ref.Name && (owner.Namespace == "" || ref.Namespace == "") {
			return owner // a namespace that is not known matches any
		}
	}
	return nil
}

// Definitions returns a kind's CustomResourceDefinitions from anywhere in the repository.
func (c *Cluster) Definitions(kind schema.GroupKind) []map[string]any {
	return c.files.own.Definitions(kind)
}

// Written lists the objects of a kind and name as they are written anywhere in the repository, in this cluster or not.
func (c *Cluster) Written(kind schema.GroupKind, name string) []*manifest.Object {
	return c.files.own.Written(kind, name)
}

func isNamed(object *manifest.Object, namespace, name string) bool {
	own := object.Namespace()
	return object.Name() == name && (own == namespace || own == "" || namespace == "")
}
