package walk

import (
	"encoding/base64"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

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
	variables := map[string]variable{}
	if u.object == nil || u.object.get("spec", "postBuild") == nil {
		// What applies an entry point may not be in the repository, so there the user's word stands for its postBuild.
		if u.parent == nil && len(u.cluster.options.Variables) > 0 {
			u.variables = u.withGiven(variables)
		}
		return
	}
	sources := u.variableSources()
	for _, source := range sources {
		if holder := u.holderOf(source); holder != nil {
			maps.Copy(variables, variablesIn(holder))
		}
	}
	for name, value := range stringsOf(u.object.get("spec", "postBuild", "substitute")) {
		variables[name] = variable{value: value, encrypted: strings.HasPrefix(value, "ENC[")}
	}
	variables = u.withGiven(variables)
	if len(variables)+len(sources) > 0 || u.object.text("spec", "postBuild", "substituteStrategy") == "Always" {
		u.variables = variables
	}
}

func (u *unit) withGiven(variables map[string]variable) map[string]variable {
	for name, value := range u.cluster.options.Variables {
		variables[name] = variable{value: value}
	}
	return variables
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
