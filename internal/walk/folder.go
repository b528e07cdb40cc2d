package walk

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

const maxFolderDepth = 64

// folder is the outline of a kustomization: what it includes, known without building it.
type folder struct {
	dir string
	// file is nil where Flux generates the kustomization.
	file *file
	// spec is what kustomize gets: the file's content, less everything that would leave the repository.
	spec types.Kustomization

	resources, components []include
	// onlyLists reports that it has resources and nothing else.
	onlyLists bool
	// inputs are the other files that it reads: patches, replacements, what generators load.
	inputs []*file
	gaps   []gap
	faults []fault

	// These sum up the folder and all that it includes.
	marks                           mark
	weight                          int
	linked, ownSchema, renames, bad bool
}

// include is a file or a folder under resources or components.
type include struct {
	text   string
	file   *file
	folder *folder
}

func (i include) weight() int {
	if i.folder != nil {
		return i.folder.weight
	}
	return i.file.documents
}

// gap is something that a cluster would have and the walk does not.
type gap struct {
	at     Position
	reason string
	// transforms reports that it could change other objects, and not only add some.
	transforms bool
}

// fault is a sure reason for a build to fail.
type fault struct {
	at    Position
	cause string
	// ofWhole reports that it comes from putting objects together, so that a part which the walk lacks could mend it.
	ofWhole bool
}

// outline returns the folder for a kustomization that another includes.
func (v *view) outline(dir string, open []string) *folder {
	v.mutex.Lock()
	known := v.folders[dir]
	v.mutex.Unlock()
	if known != nil {
		return known
	}
	f := &folder{dir: dir, file: v.kustomizationIn(dir)}
	parsed := f.file.kustomization()
	if err := errors.Join(parsed.err, parsed.strictErr); err != nil {
		f.failToParse(err)
	}
	v.fill(f, parsed.spec, append(slices.Clip(open), dir), f.file.line(1))
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.folders[dir] = f
	return f
}

// topOutline returns the folder for a build that starts at dir, with a Flux Kustomization's additions.
func (v *view) topOutline(dir string, additions func(*types.Kustomization)) *folder {
	f := &folder{dir: dir, file: v.kustomizationIn(dir)}
	var spec types.Kustomization
	if f.file == nil {
		spec.Resources = v.generatedResources(dir)
	} else if spec = f.file.kustomization().spec; f.file.kustomization().err != nil {
		f.failToParse(f.file.kustomization().err)
	}
	if additions != nil {
		additions(&spec)
	}
	v.fill(f, spec, []string{dir}, Position{})
	return f
}

func (f *folder) failToParse(err error) {
	if faults := f.file.syntaxFaults(); len(faults) > 0 {
		f.faults = append(f.faults, faults[0])
		return
	}
	f.faults = append(f.faults, fault{at: f.file.line(1), cause: shorten(err)})
}

// filler outlines one folder.
type filler struct {
	*view
	folder   *folder
	open     []string
	fallback Position
}

func (v *view) fill(f *folder, spec types.Kustomization, open []string, fallback Position) {
	fill := filler{v, f, open, fallback}
	f.resources, spec.Resources = fill.includes(spec.Resources, false)
	f.components, spec.Components = fill.includes(spec.Components, true)
	fill.guard(&spec)
	f.spec, spec.Resources = spec, nil
	f.onlyLists = isBare(spec) && len(spec.EnforceFields()) == 0 && spec.Kind == types.KustomizationKind
	f.weight++
	f.linked = f.linked || reachesUpward(&spec)
	f.ownSchema = f.ownSchema || len(spec.OpenAPI) > 0
	f.renames = f.renames || spec.NamePrefix+spec.NameSuffix != ""
	f.bad = f.bad || len(f.faults) > 0
	if f.file != nil {
		f.marks |= f.file.marks &^ markKustomization // it names that group only in patches
	}
	for _, input := range f.inputs {
		f.marks |= input.marks &^ markKustomization
	}
}

