package cluster

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/manifest"
)

// store holds what has been applied to a cluster so far.
type store struct {
	objects map[schema.GroupKind][]stored
	byName  map[named][]*manifest.Object
}

type stored struct {
	*manifest.Object
	by *task
}

type named struct {
	kind schema.GroupKind
	name string
}

func newStore() *store {
	return &store{objects: map[schema.GroupKind][]stored{}, byName: map[named][]*manifest.Object{}}
}

func (s *store) put(object *manifest.Object, by *task) {
	key := named{object.Kind(), object.Name()}
	s.objects[key.kind], s.byName[key] = append(s.objects[key.kind], stored{object, by}), append(s.byName[key], object)
}

func (s *store) all(kind schema.GroupKind) []*manifest.Object {
	return lists.Map(s.objects[kind], func(one stored) *manifest.Object { return one.Object })
}

func (s *store) find(kind schema.GroupKind, namespace, name string) *manifest.Object {
	for _, object := range s.byName[named{kind, name}] {
		if isNamed(object, namespace, name) {
			return object
		}
	}
	return nil
}
