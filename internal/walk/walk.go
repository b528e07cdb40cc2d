package walk

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Options say what a walk cannot infer. The zero value does for most repositories.
type Options struct {
	// Roots are the clusters' entry points, in place of those that would be found.
	Roots []string
	// Sources say where the sources with these names are.
	Sources map[string]Source
	// Variables are postBuild variables. They win over the repository's.
	Variables map[string]string
	// Addresses are the repository's git remotes.
	Addresses []string
	// Ignore reports the paths that are never taken for an entry point or read by themselves.
	Ignore func(path string) bool
	// Artifacts names the charts and images whose versions are wanted for a kind, or for a group when Kind is "".
	Artifacts func(schema.GroupKind) []string
	// Foresee is told, in the background and while the builds run, of each entry as it is written.
	Foresee func(kind schema.GroupKind, current string)
	// Rendered takes every file to be final, and follows no path.
	Rendered bool
	Watch    Watcher
}

// Source is a folder of the repository or, when FS is set, a tree outside it that Dir only names.
type Source struct {
	Dir string
	FS  fs.FS
}

// Watcher is told, from any goroutine, when kustomize starts on a folder, and returns what to call when it ends.
type Watcher func(dir string) (done func())

type walker struct {
	options Options
	repo    *repo
	result  *Result

	addresses []string
	sources   map[string]location
	views     map[string]*view
	sketches  map[outlineKey]*folder
	builds    map[outlineKey]*build
	lookups   map[lookup][]*object

	clusters   []*cluster
	reached    map[*file]bool
	tried      map[string]bool
	includedBy map[string][]string
	claims     []claim
	// accounted holds the lines on which a healthCheckExprs has ended as a check, a finding or a skipped line.
	accounted map[fileLine]bool
}

type fileLine struct {
	file string
	line int
}

// Walk reads a repository. It uses no network, runs no program, and writes nothing.
func Walk(ctx context.Context, fsys fs.FS, options Options) (*Result, error) {
	w, err := newWalker(ctx, fsys, options)
	if err != nil {
		return nil, err
	}
	defer withoutBuiltinSchema()()
	var background sync.WaitGroup
	background.Go(w.foresee)
	defer background.Wait()
	points, err := w.firstEntryPoints()
	if err != nil {
		return nil, err
	}
	if options.Rendered || len(w.repo.marked(markExpression)) > 0 || len(options.Sources) > 0 {
		if err := w.walkFrom(ctx, points); err != nil {
			return nil, err
		}
	}
	w.report()
	return w.result, context.Cause(ctx)
}

func (w *walker) foresee() {
	if w.options.Foresee == nil {
		return
	}
	for _, f := range w.repo.marked(markCheck) {
		for _, root := range f.objects() {
			for _, entry := range yamldoc.Items(yamldoc.Get(root, "spec", blockKey)) {
				w.options.Foresee(kindOf(entry), yamldoc.String(entry, "current"))
			}
		}
	}
}

func newWalker(ctx context.Context, fsys fs.FS, options Options) (*walker, error) {
	if options.Watch == nil {
		options.Watch = func(string) func() { return func() {} }
	}
	r, err := openRepo(ctx, fsys, "", options.Rendered)
	if err != nil {
		return nil, err
	}
	w := &walker{
		options: options, repo: r, result: &Result{Secrets: map[string]string{}}, addresses: slices.Clone(options.Addresses),
		sources: map[string]location{}, views: map[string]*view{}, sketches: map[outlineKey]*folder{}, builds: map[outlineKey]*build{},
		lookups: map[lookup][]*object{}, reached: map[*file]bool{}, tried: map[string]bool{}, accounted: map[fileLine]bool{},
	}
	for _, name := range slices.Sorted(maps.Keys(options.Sources)) {
		source := options.Sources[name]
		if source.FS != nil {
			other, err := openRepo(ctx, source.FS, source.Dir, false)
			if err != nil {
				return nil, fmt.Errorf("source %s: %s: %w", name, source.Dir, withoutPath(err))
			}
			w.sources[name] = location{view: newView(other, "", nil), root: "."}
		} else if root, err := r.resolve(path.Clean(source.Dir)); err == nil && r.isDir(root) {
			w.sources[name] = location{view: w.viewFor(nil), root: root}
		} else {
			return nil, fmt.Errorf("source %s: %s is not a folder of the repository", name, source.Dir)
		}
	}
	return w, nil
}