func (l filler) includes(texts []string, components bool) (found []include, kept []string) {
	for _, text := range texts {
		resolved, ok := l.local(text, components)
		if !ok {
			continue
		}
		one := include{text: withoutRemoteLook(text)}
		if l.isDir(resolved) {
			if one.folder = l.subfolder(text, resolved); one.folder == nil {
				continue
			}
			l.folder.absorb(one.folder)
		} else {
			if one.file = l.files[resolved](); errors.Is(one.file.err, yamldoc.ErrLimit) && !one.file.marks.has(markLead) {
				l.folder.gaps = append(l.folder.gaps, gap{at: one.file.line(0), reason: fmt.Sprintf("it holds no check and is %v, so its objects are not known", one.file.err)})
				continue
			}
			l.folder.marks |= one.file.marks
		}
		l.folder.weight = min(l.folder.weight+one.weight(), maxBuildWeight+1)
		found, kept = append(found, one), append(kept, one.text)
	}
	return found, kept
}

func (f *folder) absorb(child *folder) {
	f.marks |= child.marks
	f.linked, f.ownSchema = f.linked || child.linked, f.ownSchema || child.ownSchema
	f.renames, f.bad = f.renames || child.renames, f.bad || child.bad
}

func (l filler) subfolder(text, dir string) *folder {
	switch {
	case l.kustomizationIn(dir) == nil:
		l.fail(text, "is a folder with no kustomization file")
	case slices.Contains(l.open, dir):
		l.fail(text, "includes itself")
	case len(l.open) >= maxFolderDepth:
		l.fail(text, fmt.Sprintf("is past the limit of %d nested kustomizations", maxFolderDepth))
	default:
		return l.outline(dir, l.open)
	}
	return nil
}

// local resolves a path in the kustomization, and records a gap or a fault when it leads to nothing here.
func (l filler) local(text string, transforms bool) (string, bool) {
	name := path.Join(l.folder.dir, text)
	resolved, err := l.find(name)
	switch {
	case path.IsAbs(text):
		l.fail(text, errOutside.Error())
	case looksRemote(text) && (err != nil || l.isDir(resolved) || isURL(text)):
		l.folder.gaps = append(l.folder.gaps, gap{l.where(text), withoutCredentials(text) + " is remote and is never fetched; commit a copy to have it analysed", transforms})
	case l.isElsewhere(name) && (err != nil || len(l.dirs[resolved]) == 0):
		l.folder.gaps = append(l.folder.gaps, gap{l.where(text), text + " comes from another repository; check it out there to have it analysed", transforms})
	case errors.Is(err, fs.ErrNotExist):
		l.fail(text, "does not exist")
	case err != nil:
		l.fail(text, err.Error())
	default:
		return resolved, true
	}
	return "", false
}

func (l filler) fail(text, why string) {
	l.folder.faults = append(l.folder.faults, fault{at: l.where(text), cause: text + " " + why})
}

// where finds a string in the kustomization file.
func (l filler) where(text string) Position {
	at := l.fallback
	if l.folder.file == nil {
		return at
	}
	parsed := l.folder.file.parsed()
	for _, root := range parsed.roots {
		yamldoc.Any(root, func(node *yaml.Node) bool {
			if node.Value == text {
				at = parsed.source.At(node)
			}
			return node.Value == text
		})
	}
	return at
}

// each calls visit once on the folder and on every folder below it, those that are built first coming first.
func (f *folder) each(visit func(*folder)) {
	seen := map[*folder]bool{}
	var descend func(*folder)
	descend = func(f *folder) {
		if f == nil || seen[f] {
			return
		}
		seen[f] = true
		for _, child := range slices.Concat(f.resources, f.components) {
			descend(child.folder)
		}
		visit(f)
	}
	descend(f)
}

// manifests lists the files whose objects the build holds.
func (f *folder) manifests() []*file {
	var files []*file
	f.each(func(f *folder) {
		for _, child := range slices.Concat(f.resources, f.components) {
			if child.file != nil {
				files = append(files, child.file)
			}
		}
	})
	return files
}

// allFiles lists every file that the build reads.
func (f *folder) allFiles() []*file {
	files := f.manifests()
	f.each(func(f *folder) {
		if files = append(files, f.inputs...); f.file != nil {
			files = append(files, f.file)
		}
	})
	return files
}
