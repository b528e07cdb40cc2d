package walk

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// unit is something that applies objects: a Flux Kustomization, or an entry point that has none.
type unit struct {
	cluster *cluster
	object  *object
	parent  *unit
	depth   int
	// inherited says why the unit's own spec may differ from the cluster's, or is "".
	inherited string

	// location is where its path leads. Where that is nowhere, dir is "", and gaps or faults say why.
	location
	// loose is set for an entry point that is only some files.
	loose []*file

	build     *build
	objects   []*object
	variables map[string]variable
	gaps      []gap
	faults    []fault
	patches   []layer

	requested, applied, rebuilt bool
	// bears lists the files of the owners with checks, on it or below it.
	bears []string
}

// unsure says why the objects that the unit applies may differ from the cluster's, or returns "".
func (u *unit) unsure() string {
	switch {
	case u == nil:
		return ""
	case len(u.faults) > 0 && u.loose == nil:
		return "the build that includes it fails"
	case slices.ContainsFunc(u.gaps, func(g gap) bool { return g.transforms }):
		return "a patch or component of its build could not be read"
	case u.guessed:
		return "the source of its build was inferred"
	}
	return u.inherited
}

func (u *unit) pathAt() Position {
	if u.object == nil {
		return Position{File: u.view.name(u.dir), Line: 1, Column: 1}
	}
	source, document := u.object.document()
	if document == nil {
		return u.object.fallbackPosition()
	}
	return source.At(cmp.Or(yamldoc.Get(document, "spec", "path"), document))
}

// locate finds the unit's folder.
func (u *unit) locate() {
	written := u.object.text("spec", "path")
	skip := func(format string, args ...any) {
		u.gaps = append(u.gaps, gap{at: u.pathAt(), reason: fmt.Sprintf("what %s applies is not known: ", u.object.ref()) + fmt.Sprintf(format, args...)})
	}
	if u.cluster.options.Rendered {
		return
	}
	if isPlaceholder(written) || isPlaceholder(strings.Join(u.object.writtenComponents(), " ")) {
		skip("its path or a component has a variable that is encrypted or not in the repository (%s); give it with --var NAME=VALUE", written)
		return
	}
	source := u.object.sourceRef()
	found, known := u.cluster.locate(u, source, pathInSource(written))
	if !known {
		skip("%s is not this repository; if it is, or you have a copy, say where with --source %s=DIR", source, source.Name)
		return
	}
	resolved, err := found.view.find(found.dir)
	switch {
	case err == nil && found.view.isDir(resolved) && (len(found.view.dirs[resolved]) > 0 || !found.view.isElsewhere(resolved)):
		u.location, u.dir = found, resolved
	case found.view.isElsewhere(found.dir):
		skip("%s comes from another repository; check it out there", written)
	case !found.certain:
		skip("%s is not a folder here; if %s starts at another folder, say where with --source %s=DIR", written, source, source.Name)
	case err == nil:
		u.faults = append(u.faults, fault{at: u.pathAt(), cause: fmt.Sprintf("the path %s is not a folder", written)})
	case errors.Is(err, fs.ErrNotExist):
		u.faults = append(u.faults, fault{at: u.pathAt(), cause: fmt.Sprintf("the path %s does not exist", written)})
	default:
		u.faults = append(u.faults, fault{at: u.pathAt(), cause: fmt.Sprintf("the path %s %v", written, err)})
	}
}

// pathInSource takes a leading slash or ".." to stop at the source's root, as Flux does.
func pathInSource(written string) string { return path.Clean("./" + path.Clean("/"+written)) }

func (o *object) sourceRef() Ref {
	return Ref{
		Kind:      o.text("spec", "sourceRef", "kind"),
		Namespace: cmp.Or(o.text("spec", "sourceRef", "namespace"), o.ref().Namespace),
		Name:      o.text("spec", "sourceRef", "name"),
	}
}

func (o *object) writtenComponents() []string {
	var components []string
	for _, item := range o.list("spec", "components") {
		components = append(components, item.Value)
	}
	return components
}

