package walk

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// reference matches the start of ${NAME...}, up to an operator that gives a default.
var reference = regexp.MustCompile(`\$\{#?([A-Za-z_]\w*)(:?[-=])?[^${}]*\}?`)

// substitute returns a part of an object as its variables make it. A variable that is not known stays as it is written,
// so that what depends on it is listed as skipped and never judged on an empty string.
func (u *unit) substitute(o *object, part *yaml.Node) *yaml.Node {
	const offSwitch = "kustomize.toolkit.fluxcd.io/substitute"
	if yamldoc.String(o.node, "metadata", "labels", offSwitch) == "disabled" || yamldoc.String(o.node, "metadata", "annotations", offSwitch) == "disabled" {
		return part
	}
	var scalars []*yaml.Node
	copied := yamldoc.Expand(part)
	yamldoc.Any(copied, func(node *yaml.Node) bool {
		if hasVariable(node) {
			scalars = append(scalars, node)
		}
		return false
	})
	if err := u.substituteIn(scalars); err != nil {
		failure := fault{cause: fmt.Sprintf("variable substitution fails in %s %s: %s", o.kind.Kind, yamldoc.String(o.node, "metadata", "name"), shorten(err))}
		if o.origin() != nil {
			failure.at = o.origin().line(1)
		}
		if !slices.Contains(u.faults, failure) {
			u.faults = append(u.faults, failure)
		}
		return part
	}
	return copied
}

// substituteIn runs Flux's substitution. It takes a whole object through YAML and JSON four times, so it gets only the scalars that can change.
func (u *unit) substituteIn(scalars []*yaml.Node) error {
	values, growth := u.valuesFor(scalars)
	if growth > yamldoc.MaxAliasBytes {
		return fmt.Errorf("its variables expand past the limit of %d MiB", yamldoc.MaxAliasBytes>>20)
	}
	holder := &yaml.Node{Kind: yaml.MappingNode}
	key := func(i int) string { return fmt.Sprint("v", i) }
	for i, scalar := range scalars {
		holder.Content = append(holder.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key(i)}, scalar)
	}
	owner := unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"postBuild": map[string]any{"substitute": values}}}}
	substituted, err := fluxkustomize.SubstituteVariables(context.Background(), nil, owner, &resource.Resource{RNode: *kyaml.NewRNode(holder)},
		fluxkustomize.SubstituteWithDryRun(true), fluxkustomize.SubstituteWithAlways(true))
	if err != nil {
		return err
	}
	results := map[string]*yaml.Node{}
	for _, pair := range yamldoc.Pairs(substituted.YNode()) {
		results[pair.Key.Value] = pair.Value
	}
	for i, scalar := range scalars {
		*scalar = *cmp.Or(results[key(i)], scalar)
	}
	return nil
}

// valuesFor returns the variables that some scalars name, and the bytes that they add.
func (u *unit) valuesFor(scalars []*yaml.Node) (values map[string]any, growth int) {
	values = map[string]any{}
	for _, scalar := range scalars {
		for _, found := range reference.FindAllStringSubmatch(scalar.Value, -1) {
			name, hasDefault := found[1], found[2] != ""
			known, defined := u.variables[name]
			switch {
			case defined && !known.encrypted:
				values[name], growth = known.value, growth+len(known.value)
				if known.secret {
					u.cluster.keepSecret(found[0], name, known.value)
				}
			case defined || !hasDefault:
				values[name] = "${" + name + "}"
			}
		}
	}
	return values, growth
}

// keepSecret notes a Secret's value, and what an expression such as ${NAME^^} makes of it, so that no output shows them.
func (w *walker) keepSecret(expression, name, value string) {
	value = strings.ReplaceAll(value, "\n", "")
	w.result.Secrets[value] = "${" + name + "}"
	if changed, err := envsubst.Eval(expression, func(string) (string, bool) { return value, true }); err == nil {
		w.result.Secrets[changed] = "${" + name + "}"
	}
	delete(w.result.Secrets, "")
}
