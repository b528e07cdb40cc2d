package walk

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// variable is the value of a postBuild variable. One that is encrypted has none.
type variable struct {
	value             string
	secret, encrypted bool
}

// variableSource is an item of postBuild.substituteFrom.
type variableSource struct {
	kind            schema.GroupKind
	namespace, name string
}

func (u *unit) variableSources() []variableSource {
	var sources []variableSource
	for _, item := range u.object.list("spec", "postBuild", "substituteFrom") {
		kind := schema.GroupKind{Kind: yamldoc.String(item, "kind")}
		sources = append(sources, variableSource{kind, u.object.ref().Namespace, yamldoc.String(item, "name")})
	}
	return sources
}

// loadVariables gathers them in Flux's order, and leaves them nil where Flux substitutes nothing.
func (u *unit) loadVariables() {
	if u.object == nil || u.object.get("spec", "postBuild") == nil {
		return
	}
	variables := map[string]variable{}
	sources := u.variableSources()
	for _, source := range sources {
		if holder := u.holderOf(source); holder != nil {
			maps.Copy(variables, variablesIn(holder))
		}
	}
	for name, value := range stringsOf(u.object.get("spec", "postBuild", "substitute")) {
		variables[name] = variable{value: value, encrypted: strings.HasPrefix(value, "ENC[")}
	}
	for name, value := range u.cluster.options.Variables {
		variables[name] = variable{value: value}
	}
	if len(variables)+len(sources) > 0 || u.object.text("spec", "postBuild", "substituteStrategy") == "Always" {
		u.variables = variables
	}
}

// holderOf finds a ConfigMap or a Secret in the cluster, in the unit's own build, or applied by hand at bootstrap.
func (u *unit) holderOf(source variableSource) *object {
	if found := u.cluster.find(source.kind, source.namespace, source.name); found != nil {
		return found
	}
	for _, own := range u.objects {
		if own.kind == source.kind && own.is(source.namespace, source.name) {
			return own
		}
	}
	if !u.cluster.alone {
		return nil // it may be another cluster's
	}
	if written := u.cluster.written(markVariables, source.kind, source.name); len(written) == 1 && written[0].is(source.namespace, source.name) {
		return written[0]
	}
	return nil
}

func variablesIn(holder *object) map[string]variable {
	variables := map[string]variable{}
	secret := holder.kind == kindSecret
	for _, field := range []string{"data", "stringData"} {
		for name, value := range stringsOf(holder.get(field)) {
			encrypted := strings.HasPrefix(value, "ENC[") || isPlaceholder(value) && secret && field == "data"
			if secret && field == "data" && !encrypted {
				decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(value), ""))
				value, encrypted = string(decoded), err != nil || strings.HasPrefix(string(decoded), "ENC[")
			}
			variables[name] = variable{value: value, secret: secret, encrypted: encrypted}
		}
	}
	return variables
}

// reference matches the start of ${NAME...}, up to an operator that gives a default.
var reference = regexp.MustCompile(`\$\{#?([A-Za-z_]\w*)(:?[-=])?[^${}]*\}?`)

// substitute runs Flux's substitution. A variable that is not known stays as it is written,
// so that what depends on it is listed as skipped and never judged on an empty string.
func (u *unit) substitute(o *object) *yaml.Node {
	values, growth := map[string]any{}, 0
	yamldoc.Any(o.node, func(node *yaml.Node) bool {
		if !hasVariable(node) {
			return false
		}
		for _, found := range reference.FindAllStringSubmatch(node.Value, -1) {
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
		return false
	})
	if growth > yamldoc.MaxAliasBytes {
		return u.failSubstitution(o, fmt.Sprintf("its variables expand past the limit of %d MiB", yamldoc.MaxAliasBytes>>20))
	}
	owner := unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"postBuild": map[string]any{"substitute": values}}}}
	copied := &resource.Resource{RNode: *kyaml.NewRNode(yamldoc.Expand(o.node))}
	substituted, err := fluxkustomize.SubstituteVariables(context.Background(), nil, owner, copied,
		fluxkustomize.SubstituteWithDryRun(true), fluxkustomize.SubstituteWithAlways(true))
	switch {
	case err != nil:
		return u.failSubstitution(o, shorten(err))
	case substituted == nil: // turned off for this object
		return o.node
	}
	return substituted.YNode()
}

func (u *unit) failSubstitution(o *object, cause string) *yaml.Node {
	failure := fault{cause: fmt.Sprintf("variable substitution fails in %s %s: %s", o.kind.Kind, yamldoc.String(o.node, "metadata", "name"), cause)}
	if o.origin() != nil {
		failure.at = o.origin().line(1)
	}
	u.faults = append(u.faults, failure)
	return o.node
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
