package walk

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/lists"
)

const notIncluded = "no cluster's entry point leads to it"

// unreached lists the files that can lead to a check and that no cluster has read.
func (w *walker) unreached() []*file {
	return slices.DeleteFunc(w.repo.marked(markLead), func(f *file) bool {
		if w.reached[f] || w.ignored(f.path) || w.isLeftOut(f) {
			return true
		}
		if f.marks.has(markExpression) && (isKustomizationFile(f.path) || len(f.parsed().faults) > 0) {
			return f.isTemplate()
		}
		return isKustomizationFile(f.path) || f.isTemplate() ||
			len(f.parsed().faults) == 0 && !slices.ContainsFunc(writtenObjects(f), func(o *object) bool { return isOwner(o.kind) })
	})
}

// isLeftOut reports a file that Flux never sees.
func (w *walker) isLeftOut(f *file) bool {
	_, err := w.viewFor(nil).find(f.path)
	return err != nil && !w.reached[f]
}

// top is what nothing else includes: a folder with a kustomization file, or a file by itself.
type top struct {
	dir  string
	file *file
}

func (t top) path() string {
	if t.file != nil {
		return t.file.path
	}
	return t.dir
}

// includers maps each file and folder to the folders whose kustomization names it.
func (w *walker) includers() map[string][]string {
	if w.includedBy != nil {
		return w.includedBy
	}
	w.includedBy = map[string][]string{}
	v := w.viewFor(nil)
	for _, dir := range slices.Sorted(maps.Keys(w.repo.dirs)) {
		if v.kustomizationIn(dir) == nil {
			continue
		}
		f := v.outline(dir, nil)
		for _, child := range slices.Concat(f.resources, f.components) {
			name := child.path()
			w.includedBy[name] = append(w.includedBy[name], dir)
		}
		for _, input := range f.inputs {
			w.includedBy[input.path] = append(w.includedBy[input.path], dir)
		}
	}
	return w.includedBy
}

func (i include) path() string {
	if i.file != nil {
		return i.file.path
	}
	return i.folder.dir
}

// topsOf climbs from files to what nothing else includes.
func (w *walker) topsOf(files []*file) []top {
	var (
		tops  []top
		climb func(dir string)
	)
	seen := map[string]bool{}
	climb = func(dir string) {
		if seen[dir] {
			return
		}
		seen[dir] = true
		if len(w.includers()[dir]) == 0 && !w.tried[dir] {
			tops = append(tops, top{dir: dir})
		}
		for _, above := range w.includers()[dir] {
			climb(above)
		}
	}
	for _, f := range files {
		dirs := w.includers()[f.path]
		if isKustomizationFile(f.path) && w.viewFor(nil).kustomizationIn(path.Dir(f.path)) == f {
			dirs = []string{path.Dir(f.path)}
		}
		if len(dirs) == 0 && !w.tried[f.path] {
			tops = append(tops, top{file: f})
		}
		for _, dir := range dirs {
			climb(dir)
		}
	}
	return tops
}

// placeholder matches a variable in a path that QuoteMeta has quoted.
var placeholder = regexp.MustCompile(`\\\$\\\{.*?\\\}|__\w+__`)

// claim is the path or a component of a Kustomization as written, which may start at any folder and have variables.
type claim struct {
	by      *file
	pattern *regexp.Regexp
	literal string
}

func claimsIn(files []*file) []claim {
	var claims []claim
	for _, f := range files {
		for _, o := range writtenObjects(f) {
			if o.kind != kindKustomization {
				continue
			}
			for _, component := range append(o.writtenComponents(), ".") {
				one := claim{by: f, literal: strings.TrimPrefix(path.Join("/", o.text("spec", "path"), component), "/")}
				if quoted := regexp.QuoteMeta(one.literal); placeholder.MatchString(quoted) {
					one.pattern = regexp.MustCompile("^" + placeholder.ReplaceAllString(quoted, ".+") + "$")
				}
				if one.literal != "" {
					claims = append(claims, one)
				}
			}
		}
	}
	return claims
}

// claimed lists the paths among names that a Kustomization outside them may apply.
func claimed(names []string, claims []claim) map[string]bool {
	byLiteral := map[string][]claim{}
	var patterns []claim
	for _, one := range claims {
		if byLiteral[one.literal] = append(byLiteral[one.literal], one); one.pattern != nil {
			patterns = append(patterns, one)
		}
	}
	found := map[string]bool{}
	for _, name := range names {
		for _, dir := range append(ancestors(name), name) {
			for _, root := range ancestors(dir) {
				inSource := strings.TrimPrefix(dir, root+"/")
				fits := func(one claim) bool {
					return within(one.by.path, root) && !within(one.by.path, dir) && (one.pattern == nil || one.pattern.MatchString(inSource))
				}
				found[name] = found[name] || slices.ContainsFunc(byLiteral[inSource], fits) || slices.ContainsFunc(patterns, fits)
			}
		}
	}
	return found
}

