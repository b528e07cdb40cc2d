// Package lint finds the health checks in a GitOps repository, runs each on the catalogue, and reports what is wrong.
package lint

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/sourceignore"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/walk"
	"github.com/fluxhealth/flux-health/shapes"
)

// Options say what cannot be inferred. The zero value does for most repositories.
type Options struct {
	// Catalogue is shapes.Builtin() when nil.
	Catalogue *shapes.Catalogue
	// Versions pins operators, by their names in the catalogue.
	Versions map[string]Pin
	// Levels changes the severity of rules, by name. Off turns one off.
	Levels map[string]Severity
	// Ignore lists paths, in .gitignore syntax, in which nothing is reported.
	Ignore []string
	// Roots are the clusters' entry points, in place of those that would be found.
	Roots []string
	// Sources says where Flux sources are, by name.
	Sources map[string]Source
	// Variables are postBuild variables. They win over the repository's.
	Variables map[string]string
	// Remotes are the repository's git addresses, which tell its own source from another's.
	Remotes []string
	// Rendered takes each file to be as the cluster has it, and follows no spec.path.
	Rendered bool
	// Probes adds the structural probes to the tables of catalogued kinds.
	Probes bool
	// Watch is told, from any goroutine, when kustomize starts on a folder, and returns what to call when it ends.
	Watch func(dir string) (done func())
}

// Source is the folder of the repository at which a Flux source starts. With FS, it is another tree, which Dir only names.
type Source struct {
	Dir string
	FS  fs.FS
}

// Run lints the repository at the root of files. It uses no network, runs no program, and writes nothing.
// A broken manifest is a finding; an error means that the job could not be done.
//
// kustomize keeps its OpenAPI schema in a global, so do not use it elsewhere in the process during a Run.
func Run(ctx context.Context, files fs.FS, options Options) (*Report, error) {
	r, err := newRun(ctx, options)
	if err != nil {
		return nil, err
	}
	sources := map[string]walk.Source{}
	for name, source := range options.Sources {
		sources[name] = walk.Source(source)
	}
	r.walked, err = walk.Walk(ctx, files, walk.Options{
		Roots: options.Roots, Sources: sources, Variables: options.Variables, Addresses: options.Remotes,
		Ignore: r.ignored, Artifacts: r.artifacts, Foresee: r.foresee(), Rendered: options.Rendered, Watch: options.Watch,
	})
	if err != nil {
		return nil, err
	}
	report := r.report()
	if r.err != nil {
		return nil, r.err
	}
	return report, nil
}

// run holds what one call of Run has worked out, so that each distinct entry is evaluated once.
type run struct {
	ctx     context.Context //nolint:containedctx // a run lasts for one call
	options Options
	rules   []Rule
	ignored func(path string) bool
	walked  *walk.Result
	// err is the first reason why the job cannot be done. Rules go on with empty tables, and Run returns it.
	err error
	// spent is the time that compiling and evaluating have taken.
	spent time.Duration

	// running holds the places of the entries that run, or may, under some owner.
	running      map[walk.Position]bool
	subjects     []*subject
	skipped      []Skipped
	suppressions *suppressions
	caches
}

func newRun(ctx context.Context, options Options) (*run, error) {
	if options.Catalogue == nil {
		options.Catalogue = shapes.Builtin()
	}
	for _, name := range slices.Sorted(maps.Keys(options.Versions)) {
		if _, err := options.Catalogue.Operator(name); err != nil {
			return nil, err
		}
		if err := shapes.ValidateVersion(options.Versions[name].Version); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options.Levels)) {
		if _, err := FindRule(name); err != nil {
			return nil, err
		}
	}
	ignore := sourceignore.NewMatcher(sourceignore.ReadPatterns(strings.NewReader(strings.Join(options.Ignore, "\n")), nil))
	ignored := func(path string) bool { return len(options.Ignore) > 0 && ignore.Match(strings.Split(path, "/"), true) }
	return &run{ctx: ctx, options: options, rules: Rules(), ignored: ignored, running: map[walk.Position]bool{}, caches: newCaches()}, nil
}

func (r *run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// foresee returns a function that does ahead what is slow only the first time: loading a kind, and starting CEL's parser.
func (r *run) foresee() func(schema.GroupKind, string) {
	seen := map[schema.GroupKind]bool{}
	return func(kind schema.GroupKind, current string) {
		if !seen[kind] && len(r.artifacts(kind)) > 0 {
			_, _ = eval.Compile(eval.Check{Current: current}) // a fault comes up again when the entry is judged
		}
		seen[kind] = true
	}
}

// artifacts names the charts and images that install the operator of a kind, or those of a group's kinds.
func (r *run) artifacts(wanted schema.GroupKind) []string {
	var names []string
	for _, groupKind := range r.options.Catalogue.Kinds() {
		if groupKind != wanted && (wanted.Kind != "" || groupKind.Group != wanted.Group) {
			continue
		}
		if kind, err := r.options.Catalogue.Kind(groupKind); err == nil { // an error comes up again when the kind is judged
			names = append(names, kind.Operator.Artifacts()...)
		}
	}
	return names
}
