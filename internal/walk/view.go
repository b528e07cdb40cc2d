package walk

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
)

var errIgnored = errors.New("is left out of the source by .sourceignore or spec.ignore")

// view is a repository as a source's artifact holds it: without what is ignored.
type view struct {
	*repo
	ignore gitignore.Matcher
	// elsewhere are the folders that other repositories fill: submodules, and a GitRepository's includes.
	elsewhere []string

	mutex   sync.Mutex
	folders map[string]*folder
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*(.*\S)`)

func newView(r *repo, specIgnore string, includes []string) *view {
	v := &view{repo: r, elsewhere: includes, folders: map[string]*folder{}}
	var patterns []gitignore.Pattern
	for _, dir := range slices.Sorted(maps.Keys(r.dirs)) {
		if load := r.files[path.Join(dir, sourceignore.IgnoreFile)]; load != nil {
			patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(load().text()), segments(dir))...)
		}
	}
	// As in source-controller, a source's own patterns take the place of the default ones.
	if patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(specIgnore), nil)...); len(patterns) > 0 {
		v.ignore = sourceignore.NewMatcher(patterns)
	} else {
		v.ignore = &defaultIgnore{patterns: sourceignore.NewDefaultMatcher(nil, nil)}
	}
	if modules := r.file(".gitmodules"); modules != nil {
		for _, found := range submodulePath.FindAllSubmatch(modules.text(), -1) {
			if dir := path.Clean(string(found[1])); len(r.dirs[dir]) == 0 {
				v.elsewhere = append(v.elsewhere, dir)
			}
		}
	}
	return v
}

func segments(name string) []string {
	if name == "." {
		return nil
	}
	return strings.Split(name, "/")
}

// find resolves a path to a file or a folder of the artifact.
func (v *view) find(name string) (string, error) {
	resolved, err := v.resolve(name)
	if err != nil || v.isDir(resolved) {
		return resolved, err
	}
	if v.ignore.Match(segments(name), false) {
		return "", errIgnored
	}
	return resolved, nil
}

// defaultIgnore is Flux's default patterns. There are some fifty, and each looks at one name of a path, so it remembers names.
type defaultIgnore struct {
	patterns gitignore.Matcher
	answers  sync.Map
}

func (d *defaultIgnore) Match(names []string, isDir bool) bool {
	type question struct {
		name  string
		isDir bool
	}
	for i, name := range names {
		asked := question{name, isDir || i < len(names)-1}
		ignored, known := d.answers.Load(asked)
		if !known {
			ignored = d.patterns.Match(names[i:i+1], asked.isDir)
			d.answers.Store(asked, ignored)
		}
		if ignored == true {
			return true
		}
	}
	return false
}

func (v *view) isElsewhere(name string) bool {
	return slices.ContainsFunc(v.elsewhere, func(dir string) bool { return within(name, dir) })
}

// kustomizationIn returns the kustomization file of a folder, or nil.
func (v *view) kustomizationIn(dir string) *file {
	for _, name := range kustomizationNames {
		if !slices.Contains(v.dirs[dir], name) {
			continue
		}
		if resolved, err := v.find(path.Join(dir, name)); err == nil && !v.isDir(resolved) {
			return v.files[resolved]()
		}
	}
	return nil
}

// generatedResources lists what Flux's generator does for a folder with no kustomization file:
// every YAML file below it, and each sub-folder that has its own.
func (v *view) generatedResources(dir string) []string {
	var resources []string
	listed := map[string]bool{}
	var scan func(relative string)
	scan = func(relative string) {
		for _, base := range v.dirs[path.Join(dir, relative)] {
			child := path.Join(relative, base)
			name := path.Join(dir, child)
			if v.isDir(name) && v.kustomizationIn(name) == nil {
				scan(child)
				continue
			}
			if !v.isDir(name) && !isYAML(name) {
				continue
			}
			if resolved, err := v.find(name); err == nil && !listed[resolved] {
				resources, listed[resolved] = append(resources, "./"+child), true
			}
		}
	}
	scan(".")
	return resources
}
