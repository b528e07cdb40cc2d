package resourceset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// provider is the ResourceSet itself or a Static ResourceSetInputProvider, with the input sets that it gives.
type provider struct {
	apiVersion, kind, name, namespace string
	sets                              []values
}

func newProvider[Spec any](m manifest[Spec], kind string, sets ...values) provider {
	return provider{apiVersion: m.APIVersion, kind: kind, name: m.Metadata.Name, namespace: m.Metadata.Namespace, sets: sets}
}

// resolveProviders returns the providers whose inputs are known: the ResourceSet itself, and then the others by name.
func resolveProviders(set manifest[setSpec], inCluster []map[string]any) (known []provider, problems []Problem) {
	if len(set.Spec.Inputs) > 0 {
		known = append(known, newProvider(set, Kind, set.Spec.Inputs...))
	}
	candidates := map[string]*unstructured.Unstructured{}
	for _, value := range inCluster {
		if object := (&unstructured.Unstructured{Object: value}); object.GetNamespace() == set.Metadata.Namespace {
			candidates[object.GetName()] = object
		}
	}
	referredAt := map[string]Origin{}
	for i, reference := range set.Spec.InputsFrom {
		origin := Origin{Path: []string{"spec", "inputsFrom", strconv.Itoa(i)}}
		names, err := reference.match(candidates)
		switch {
		case err != nil:
			problems = append(problems, invalid(err, origin.Path...))
		case len(names) == 0:
			problems = append(problems, Problem{Kind: ProviderAbsent, Origin: origin, Provider: reference.Name, Err: reference.absence()})
		}
		for _, name := range names {
			if _, repeated := referredAt[name]; !repeated {
				referredAt[name] = origin
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(referredAt)) {
		report := func(kind ProblemKind, err error) {
			problems = append(problems, Problem{Kind: kind, Origin: referredAt[name], Provider: name, Err: fmt.Errorf("%s %s: %w", ProviderKind, name, err)})
		}
		switch decoded, err := decode[providerSpec](candidates[name].Object); {
		case err != nil:
			report(InvalidSpec, err)
		case decoded.Spec.Type == "":
			report(InvalidSpec, errors.New("it has no spec.type"))
		case decoded.Spec.Type != "Static":
			report(ProviderNotStatic, fmt.Errorf("inputs of type %s are known only in the cluster", decoded.Spec.Type))
		default:
			delete(decoded.Spec.DefaultValues, idKey) // the operator exports its own
			known = append(known, newProvider(decoded, ProviderKind, decoded.Spec.DefaultValues))
		}
	}
	return known, problems
}

// match returns the names of the providers that a reference means, in no order.
func (r providerReference) match(candidates map[string]*unstructured.Unstructured) (names []string, err error) {
	if (r.Name == "") == (r.Selector == nil) {
		return nil, errors.New("an item of inputsFrom needs either a name or a selector")
	}
	selector, err := metav1.LabelSelectorAsSelector(r.Selector) // with none, it matches nothing
	if err != nil {
		return nil, err
	}
	for name, candidate := range candidates {
		if r.Selector == nil && name == r.Name || selector.Matches(labels.Set(candidate.GetLabels())) {
			names = append(names, name)
		}
	}
	return names, nil
}

func (r providerReference) absence() error {
	if r.Selector != nil {
		return fmt.Errorf("no %s in its namespace matches the selector %s", ProviderKind, metav1.FormatLabelSelector(r.Selector))
	}
	return fmt.Errorf("no %s in its namespace is named %s", ProviderKind, r.Name)
}
