package walk

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

const blockKey = "healthCheckExprs"

// fragment is a value that a layer puts at a path of the object.
type fragment struct {
	writtenField
	// path has "#" for each step into a list.
	path []string
	// rank is the place of its layer.
	rank int
	// mention is the key or the JSON pointer that names the block, for the fragments in one.
	mention *yaml.Node
}

// tracer finds the text behind the values of one object.
type tracer struct {
	fragments []fragment
	used      map[*yaml.Node]bool
	fallback  Position
	// accounted is told of each mention of the block that a value is traced to.
	accounted func(Position)
}

func newTracer(o *object, accounted func(Position)) *tracer {
	t := &tracer{used: map[*yaml.Node]bool{}, fallback: o.fallbackPosition(), accounted: accounted}
	layers, unaimed := o.layers()
	for rank, l := range layers {
		if l.root.Kind != yaml.SequenceNode {
			t.add(fragment{writtenField: writtenField{source: l.source, Pair: yamldoc.Pair{Value: l.root}}, rank: rank})
			continue
		}
		for _, operation := range yamldoc.Items(l.root) {
			pointer, value := yamldoc.Get(operation, "path"), yamldoc.Get(operation, "value")
			if pointer == nil {
				continue
			}
			if op := yamldoc.String(operation, "op"); value != nil && op != "test" {
				t.add(fragment{writtenField{source: l.source, Pair: yamldoc.Pair{Value: value}}, pointerPath(pointer.Value), rank, pointer})
			} else if rank >= unaimed {
				accounted(l.source.At(pointer)) // it has had its effect, and adds no text
			}
		}
	}
	return t
}

func pointerPath(pointer string) []string {
	steps := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for i, step := range steps {
		if strings.Trim(step, "0123456789-") == "" {
			steps[i] = "#"
		}
	}
	return steps
}

// add records a fragment and those below it, as far as they can hold an expression.
func (t *tracer) add(f fragment) {
	t.fragments = append(t.fragments, f)
	inBlock := slices.Contains(f.path, blockKey)
	pairs := yamldoc.Pairs(f.Value)
	for i, pair := range pairs {
		if !inBlock && !holdsExpression(pair.Key) && !yamldoc.Any(pair.Value, holdsExpression) {
			continue
		}
		below := fragment{writtenField{source: f.source, Pair: pair}, append(slices.Clip(f.path), pair.Key.Value), f.rank, f.mention}
		if holdsExpression(pair.Key) {
			below.mention = pair.Key
		}
		if i+1 < len(pairs) {
			below.next = pairs[i+1].Key
		}
		t.add(below)
	}
	for _, item := range yamldoc.Items(f.Value) {
		t.add(fragment{writtenField{source: f.source, Pair: yamldoc.Pair{Value: item}}, append(slices.Clip(f.path), "#"), f.rank, f.mention})
	}
}

// best returns the last fragment at a path among those with the highest score above zero.
func (t *tracer) best(path []string, score func(fragment) int) (best fragment, found bool) {
	top := 1
	for _, f := range t.fragments {
		if !slices.Equal(f.path, path) {
			continue
		}
		if s := score(f); s >= top {
			best, found, top = f, true, s
		}
	}
	return best, found
}

func (t *tracer) account(f fragment) {
	if f.mention != nil {
		t.accounted(f.source.At(f.mention))
	}
}

// field traces one key by its path alone, preferring text that gives its value.
func (t *tracer) field(path []string, built *yaml.Node) *Field {
	written, _ := t.best(path, func(f fragment) int { return 1 + count(gives(f.Value, built)) })
	t.account(written)
	return newField(path[len(path)-1], yamldoc.Value(built), written.writtenField, t.fallback)
}

func count(truth bool) int {
	if truth {
		return 1
	}
	return 0
}

var entryPath = []string{"spec", blockKey, "#"}

// entry traces an item of the block. Trace the items last first, since a patch appends.
func (t *tracer) entry(built *yaml.Node) *Entry {
	written, found := t.best(entryPath, func(f fragment) int {
		if t.used[f.Value] {
			return 0
		}
		score := count(built.Kind != yaml.MappingNode && f.Value.Kind == built.Kind || len(built.Content)+len(f.Value.Content) == 0)
		for _, pair := range yamldoc.Pairs(built) {
			weight := 1 + 3*count(pair.Key.Value == "kind" || pair.Key.Value == "apiVersion")
			score += weight * count(gives(yamldoc.Get(f.Value, pair.Key.Value), pair.Value))
		}
		return score
	})
	entry := &Entry{At: t.fallback, NotAMapping: built.Kind != yaml.MappingNode}
	if found {
		t.used[written.Value], entry.At = true, written.source.At(firstNode(written.Value))
		t.account(written)
	}
	for _, pair := range yamldoc.Pairs(built) {
		own := yamldoc.Get(written.Value, pair.Key.Value)
		field, _ := t.best(append(slices.Clip(entryPath), pair.Key.Value), func(f fragment) int {
			switch same := gives(f.Value, pair.Value); {
			case same && f.Key == nil && f.rank > written.rank: // a JSON patch of this one field
				return 4
			case f.Value == own:
				return 1 + 2*count(same)
			default:
				return 2 * count(same)
			}
		})
		t.account(field)
		entry.Fields = append(entry.Fields, newField(pair.Key.Value, yamldoc.Value(pair.Value), field.writtenField, entry.At))
	}
	// A build may sort the keys.
	slices.SortStableFunc(entry.Fields, func(a, b *Field) int { return strings.Compare(a.Key, b.Key) })
	return entry
}

// firstNode skips a mapping's anchor, which may stand on the line before.
func firstNode(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.MappingNode && len(node.Content) > 0 {
		return node.Content[0]
	}
	return node
}

var variablePattern = regexp.MustCompile(`(\\\$)+\\\{.*?\\\}(\\\})*|(\\\$){2,}`)

// gives reports that written text, with its variables substituted, can be a built value.
func gives(written, built *yaml.Node) bool {
	switch {
	case written == nil || written.Kind != built.Kind:
		return false
	case written.Kind != yaml.ScalarNode || written.Value == built.Value:
		return true
	case !hasVariable(written):
		return false
	}
	matches, _ := regexp.MatchString("(?s)^"+variablePattern.ReplaceAllString(regexp.QuoteMeta(written.Value), ".*")+"$", built.Value)
	return matches
}