// inferEntryPoints returns the next entry points among what nothing has led to. What another of them may apply waits.
func (w *walker) inferEntryPoints() []entryPoint {
	files := w.unreached()
	var points []entryPoint
	for _, f := range files {
		if f.marks.has(markKustomization) {
			points = w.appendSelfApplying(points, f)
		}
	}
	if points = slices.DeleteFunc(points, func(p entryPoint) bool { return w.tried[p.name] }); len(points) > 0 {
		return points
	}
	tops := w.topsOf(files)
	names := lists.Map(tops, top.path)
	claims := claimsIn(files)
	w.claims = append(w.claims, claims...)
	waits, everClaimed := claimed(names, claims), claimed(names, w.claims)
	if free := lists.Without(tops, func(t top) bool { return waits[t.path()] }); len(free) > 0 {
		tops = free
	} else if first := lists.Without(tops, func(t top) bool { return conventionalDir(t.path()) == "" }); len(first) > 0 && len(w.clusters) == 0 {
		tops, everClaimed = first, nil // they apply each other, and the cycle starts at a cluster's folder
	}
	hasClusters := len(w.clusters) > 0 || slices.ContainsFunc(tops, func(t top) bool { return conventionalDir(t.path()) != "" })
	for _, t := range tops {
		point := entryPoint{name: w.clusterDir(t)}
		if everClaimed[t.path()] || w.isStray(t) || hasClusters && !w.standsAmongClusters(point.name) {
			point = entryPoint{unsure: notIncluded}
		}
		i := slices.IndexFunc(points, func(p entryPoint) bool { return p.name == point.name })
		if i < 0 {
			i, points = len(points), append(points, point)
		}
		if t.file != nil {
			points[i].loose = append(points[i].loose, t.file)
		} else {
			points[i].dirs = append(points[i].dirs, t.dir)
		}
	}
	// A cluster may lead to a stray after all, so strays wait for the clusters.
	if named := lists.Keep(points, entryPoint.isNamed); len(named) > 0 {
		points = named
	}
	for i := range points {
		w.addCompanions(&points[i])
	}
	return points
}

// conventionalDir returns the clusters/NAME that a path lies in, or "".
func conventionalDir(name string) string {
	parts := segments(name)
	if i := slices.Index(parts, "clusters"); i >= 0 && i+1 < len(parts) {
		if isYAML(parts[i+1]) {
			return path.Join(parts[:i+1]...)
		}
		return path.Join(parts[:i+2]...)
	}
	return ""
}

// clusterDir returns the folder that Flux would be pointed at: the top's own, or the highest above it with Kustomizations in it.
func (w *walker) clusterDir(t top) string {
	dir := t.dir
	if t.file != nil {
		dir = path.Dir(t.file.path)
	}
	conventional := conventionalDir(dir)
	for _, above := range ancestors(dir) {
		if conventional != "" && !within(above, conventional) {
			break
		}
		if w.viewFor(nil).kustomizationIn(above) == nil && slices.ContainsFunc(w.repo.dirs[above], func(base string) bool {
			f := w.repo.file(path.Join(above, base))
			return isYAML(base) && f != nil && f.marks.has(markKustomization)
		}) && (conventional != "" || above == path.Dir(dir) && t.file != nil) {
			dir = above
		}
	}
	return dir
}

// isStray reports a top that the kustomization around it leaves out, or that Flux could not start from.
func (w *walker) isStray(t top) bool {
	v := w.viewFor(nil)
	if t.file == nil {
		return v.kustomizationIn(t.dir).kustomization().spec.Kind == "Component" ||
			slices.ContainsFunc(ancestors(t.dir), func(dir string) bool { return v.kustomizationIn(dir) != nil && w.reached[v.kustomizationIn(dir)] })
	}
	return slices.ContainsFunc(ancestors(t.file.path), func(dir string) bool { return v.kustomizationIn(dir) != nil })
}

func (w *walker) standsAmongClusters(dir string) bool {
	if slices.ContainsFunc(w.clusters, func(c *cluster) bool { return c.name != "" && within(dir, c.name) }) {
		return false
	}
	return conventionalDir(dir+"/.") != "" || path.Base(dir) == "clusters"
}

// addCompanions adds what stands beside a cluster's loose Kustomizations: settings, sources, Alerts and releases.
func (w *walker) addCompanions(point *entryPoint) {
	if point.unsure != "" || len(point.loose) == 0 {
		return
	}
	files := slices.DeleteFunc(w.repo.marked(markVariables|markSource|markAlert|markHelmRelease), func(f *file) bool {
		return !within(f.path, point.name) || !isYAML(f.path) || f.marks.has(markLead) || isKustomizationFile(f.path) ||
			w.reached[f] || w.isLeftOut(f) || f.isTemplate() || conventionalDir(f.path) == "" && path.Dir(f.path) != point.name
	})
	tops := w.topsOf(files)
	applied := claimed(lists.Map(tops, top.path), claimsIn(point.loose))
	for _, t := range tops {
		switch {
		case !within(t.path(), point.name) || w.isStray(t) || applied[t.path()]:
		case t.file == nil && !slices.Contains(point.dirs, t.dir):
			point.dirs = append(point.dirs, t.dir)
		case t.file != nil && (conventionalDir(t.path()) != "" || t.file.faults() == nil):
			point.loose = append(point.loose, t.file)
		}
	}
}
