package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Variables are those of a Kustomization's postBuild.
type Variables struct {
	Values map[string]string
	// Encrypted names those that exist and whose values are not known. They stay as they are written.
	Encrypted map[string]bool
	// Complete reports that all their sources were found. Only then is a variable that is not set as in Flux:
	// empty or, with Strict, a failure. Otherwise it stays as it is written, unless it has a default.
	Complete, Strict bool
}

// Substituted is what variables make of some objects. Its maps are nil when they are empty.
type Substituted struct {
	// Objects has one for each that was given: the same pointer if it did not change, or if substitution failed in it.
	// Flux applies only those that pass IsApplied.
	Objects  []*manifest.Object
	Problems []Problem
	// Unset holds the first use of each variable that is not set and has no default there.
	Unset map[string]yamldoc.Position
	// Used holds every variable that an object names, set or not.
	Used map[string]bool
	// Derived maps what an expression such as ${NAME^^} gave to the variable's name, so that a secret can be hidden in that form too.
	Derived map[string]string
}

// Substitute does Flux's postBuild substitution. Flux does none where there is no variable, unless its strategy is Always,
// and that is for the caller to decide.
func Substitute(objects []*manifest.Object, variables Variables) Substituted {
	s := substitution{Variables: variables}
	s.Objects = slices.Clone(objects)
	if name, found := variables.invalidName(); found && slices.ContainsFunc(objects, isSubstituted) {
		cause := fmt.Sprintf("variable substitution fails: %q is not a valid name; use only letters, digits and _", name)
		s.Problems = append(s.Problems, Problem{Kind: SubstitutionFails, Cause: cause})
	}
	for i, o := range objects {
		if !yamldoc.Any(o.Node(), hasVariable) || !isSubstituted(o) {
			continue
		}
		node, err := s.object(o)
		if err == nil {
			s.Objects[i] = o.WithNode(node)
			continue
		}
		problem := Problem{Kind: SubstitutionFails, At: o.At(), Cause: fmt.Sprintf("variable substitution fails in %s %s: %v", o.Kind().Kind, o.Name(), err)}
		if errors.Is(err, yamldoc.ErrLimit) {
			problem.Kind = OverLimit
		}
		s.Problems = append(s.Problems, problem)
	}
	return s.Substituted
}

func hasVariable(node *yaml.Node) bool {
	return strings.Contains(node.Value, "${") || strings.Contains(node.Value, "$$")
}

func isSubstituted(o *manifest.Object) bool {
	const key = "kustomize.toolkit.fluxcd.io/substitute"
	return o.Text("metadata", "labels", key) != fluxkustomize.DisabledValue && o.Text("metadata", "annotations", key) != fluxkustomize.DisabledValue
}

// invalidName returns the first name that Flux refuses.
func (v Variables) invalidName() (string, bool) {
	var invalid []string
	for name := range v.Values {
		if !IsVariableName(name) {
			invalid = append(invalid, name)
		}
	}
	for name := range v.Encrypted {
		if !IsVariableName(name) {
			invalid = append(invalid, name)
		}
	}
	if invalid == nil {
		return "", false
	}
	return slices.Min(invalid), true
}

// substitution is one call of Substitute.
type substitution struct {
	Variables
	Substituted
}

// isUnknown reports a reference that has to stay as it is written.
func (v Variables) isUnknown(r reference) bool {
	_, isSet := v.Values[r.name]
	return v.Encrypted[r.name] || !isSet && !v.Complete && !r.hasDefault() && IsVariableName(r.name)
}

// value returns a variable as Flux inserts it.
func (v Variables) value(name string) string { return strings.ReplaceAll(v.Values[name], "\n", "") }

func (s *substitution) object(o *manifest.Object) (*yaml.Node, error) {
	var failure error
	growth, sure := 0, true
	node := yamldoc.Rewrite(o.Node(), func(scalar, parent *yaml.Node, isKey bool) *yaml.Node {
		if !hasVariable(scalar) {
			return scalar
		}
		references := referencesIn(scalar.Value)
		if growth += s.growth(references); growth > yamldoc.MaxAliasBytes {
			failure = fmt.Errorf("its variables expand past the %w of %d MiB", yamldoc.ErrLimit, yamldoc.MaxAliasBytes>>20)
			return scalar
		}
		if s.note(o, references); failure == nil {
			failure = s.sureFailure(references)
		}
		if sure = sure && !isKey && failure == nil; !sure {
			return scalar
		}
		changed := s.scalar(place{scalar, parent, o.Node()}, references)
		sure = changed != nil
		return cmp.Or(changed, scalar)
	})
	if failure == nil && !sure {
		return s.withFlux(o.Node())
	}
	return node, failure
}

