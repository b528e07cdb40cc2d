package resourceset

import "errors"

// ProblemKind says why a result is not complete.
type ProblemKind string

const (
	// ProviderAbsent is an item of inputsFrom that matches none of the providers that were given.
	ProviderAbsent ProblemKind = "provider-absent"
	// ProviderNotStatic is a provider that gets its inputs from a forge, a registry, a service or the live cluster.
	ProviderNotStatic ProblemKind = "provider-not-static"
	// UnknownValue is a template that uses what only the operator knows: an input set's id, the clock or chance.
	// For an id its objects are still given, with a made-up number in the id's place.
	UnknownValue ProblemKind = "unknown-value"
	// InvalidSpec is a ResourceSet or a provider that the API server or the operator refuses.
	InvalidSpec ProblemKind = "invalid-spec"
	// TemplateError is a template that does not parse, fails, or gives no valid object. The operator then applies nothing.
	TemplateError ProblemKind = "template-error"
	// OverLimit is a ResourceSet that takes more work than this package allows. Rendering stops there.
	OverLimit ProblemKind = "over-limit"
)

// Problem is one reason why a result is not complete.
type Problem struct {
	Kind ProblemKind
	// Origin is the template, the item of inputsFrom or the field at fault.
	Origin Origin
	// Provider is the name of the provider at fault, if one is.
	Provider string
	// Err says what is wrong, to a user. It does not name the ResourceSet.
	Err error
}

// errUnknownValue and errOverLimit are wrapped by the errors that are no fault of the template.
var (
	errUnknownValue = errors.New("is known only in the cluster")
	errOverLimit    = errors.New("over the limit")
)

// kindOf classifies an error from rendering a template.
func kindOf(err error) ProblemKind {
	switch {
	case errors.Is(err, errOverLimit):
		return OverLimit
	case errors.Is(err, errUnknownValue):
		return UnknownValue
	}
	return TemplateError
}

func invalid(err error, path ...string) Problem {
	return Problem{Kind: InvalidSpec, Origin: Origin{Path: path}, Err: err}
}
