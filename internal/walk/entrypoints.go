package walk

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// entryPoint is where a cluster starts.
type entryPoint struct {
	name string
	// dirs are built, and loose files are read as they are.
	dirs  []string
	loose []*file
	// bootstrap is the Kustomization that applies dirs[0], where the repository has it.
	bootstrap *object

	sync     Ref
	syncRoot string
	// unsure says why it may be no cluster's entry point, or is "".
	unsure string
}

func (p entryPoint) isNamed() bool { return p.name != "" }

// givenEntryPoints are those of --root.
func (w *walker) givenEntryPoints() ([]entryPoint, error) {
	declared := w.declaredEntryPoints()
	var points []entryPoint
	for _, root := range w.options.Roots {
		dir, err := w.repo.resolve(path.Clean(root))
		if err != nil || !w.repo.isDir(dir) {
			return nil, fmt.Errorf("the root %s is not a folder of the repository", root)
		}
		point := entryPoint{name: dir, dirs: []string{dir}}
		if i := slices.IndexFunc(declared, func(p entryPoint) bool { return p.name == dir }); i >= 0 {
			point = declared[i]
		}
		points = appendEntryPoint(points, point)
	}
	return points, nil
}

func appendEntryPoint(points []entryPoint, point entryPoint) []entryPoint {
	if slices.ContainsFunc(points, func(p entryPoint) bool { return p.name == point.name }) {
		return points
	}
	return append(points, point)
}

// declaredEntryPoints are those that gotk-sync.yaml and FluxInstances name.
func (w *walker) declaredEntryPoints() []entryPoint {
	var points []entryPoint
	for _, f := range w.repo.marked(markKustomization) {
		if path.Base(f.path) == "gotk-sync.yaml" {
			points = w.appendSelfApplying(points, f)
		}
	}
	for _, f := range w.repo.marked(markSync) {
		for _, root := range f.objects() {
			for _, sync := range syncsIn(root) {
				if f.isTemplate() {
					break
				}
				source := Ref{Kind: cmp.Or(yamldoc.String(sync, "kind"), "GitRepository"), Name: cmp.Or(yamldoc.String(sync, "name"), bootstrapName)}
				if point, ok := w.entryPointAt(f, source, yamldoc.String(sync, "path"), func(string) bool { return true }); ok {
					w.addresses = append(w.addresses, yamldoc.String(sync, "url"))
					points = appendEntryPoint(points, point)
				}
			}
		}
	}
	return points
}

// syncsIn finds the sync settings of a FluxInstance, and those in the values of its chart.
func syncsIn(root *yaml.Node) []*yaml.Node {
	var syncs []*yaml.Node
	yamldoc.Visit(root, func(mapping *yaml.Node, keys []string) bool {
		if kindOf(mapping) == kindFluxInstance {
			syncs = append(syncs, yamldoc.Get(mapping, "spec", "sync"))
		}
		syncs = append(syncs, yamldoc.Get(mapping, "instance", "sync"))
		if values := yamldoc.Get(mapping, "values.yaml"); values != nil && len(keys) == 1 {
			inner, _ := yamldoc.Parse([]byte(values.Value)) // values that do not parse name no entry point
			for _, document := range inner {
				syncs = append(syncs, yamldoc.Get(document, "instance", "sync"))
			}
		}
		return true
	})
	return slices.DeleteFunc(syncs, func(sync *yaml.Node) bool { return yamldoc.String(sync, "path") == "" })
}

// entryPointAt finds a path of this repository's own source, which may start at a folder above the file that names it.
func (w *walker) entryPointAt(named *file, source Ref, written string, fits func(dir string) bool) (entryPoint, bool) {
	inSource := pathInSource(written)
	roots := slices.Concat([]string{"."}, ancestors(named.path))
	if given, ok := w.givenSource(source); ok && given.view.repo == w.repo {
		roots = []string{given.root}
	} else if inSource == "." && source.Kind != "GitRepository" {
		return entryPoint{}, false // every folder would do
	} else if inSource == "." {
		roots = roots[:1]
	}
	for _, root := range roots {
		if dir, err := w.repo.resolve(path.Join(root, inSource)); err == nil && w.repo.isDir(dir) && fits(dir) {
			return entryPoint{name: dir, dirs: []string{dir}, sync: source, syncRoot: root}, true
		}
	}
	return entryPoint{}, false
}

// appendSelfApplying adds the Kustomizations of a file that apply that very file, as a bootstrap does.
func (w *walker) appendSelfApplying(points []entryPoint, f *file) []entryPoint {
	for _, o := range writtenObjects(f) {
		if o.kind != kindKustomization {
			continue
		}
		source := o.sourceRef()
		written := o.text("spec", "path")
		if pathInSource(written) == "." && source.Name != bootstrapName {
			continue // the root of another repository holds this file no more than any other does
		}
		point, ok := w.entryPointAt(f, source, written, func(dir string) bool {
			return path.Base(f.path) == "gotk-sync.yaml" && o.name() == bootstrapName && (within(f.path, dir) || dir == path.Clean("./"+written)) ||
				within(f.path, dir) && slices.Contains(w.viewFor(nil).topOutline(dir, nil).manifests(), f)
		})
		if !ok {
			continue
		}
		for _, definition := range w.written(markSource, sourceKind(source.Kind), source.Name) {
			w.addresses = append(w.addresses, definition.text("spec", "url"))
		}
		point.bootstrap = o
		points = appendEntryPoint(points, point)
	}
	return points
}