// growth bounds the bytes that the references of one scalar add. One that replaces all matches repeats those inside it.
func (v Variables) growth(references []reference) (total int) {
	for _, r := range slices.Backward(references) {
		size := len(v.Values[r.name])
		if strings.HasPrefix(r.operation, "//") && r.isClosed() {
			size *= len(r.operation)
		} else if strings.HasPrefix(r.operation, "//") {
			size *= len(r.operation) + total
		}
		total = min(total+size, yamldoc.MaxAliasBytes+1)
	}
	return total
}

// note fills in what a caller learns of the variables.
func (s *substitution) note(o *manifest.Object, references []reference) {
	for _, r := range references {
		put(&s.Used, r.name, true)
		_, isSet := s.Values[r.name]
		_, isNoted := s.Unset[r.name]
		switch {
		case s.Encrypted[r.name]:
		case !isSet && !r.hasDefault() && !isNoted:
			put(&s.Unset, r.name, positionOf(o, r))
		case isSet && !r.isBare() && !r.hasDefault():
			if text, err := envsubst.Eval(r.text, func(string) (string, bool) { return s.value(r.name), true }); err == nil && text != "" {
				put(&s.Derived, text, r.name)
			}
		}
	}
}

func put[V any](into *map[string]V, key string, value V) {
	if *into == nil {
		*into = map[string]V{}
	}
	(*into)[key] = value
}

// positionOf finds a reference in an object's own document. One that a patch gave stands at the object.
func positionOf(o *manifest.Object, r reference) yamldoc.Position {
	var holder *yaml.Node
	origin := o.Origin()
	if !yamldoc.Any(origin.Document, func(node *yaml.Node) bool { holder = node; return strings.Contains(node.Value, r.text) }) {
		return o.At()
	}
	return origin.Source.Search(holder, "${"+r.name)
}

// withFlux runs Flux's own substitution on a whole object.
func (v Variables) withFlux(node *yaml.Node) (_ *yaml.Node, err error) {
	defer recoverInto(&err)
	values := map[string]any{}
	node = yamldoc.Rewrite(node, func(scalar, _ *yaml.Node, _ bool) *yaml.Node {
		if !hasVariable(scalar) {
			return scalar
		}
		references := referencesIn(scalar.Value)
		for i, r := range references {
			if value, isSet := v.Values[r.name]; v.isUnknown(r) && isNested(references, i) {
				values[r.name] = "${" + r.name + "}"
			} else if isSet && IsVariableName(r.name) {
				values[r.name] = value
			}
		}
		return yamldoc.NewString(v.escapeUnknown(scalar.Value, references))
	})
	whole := &resource.Resource{RNode: *kyaml.NewRNode(yamldoc.Unfold(yamldoc.Expand(node)))}
	text, err := whole.AsYAML()
	if err != nil {
		return nil, errors.New("it cannot be written as JSON")
	}
	owner := unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"postBuild": map[string]any{"substitute": values}}}}
	strict := v.Strict && v.Complete
	if _, err = fluxkustomize.SubstituteVariables(context.Background(), nil, owner, whole,
		fluxkustomize.SubstituteWithDryRun(true), fluxkustomize.SubstituteWithAlways(true), fluxkustomize.SubstituteWithStrict(strict)); err == nil {
		return nodeOf(whole)
	}
	// Flux's error may quote a value. Those of envsubst do not.
	if _, err := envsubst.Eval(string(text), func(name string) (string, bool) { return "", !strict || values[name] != nil }); err != nil {
		return nil, err
	}
	return nil, errors.New("a value leaves YAML that does not parse")
}

// escapeUnknown doubles the dollar sign of each well-formed reference that has to stay as it is written.
func (v Variables) escapeUnknown(text string, references []reference) string {
	for i, r := range slices.Backward(references) {
		if !v.isUnknown(r) || isNested(references, i) {
			continue
		}
		if _, err := envsubst.Parse(r.text); err == nil {
			text = text[:r.start] + "$" + text[r.start:]
		}
	}
	return text
}