func (w *walker) firstEntryPoints() ([]entryPoint, error) {
	switch {
	case w.options.Rendered:
		return []entryPoint{{loose: w.repo.manifests}}, nil
	case len(w.options.Roots) > 0:
		return w.givenEntryPoints()
	}
	return slices.DeleteFunc(w.declaredEntryPoints(), func(p entryPoint) bool { return w.ignored(p.name) }), nil
}

func (w *walker) ignored(name string) bool { return w.options.Ignore != nil && w.options.Ignore(name) }

// walkFrom walks the entry points, and then whatever they leave, until every file that can lead to a check is read.
func (w *walker) walkFrom(ctx context.Context, points []entryPoint) error {
	for {
		alone := len(w.clusters)+lists.Count(points, entryPoint.isNamed) <= 1
		for _, point := range points {
			c := w.newCluster(point)
			c.alone = alone
			if err := c.run(ctx); err != nil {
				return err
			}
			for _, u := range c.units {
				for _, f := range u.files() {
					w.reached[f] = true
				}
			}
		}
		// With roots given, the rest is other clusters' business, and is listed as skipped.
		if w.options.Rendered || len(w.options.Roots) > 0 {
			return nil
		}
		if points = w.inferEntryPoints(); len(points) == 0 {
			return nil
		}
	}
}

func (w *walker) newCluster(point entryPoint) *cluster {
	c := &cluster{
		walker: w, name: point.name, sync: point.sync, syncRoot: point.syncRoot, known: map[unitKey]*unit{},
		objects: map[schema.GroupKind][]*object{}, sought: map[string]bool{}, definitions: map[Ref]*object{},
	}
	here := location{view: w.viewFor(nil), root: cmp.Or(point.syncRoot, ".")}
	if point.sync.Name != "" {
		here.view = w.viewFor(c.definitionOf(point.sync))
	}
	for _, dir := range point.dirs {
		here.dir, w.tried[dir] = dir, true
		c.units = append(c.units, &unit{cluster: c, object: point.bootstrap, location: here, inherited: point.unsure})
	}
	if len(point.loose) > 0 {
		here.dir = cmp.Or(point.name, ".")
		c.units = append(c.units, &unit{cluster: c, loose: point.loose, location: here, inherited: point.unsure})
	}
	for _, f := range point.loose {
		w.tried[f.path] = true
	}
	c.arrived, w.clusters = slices.Clone(c.units), append(w.clusters, c)
	return c
}

type lookup struct {
	kind schema.GroupKind
	name string
}

// written finds objects as written anywhere in the repository, by kind and, unless it is "", by name.
func (w *walker) written(marks mark, kind schema.GroupKind, name string) []*object {
	found, done := w.lookups[lookup{kind, name}]
	if done {
		return found
	}
	for _, f := range w.repo.marked(marks) {
		if text := f.text(); !bytes.Contains(text, []byte(name)) || !startsKind(text, kind.Kind) {
			continue
		}
		for _, o := range writtenObjects(f) {
			if o.kind == kind && (name == "" || o.name() == name) {
				found = append(found, o)
			}
		}
	}
	w.lookups[lookup{kind, name}] = found
	return found
}

// startsKind spares the parse of the many files that only refer to a kind, on an indented line.
func startsKind(text []byte, kind string) bool {
	if !bytes.Contains(text, []byte(kind)) {
		return false
	}
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("kind:")) && (bytes.Contains(line, []byte(kind)) || bytes.Contains(line, []byte("List"))) {
			return true
		}
	}
	return !bytes.HasPrefix(text, []byte("kind:")) && !bytes.Contains(text, []byte("\nkind:"))
}
