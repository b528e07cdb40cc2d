package cluster

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/manifest"
)

// store holds what has been applied to a cluster so far.
type store struct {
	objects map[schema.GroupKind][]Object
	byName  map[named][]Object
}

type named struct {
	kind schema.GroupKind
	name string
}

func newStore() *store {
	return &store{objects: map[schema.GroupKind][]Object{}, byName: map[named][]Object{}}
}

func (s *store) put(object *manifest.Object, by *task) {
	key, one := named{object.Kind(), object.Name()}, Object{Object: object, by: by}
	if by != nil {
		one.Site = by.target()
	}
	s.objects[key.kind], s.byName[key] = append(s.objects[key.kind], one), append(s.byName[key], one)
}

func (s *store) all(site Site, kind schema.GroupKind) []*manifest.Object {
	return atSite(s.objects[kind], site)
}

func atSite(objects []Object, site Site) []*manifest.Object {
	var all []*manifest.Object
	for _, one := range objects {
		if one.Site == site {
			all = append(all, one.Object)
		}
	}
	return all
}

func (s *store) find(site Site, kind schema.GroupKind, namespace, name string) (Object, bool) {
	for _, one := range s.byName[named{kind, name}] {
		if one.Site == site && isNamed(one.Object, namespace, name) {
			return one, true
		}
	}
	return Object{}, false
}
