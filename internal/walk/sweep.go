package walk

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// sweep sees to it that every healthCheckExprs in the repository ends as a check, a finding or a skipped line.
func (w *walker) sweep() {
	broken := map[string]bool{}
	for _, one := range w.result.Broken {
		broken[one.At.File] = true
	}
	for _, f := range w.repo.manifests {
		if f.utf16 && !w.options.Rendered && w.reached[f] && len(f.parsed().roots) > 1 {
			w.skip(f.line(f.parsed().roots[1].Line), "the file is UTF-16, of which Flux applies only the first document; save it as UTF-8")
		}
		switch {
		case w.ignored(f.path) || broken[f.name()] && f.err != nil:
		case f.err != nil && f.marks.has(markExpression) && errors.Is(f.err, yamldoc.ErrLimit):
			w.result.Broken = append(w.result.Broken, Broken{At: f.line(1), Cause: f.err.Error()})
		case f.err != nil && !errors.Is(f.err, yamldoc.ErrLimit):
			w.skip(f.line(0), "the file cannot be read: "+f.err.Error())
		case f.marks.has(markCheck):
			w.sweepFile(f, broken[f.name()])
		}
	}
	w.sweepTemplates()
	for _, link := range w.repo.linksOutside() {
		w.skip(Position{File: link}, "the link leads outside the repository and is not followed; commit a copy")
	}
}

var templateName = regexp.MustCompile(`\.ya?ml\.(j2|jinja2?|tpl|tmpl|tftpl|gotmpl|template)$`)

// sweepTemplates lists the checks in the files from which another tool makes YAML.
func (w *walker) sweepTemplates() {
	for name, load := range w.repo.files {
		if !templateName.MatchString(name) || w.ignored(name) {
			continue
		}
		for _, line := range w.unaccounted(load()) {
			w.skip(load().line(line), "it is in a template; lint the rendered manifest from standard input")
		}
	}
}

func (r *repo) linksOutside() []string {
	var links []string
	for link := range r.links {
		if _, err := r.resolve(link); isYAML(link) && errors.Is(err, errOutside) {
			links = append(links, link)
		}
	}
	return links
}

func (w *walker) sweepFile(f *file, reportedBroken bool) {
	if len(w.unaccounted(f)) == 0 {
		return
	}
	reason := "it is not in a Kustomization or a HelmRelease; if it is a value for a chart or a template, lint the rendered manifest from standard input"
	switch {
	case f.isTemplate() && !reportedBroken:
		reason = "it is in a template; lint the rendered manifest, as in: helm template CHART | flux-health lint -"
	case w.isLeftOut(f):
		reason = "Flux never sees the file, as .sourceignore or Flux's default patterns leave it out; lint it from standard input"
	case len(w.options.Roots) > 0 && !w.reached[f]:
		reason = "none of the given roots leads to it; add its cluster with --root DIR"
	case len(f.parsed().faults) > 0:
		if !reportedBroken {
			for _, found := range f.syntaxFaults() {
				w.result.Broken = append(w.result.Broken, Broken{At: found.at, Cause: found.cause})
			}
		}
		w.readStrays(f)
		return
	default:
		w.readStrays(f)
		if isKustomizationFile(f.path) || slices.ContainsFunc(f.objects(), func(node *yaml.Node) bool { return isOwner(kindOf(node)) || node.Kind == yaml.SequenceNode }) {
			reason = "no cluster has it: a patch replaces it, or it is in a patch that applies to no Kustomization or HelmRelease that was built; check the patch's target"
		}
	}
	for _, line := range w.unaccounted(f) {
		w.skip(f.line(line), reason)
	}
}

// mention matches the key, and a path to it in a JSON patch or a replacement.
var (
	mention     = regexp.MustCompile(`^(?:[^#]|\S#)*?(?:healthCheckExprs["']?\s*:|[/.]healthCheckExprs)`)
	schemaStart = regexp.MustCompile(`^\s*\{?\s*"?(description|type|items|\$ref)"?\s*:`)
)

// unaccounted lists the lines that have a healthCheckExprs of which nothing has been said.
func (w *walker) unaccounted(f *file) []int {
	var lines []int
	text, number := f.text(), 0
	for line := range bytes.Lines(text) {
		number, text = number+1, text[len(line):]
		if !bytes.Contains(line, []byte(blockKey)) || w.accounted[fileLine{f.name(), number}] {
			continue
		}
		// In a schema, the key is a property's name.
		if found := mention.Find(line); found != nil && !schemaStart.Match(slices.Concat(line[len(found):], text[:min(len(text), 200)])) {
			lines = append(lines, number)
		}
	}
	return lines
}

// readStrays reads, as written, the owners in a file that are not objects of any build:
// those in another kind's template, and those that no build reached.
func (w *walker) readStrays(f *file) {
	isPatch := slices.ContainsFunc(w.includers()[f.path], func(dir string) bool { return slices.Contains(w.viewFor(nil).outline(dir, nil).inputs, f) })
	for _, root := range f.objects() {
		switch {
		case !isOwner(kindOf(root)):
			w.readTemplates(f, f.parsed().source, root, yamldoc.String(root, "kind"))
		case !w.reached[f] && !isPatch:
			w.readStray(&object{kind: kindOf(root), node: root, file: f, written: f.parsed().source}, notIncluded)
		}
	}
}

func (w *walker) readTemplates(f *file, source *yamldoc.Source, root *yaml.Node, container string) {
	yamldoc.Visit(root, func(mapping *yaml.Node, _ []string) bool {
		if isOwner(kindOf(mapping)) {
			w.readStray(&object{kind: kindOf(mapping), node: mapping, file: f, written: source}, "it is a template in "+words.A(container))
			return false
		}
		if text := yamldoc.Get(mapping, "resourcesTemplate"); text != nil && strings.Contains(text.Value, blockKey) {
			inner := source.Scalar(text).Inner()
			roots, _ := yamldoc.ParseEach([]byte(withoutControlLines(text.Value))) // what does not parse is listed as skipped
			for _, document := range roots {
				w.readTemplates(f, inner, document, container)
			}
		}
		return container != ""
	})
}

var controlLine = regexp.MustCompile(`(?m)^ *<<-? *(range|end)\b.*>> *$`)

// withoutControlLines blanks a ResourceSet's loops, which repeat objects and change none. Every offset stays.
func withoutControlLines(template string) string {
	if strings.Contains(template, " if ") {
		return template
	}
	return controlLine.ReplaceAllStringFunc(template, func(line string) string { return strings.Repeat(" ", len(line)) })
}

func (w *walker) readStray(o *object, why string) {
	if !o.mayHaveExpressions() {
		return
	}
	if owner := w.readOwner(o); owner != nil {
		owner.Unsure = why
		w.result.Owners = append(w.result.Owners, owner)
	}
}
