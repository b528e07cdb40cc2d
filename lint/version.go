package lint

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/installed"
	"github.com/fluxhealth/flux-health/internal/walk"
	"github.com/fluxhealth/flux-health/shapes"
)

const fromCatalogue = "the newest catalogued"

// Pin is an operator's version or range of versions, and where that was said. The zero Pin is the newest catalogued.
type Pin struct {
	Version string
	From    string
}

// Select returns a kind at the pinned version, and the pin as a report should give it:
// with the version that was assumed, or with the one that stands in for it.
func (p Pin) Select(all *shapes.Kind) (*shapes.Kind, Pin, error) {
	kind, err := all.At(p.Version)
	switch {
	case err != nil:
		return nil, p, err
	case p.Version == "" && kind.Version != "":
		p = Pin{Version: kind.Version, From: fromCatalogue}
	case kind.Newer:
		p.From += "; judged as " + kind.Operator.Newest() + ", the newest catalogued"
	case kind.Older:
		p.From += "; judged as " + kind.Operator.Versions[0] + ", the oldest catalogued"
	}
	p.From = strings.TrimPrefix(p.From, "; ")
	return kind, p, nil
}

type pinnedKind struct {
	kind *shapes.Kind
	pin  Pin
}

// kindAt returns a kind at the version that the cluster runs, or nil when it is not catalogued.
func (r *run) kindAt(groupKind schema.GroupKind, apiVersion string, installs []walk.Install) (*shapes.Kind, Pin) {
	all, err := r.options.Catalogue.Kind(groupKind)
	if err != nil {
		if !errors.Is(err, shapes.ErrNotCatalogued) {
			r.fail(err)
		}
		return nil, Pin{}
	}
	pin, pinned := r.options.Versions[all.Operator.Name]
	if !pinned {
		pin.Version, pin.From = installed.Version(all.Operator, installs)
	}
	if pin.Version == "" {
		pin = newestWith(all, apiVersion)
	}
	key := kindKey{groupKind, pin}
	known, done := r.kinds[key]
	if !done {
		if known.kind, known.pin, err = pin.Select(all); err != nil {
			r.fail(err)
		} else if len(known.kind.Shapes) == 0 { // the kind is younger than this version
			known = pinnedKind{}
		}
		r.kinds[key] = known
	}
	return known.kind, known.pin
}

// newestWith takes an API version that the newest operator has left as a sign that the cluster runs an older one.
func newestWith(all *shapes.Kind, apiVersion string) Pin {
	has := func(shape *shapes.Shape) bool { return shape.Object["apiVersion"] == apiVersion }
	if apiVersion == all.APIVersion || !slices.ContainsFunc(all.Shapes, has) {
		return Pin{}
	}
	for _, version := range slices.Backward(all.Operator.Versions) {
		if kind, err := all.At(version); err == nil && slices.ContainsFunc(kind.Shapes, has) {
			return Pin{Version: version, From: fromCatalogue + " with " + apiVersion}
		}
	}
	return Pin{}
}
