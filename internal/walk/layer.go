package walk

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// kustomize keeps no positions. So a built value is traced back by looking for it in the layers
// that made the object: its own document, then each patch, the last that has the value winning.

// layer is a document or a patch.
type layer struct {
	source *yamldoc.Source
	root   *yaml.Node
	// target is a patch's selector, where it has one.
	target *yaml.Node
}

// scopedLayer is a patch of a kustomization file, with the files whose objects it can reach.
type scopedLayer struct {
	layer
	reaches map[*file]bool
}

func holdsExpression(node *yaml.Node) bool {
	return len(node.Value) >= len("readyExpr") && (strings.Contains(node.Value, "xpr") && marksOf([]byte(node.Value)).has(markExpression))
}

func (o *object) mayHaveExpressions() bool { return yamldoc.Any(o.node, holdsExpression) }

// document finds the text that the object was built from.
func (o *object) document() (*yamldoc.Source, *yaml.Node) {
	if o.written != nil {
		return o.written, o.node
	}
	files := []*file{o.origin()}
	if o.origin() == nil && o.parent != nil { // a patch has replaced its annotations, and with them its origin
		files = slices.DeleteFunc(o.parent.files(), func(f *file) bool { return !f.marks.has(markKustomization | markHelmRelease) })
	}
	var (
		source *yamldoc.Source
		best   *yaml.Node
	)
	bestScore := -1
	for _, f := range files {
		for _, candidate := range f.named(o.kind.Kind, yamldoc.String(o.node, "metadata", "name")) {
			if score := likeness(candidate, o.node); score > bestScore {
				source, best, bestScore = f.parsed().source, candidate, score
			}
		}
	}
	return source, best
}

// named lists a file's documents of a kind with a name or, as a build can rename them, all of the kind.
func (f *file) named(kind, name string) []*yaml.Node {
	if f.byName == nil {
		f.byName = map[Ref][]*yaml.Node{}
		for _, node := range f.objects() {
			ref := Ref{Kind: yamldoc.String(node, "kind")}
			f.byName[ref] = append(f.byName[ref], node)
			if ref.Name = yamldoc.String(node, "metadata", "name"); ref.Name != "" {
				f.byName[ref] = append(f.byName[ref], node)
			}
		}
	}
	if exact := f.byName[Ref{Kind: kind, Name: name}]; exact != nil {
		return exact
	}
	return f.byName[Ref{Kind: kind}]
}

func likeness(written, built *yaml.Node) int {
	score := 0
	if name := yamldoc.String(written, "metadata", "name"); strings.Contains(yamldoc.String(built, "metadata", "name"), name) {
		score = 4 * len(name)
	}
	for _, keys := range [][]string{{"metadata", "namespace"}, {"spec", "path"}} {
		if yamldoc.String(written, keys...) == yamldoc.String(built, keys...) {
			score++
		}
	}
	return score
}

func (o *object) fallbackPosition() Position {
	if source, document := o.document(); document != nil {
		return source.At(document)
	}
	if o.origin() != nil {
		return o.origin().line(1)
	}
	return o.parent.pathAt()
}

// layers lists what made the object, from the least likely origin of a value to the most likely.
// The first unaimed of them are patches that seem to be for other objects.
func (o *object) layers() (layers []layer, unaimed int) {
	var patches []layer
	if u := o.parent; u != nil && o.written == nil {
		for _, patch := range u.build.patchLayers() {
			if o.origin() == nil || patch.reaches[o.origin()] {
				patches = append(patches, patch.layer)
			}
		}
		patches = append(patches, u.patchLayers()...)
	}
	source, document := o.document()
	var aimed []layer
	for _, patch := range patches {
		if patch.aimsAt(o.node) || document != nil && patch.aimsAt(document) {
			aimed = append(aimed, patch)
		} else {
			layers = append(layers, patch)
		}
	}
	if unaimed = len(layers); document != nil {
		layers = append(layers, layer{source: source, root: document})
	}
	return append(layers, aimed...), unaimed
}

// patchLayers lists the patches in the unit's own spec that hold an expression, wherever they were written.
func (u *unit) patchLayers() []layer {
	if u.patches != nil || u.object == nil || !yamldoc.Any(yamldoc.Get(u.object.node, "spec", "patches"), holdsExpression) {
		return u.patches
	}
	u.patches = []layer{} // an entry point that applies itself is its own parent
	layers, _ := u.object.layers()
	var patches []layer
	for _, l := range layers {
		patches = append(patches, l.inlinePatches()...)
	}
	u.patches = append(u.patches, patches...)
	return u.patches
}

