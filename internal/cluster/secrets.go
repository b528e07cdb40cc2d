package cluster

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/render/resourceset"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// noteSecrets remembers the values from Secrets that a report could come to quote.
// Hiding all the others too would garble messages that hold a common word by chance.
func (s *summary) noteSecrets(t *task) {
	for name := range t.outcome.Used {
		s.noteSecret(t, name, t.variables.Values[name])
	}
	for value, name := range t.outcome.Derived {
		s.noteSecret(t, name, value)
	}
}

func (s *summary) noteSecret(t *task, name, value string) {
	if value = strings.ReplaceAll(value, "\n", ""); !t.variables.secret[name] || value == "" { // Flux drops line ends too
		return
	}
	holds := func(text string) bool { return strings.Contains(text, strings.TrimSpace(value)) }
	if slices.ContainsFunc(t.outcome.Objects, func(object *manifest.Object) bool { return slices.ContainsFunc(quotable(object), holds) }) {
		s.secrets[value] = "${" + name + "}"
	}
}

// quotable lists the texts of an object that a report could quote: its identity, a version, a template's inputs, or an owner's waits.
func quotable(object *manifest.Object) []string {
	kind, part := object.Kind(), object.Get("metadata")
	if isOwner(object) || kind == manifest.Deployment || kind == manifest.InputProvider || kind.Group == manifest.Source("").Group {
		part = object.Node()
	}
	return append(scalarsIn(part), object.APIVersion(), kind.Kind)
}

// noteTemplatedSecrets adds what ResourceSets make of values from Secrets, as with upper or b64enc.
// That is the text which a rendering without those values does not give.
func (s *summary) noteTemplatedSecrets(q *queue) {
	for _, t := range q.tasks {
		if t.rendered == nil || len(s.secrets) == 0 {
			continue
		}
		inputs := append([]*manifest.Object{t.object}, q.store.all(t.site, manifest.InputProvider)...)
		for _, secret := range slices.Sorted(maps.Keys(s.secrets)) {
			holds := func(node *yaml.Node) bool { return strings.Contains(node.Value, secret) }
			if slices.ContainsFunc(inputs, func(input *manifest.Object) bool { return yamldoc.Any(input.Node(), holds) }) {
				s.noteMadeOf(secret, t, inputs)
			}
		}
	}
}

func (s *summary) noteMadeOf(secret string, t *task, inputs []*manifest.Object) {
	masked, public := make([]map[string]any, len(inputs)), map[string]bool{}
	for i, input := range inputs {
		fields := manifest.NodeOf(input.Map())
		yamldoc.Any(fields, func(node *yaml.Node) bool {
			node.Value = strings.ReplaceAll(node.Value, secret, "masked")
			public[node.Value] = true
			return false
		})
		masked[i] = manifest.New(fields, nil).Map()
	}
	for _, made := range resourceset.Render(masked[0], masked[1:]).Objects {
		for _, text := range quotable(manifest.FromMap(made.Value, "")) {
			public[text] = true
		}
	}
	template := strings.Join(slices.Collect(maps.Keys(public)), "\n")
	for _, text := range slices.Concat(lists.Map(t.outcome.Objects, quotable)...) {
		if !strings.Contains(template, text) && !strings.Contains(text, secret) {
			s.secrets[text] = s.secrets[secret]
		}
	}
}

// taints reports text that has one of the values from a Secret in it.
func (v *variables) taints(text string) bool {
	for name, value := range v.Values {
		if value = strings.TrimSpace(value); v.secret[name] && value != "" && strings.Contains(text, value) {
			return true
		}
	}
	return false
}