// sketch outlines the unit's folder and components cheaply, to tell whether a build is worth running.
func (u *unit) sketch() *folder {
	var components []string
	if u.object != nil {
		components = u.components()
	}
	key := outlineKey{u.view, u.dir, strings.Join(components, "\n")}
	if u.cluster.sketches[key] == nil {
		add := func(spec *types.Kustomization) { spec.Components = slices.Concat(spec.Components, components) }
		u.cluster.sketches[key] = u.view.topOutline(u.dir, add)
	}
	return u.cluster.sketches[key]
}

type outlineKey struct {
	view           *view
	dir, additions string
}

// matters reports that the unit's build can hold a check, lead to one, or be judged by one.
func (u *unit) matters() bool {
	if u.object == nil || u.sketch().marks.has(markLead) {
		return true
	}
	return yamldoc.Get(u.object.node, "spec", blockKey) != nil ||
		yamldoc.Any(yamldoc.Get(u.object.node, "spec", "patches"), holdsExpression)
}

// prepare chooses the unit's build.
func (u *unit) prepare() {
	spec := map[string]any{}
	if u.object != nil {
		for _, field := range generatorFields {
			if value := yamldoc.Value(u.object.get("spec", field)); value != nil && value != "" {
				spec[field] = value
			}
		}
		if spec["components"] != nil {
			components := []any{}
			for _, component := range u.components() {
				components = append(components, component)
			}
			spec["components"] = components
		}
	}
	encoded, _ := json.Marshal(spec) // it holds only what JSON does
	key := outlineKey{u.view, u.dir, string(encoded)}
	if u.build = u.cluster.builds[key]; u.build != nil {
		return
	}
	u.build = &build{view: u.view, top: u.sketch()}
	u.cluster.builds[key] = u.build
	if len(spec) == 0 {
		return
	}
	if added, err := generate(spec); err != nil {
		u.build.done, u.build.faults = true, []fault{{cause: shorten(err)}}
	} else {
		u.build.top = u.view.topOutline(u.dir, func(spec *types.Kustomization) {
			addTo(spec, added)
			u.build.deferred = deferPatches(spec)
		})
	}
}

// collect takes the unit's objects from its build or, when that failed, from its files as written.
func (u *unit) collect() {
	if u.loose != nil {
		for _, f := range u.loose {
			u.faults, u.objects = append(u.faults, f.faults()...), append(u.objects, writtenObjects(f)...)
		}
	} else {
		u.faults = append(u.faults, u.build.faults...)
		u.build.top.each(func(f *folder) { u.gaps = append(u.gaps, f.gaps...) })
		if u.build.faults != nil {
			u.objects = u.build.top.asWritten("", map[*folder]bool{})
		} else {
			for _, built := range u.build.objects {
				u.objects = append(u.objects, &object{kind: kindOf(built.node()), node: built.node(), built: built, unpatched: built.run.unpatched[built.index]})
			}
		}
	}
	for _, o := range u.objects {
		o.parent = u
	}
}

// asWritten reads a folder's files without kustomize, in the namespace that the outermost kustomization sets.
func (f *folder) asWritten(namespace string, seen map[*folder]bool) []*object {
	if seen[f] {
		return nil
	}
	seen[f] = true
	namespace = cmp.Or(namespace, f.spec.Namespace)
	var objects []*object
	for _, child := range slices.Concat(f.resources, f.components) {
		if child.folder != nil {
			objects = append(objects, child.folder.asWritten(namespace, seen)...)
			continue
		}
		for _, o := range writtenObjects(child.file) {
			o.namespace, objects = namespace, append(objects, o)
		}
	}
	return objects
}

// files lists all that the unit reads.
func (u *unit) files() []*file {
	switch {
	case u.build != nil:
		return u.build.top.allFiles()
	case u.dir != "" && u.loose == nil:
		return u.sketch().allFiles()
	}
	return u.loose
}