func (l layer) inlinePatches() []layer {
	var patches []layer
	yamldoc.Visit(l.root, func(mapping *yaml.Node, _ []string) bool {
		inline := append(yamldoc.Items(yamldoc.Get(mapping, "patchesStrategicMerge")), yamldoc.Get(mapping, "patch"))
		for _, text := range inline {
			if text == nil || !holdsExpression(text) {
				continue
			}
			inner := l.source.Scalar(text).Inner()
			roots, _ := yamldoc.ParseEach([]byte(text.Value)) // kustomize reports a patch that does not parse
			for _, root := range roots {
				patches = append(patches, layer{inner, root, yamldoc.Get(mapping, "target")})
			}
		}
		return true
	})
	return patches
}

// patchLayers lists the patches in the build's kustomization files that hold an expression, in the order of their use.
func (b *build) patchLayers() []scopedLayer {
	if b.scoped {
		return b.patches
	}
	b.scoped = true
	// A component patches the objects of the folder that uses it.
	scope := map[*folder]*folder{}
	b.top.each(func(f *folder) {
		for _, component := range f.components {
			component.folder.each(func(below *folder) {
				if below.spec.Kind == "Component" {
					scope[below] = f
				}
			})
		}
	})
	b.top.each(func(f *folder) {
		layers := f.patchLayers()
		if len(layers) == 0 {
			return
		}
		reaches := map[*file]bool{}
		for _, manifest := range cmp.Or(scope[f], f).manifests() {
			reaches[manifest] = true
		}
		for _, l := range layers {
			b.patches = append(b.patches, scopedLayer{l, reaches})
		}
	})
	return b.patches
}

func (f *folder) patchLayers() []layer {
	inputs := lists.Keep(f.inputs, func(input *file) bool { return input.marks.has(markExpression) })
	if f.file == nil || len(inputs) == 0 && !f.file.marks.has(markExpression) || len(f.file.parsed().roots) == 0 {
		return nil
	}
	own := layer{source: f.file.parsed().source, root: f.file.parsed().roots[0]}
	var layers []layer
	for _, input := range inputs {
		for _, root := range input.parsed().roots {
			patch := layer{source: input.parsed().source, root: root}
			if kindOf(root).Kind == "PatchTransformer" {
				layers = append(layers, patch.inlinePatches()...)
				continue
			}
			targets := f.targetsOf(input, own.root)
			if len(targets) == 0 {
				layers = append(layers, patch)
			}
			for _, patch.target = range targets {
				layers = append(layers, patch)
			}
		}
	}
	return append(layers, own.inlinePatches()...)
}

func (f *folder) targetsOf(input *file, kustomization *yaml.Node) []*yaml.Node {
	var targets []*yaml.Node
	yamldoc.Visit(kustomization, func(mapping *yaml.Node, _ []string) bool {
		if name := yamldoc.String(mapping, "path"); name != "" && input.repo.file(path.Join(f.dir, name)) == input {
			targets = append(targets, yamldoc.Get(mapping, "target"))
		}
		return true
	})
	return targets
}

// aimsAt follows kustomize's selectors closely enough to choose between patches with the same text.
func (l layer) aimsAt(node *yaml.Node) bool {
	if l.target == nil {
		return kindOf(l.root) == kindOf(node) && yamldoc.String(l.root, "metadata", "name") == yamldoc.String(node, "metadata", "name")
	}
	for key, value := range map[string]string{
		"group": kindOf(node).Group, "kind": kindOf(node).Kind,
		"name": yamldoc.String(node, "metadata", "name"), "namespace": yamldoc.String(node, "metadata", "namespace"),
	} {
		if pattern := yamldoc.String(l.target, key); pattern != "" && pattern != value {
			if matches, _ := regexp.MatchString("^(?:"+pattern+")$", value); !matches {
				return false
			}
		}
	}
	for key, field := range map[string]string{"labelSelector": "labels", "annotationSelector": "annotations"} {
		selector, err := labels.Parse(yamldoc.String(l.target, key))
		if err == nil && !selector.Matches(labels.Set(stringsOf(yamldoc.Get(node, "metadata", field)))) {
			return false
		}
	}
	return true
}
