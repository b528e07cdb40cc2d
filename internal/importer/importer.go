// Package importer turns objects from a cluster into a shape file.
package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxhealth/flux-health/shapes"
)

const header = `# Each class below is a proposal. Correct it, say what the state means, and delete its "unconfirmed" line.
# Names, addresses and other free text were replaced. Read the messages before you commit this file.
`

type file struct {
	Version    int      `yaml:"version"`
	Operator   string   `yaml:"operator"`
	APIVersion string   `yaml:"apiVersion"`
	Kind       string   `yaml:"kind"`
	Shapes     []*shape `yaml:"shapes"`
	Stories    []story  `yaml:"stories,omitempty"`
}

type shape struct {
	ID          string              `yaml:"id"`
	Class       shapes.Class        `yaml:"class"`
	Unconfirmed bool                `yaml:"unconfirmed"`
	Meaning     string              `yaml:"meaning"`
	Evidence    []map[string]string `yaml:"evidence,flow"`
	Object      map[string]any      `yaml:"object"`
}

type story struct {
	Name  string `yaml:"name"`
	Steps []step `yaml:"steps"`
}

type step struct {
	Shape string `yaml:"shape"`
}

// Import writes a shape file for objects of one kind, in the order in which they were seen.
// Each distinct state is one shape, and each object's states are a story.
func Import(objects []map[string]any, catalogue *shapes.Catalogue) ([]byte, error) {
	histories, err := historiesOf(objects)
	if err != nil {
		return nil, err
	}
	first := histories[0][0]
	out := file{Version: 1, Operator: first.GroupVersionKind().Group, APIVersion: first.GetAPIVersion(), Kind: first.GetKind()}
	known, err := catalogue.Kind(first.GroupVersionKind().GroupKind())
	switch {
	case err == nil:
		out.Operator = known.Operator.Name
	case !errors.Is(err, shapes.ErrNotCatalogued):
		return nil, err
	case out.Operator == "":
		out.Operator = "core"
	}
	byState := map[string]*shape{}
	for _, history := range histories {
		var steps []step
		for _, seen := range statesOf(history, known) {
			if byState[seen.key] == nil {
				byState[seen.key] = out.add(seen)
			}
			if next := (step{byState[seen.key].ID}); len(steps) == 0 || steps[len(steps)-1] != next {
				steps = append(steps, next)
			}
		}
		if (len(steps) > 1 || len(histories) == 1) && !slices.ContainsFunc(out.Stories, func(s story) bool { return slices.Equal(s.Steps, steps) }) {
			out.Stories = append(out.Stories, story{fmt.Sprintf("imported history %d", len(out.Stories)+1), steps})
		}
	}
	text := bytes.NewBufferString(header)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(out), encoder.Close())
	return text.Bytes(), err
}

// historiesOf groups the objects by namespace and name.
func historiesOf(objects []map[string]any) ([][]unstructured.Unstructured, error) {
	var histories [][]unstructured.Unstructured
	places, kinds := map[string]int{}, map[string]bool{}
	for i, fields := range objects {
		object := unstructured.Unstructured{Object: fields}
		if object.GetKind() == "" || object.GetAPIVersion() == "" {
			return nil, fmt.Errorf("object %d has no apiVersion or no kind", i+1)
		}
		kinds[object.GroupVersionKind().GroupKind().String()] = true
		name := object.GetNamespace() + "/" + object.GetName()
		if _, known := places[name]; !known {
			places[name], histories = len(histories), append(histories, nil)
		}
		histories[places[name]] = append(histories[places[name]], object)
	}
	switch {
	case len(kinds) == 0:
		return nil, errors.New("the input holds no object")
	case len(kinds) > 1:
		return nil, fmt.Errorf("a shape file is for one kind, and the input has %s; choose with --kind", strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	return histories, nil
}

// state is one object at one moment, with its private values replaced.
type state struct {
	object map[string]any
	// key is equal for two states that a health check has no reason to tell apart.
	key   string
	class shapes.Class
}

func statesOf(history []unstructured.Unstructured, known *shapes.Kind) []state {
	scrub := newScrubber(history)
	states := make([]state, len(history))
	stale := false
	for i, seen := range history {
		object := scrub.object(seen)
		// The status is the last generation's from an edit until the operator next writes it.
		unchanged := i > 0 && fmt.Sprint(seen.Object["status"]) == fmt.Sprint(history[i-1].Object["status"])
		stale = unchanged && (stale || seen.GetGeneration() != history[i-1].GetGeneration()) || isBehind(seen)
		if states[i].class = propose(object, known); stale && states[i].class == shapes.Healthy {
			states[i].class = shapes.Stale
		}
		key, _ := json.Marshal([]any{essence(object["status"]), states[i].class == shapes.Stale, isBehind(seen)}) // it came from JSON
		states[i].object, states[i].key = object, string(key)
	}
	return states
}

func isBehind(object unstructured.Unstructured) bool {
	observed, found, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	return found && observed != object.GetGeneration()
}

var (
	wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notInID      = regexp.MustCompile(`[^a-z0-9]+`)
)

func (f *file) add(seen state) *shape {
	label := shapes.Label(seen.object)
	first, _, _ := strings.Cut(label, ",")
	if seen.class == shapes.Stale {
		first += " stale"
	}
	// The prefix keeps it from taking the place of a built-in shape.
	base := strings.Trim(notInID.ReplaceAllString("seen-"+strings.ToLower(wordBoundary.ReplaceAllString(first, "$1-$2")), "-"), "-")
	added := &shape{
		ID: base, Class: seen.class, Unconfirmed: true, Meaning: "Seen in a cluster: " + label + ".",
		Evidence: []map[string]string{{"recorded": "imported from a cluster"}}, Object: seen.object,
	}
	for n := 2; slices.ContainsFunc(f.Shapes, func(other *shape) bool { return other.ID == added.ID }); n++ {
		added.ID = fmt.Sprintf("%s-%d", base, n)
	}
	f.Shapes = append(f.Shapes, added)
	return added
}
