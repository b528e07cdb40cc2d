package flux

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// stagedKind is one kind, or the kinds of any group that end in KindSuffix.
type stagedKind struct {
	Group, Kind string
	KindSuffix  string `yaml:"kindSuffix"`
	Since       Release
}

// ApplyWaitsFor reports whether a Kustomization's apply itself waits for objects of a kind, before it applies the rest.
// It does so with the owner's entries, without wait or healthChecks, and does not fail fast.
func (r Release) ApplyWaitsFor(kind schema.GroupKind) bool {
	return slices.ContainsFunc(data().Apply.WaitsFor, func(staged stagedKind) bool {
		if staged.KindSuffix != "" {
			return r.atLeast(staged.Since) && strings.HasSuffix(kind.Kind, staged.KindSuffix)
		}
		return r.atLeast(staged.Since) && kind.Group == staged.Group && strings.EqualFold(kind.Kind, staged.Kind)
	})
}

// ApplyWaitTimeout returns how long that wait lasts, for a Kustomization with the given timeout.
func (r Release) ApplyWaitTimeout(ownerTimeout time.Duration) time.Duration {
	if r.Has(StagedApply) {
		return data().Apply.StageTimeout
	}
	return ownerTimeout
}

// When says in which reconciliations an object is skipped.
type When string

// The values of When.
const (
	Never  When = ""
	Always When = "always"
	// OnceItExists is every reconciliation but the one that creates the object.
	OnceItExists When = "once it exists"
)

// Skip is a label or annotation that makes a Kustomization pass over an object. The zero value is none.
type Skip struct {
	When When
	// Key and Value are as Flux's docs spell them.
	Key, Value string
}

// ApplySkips returns what makes a Kustomization's apply skip an object with this metadata. That is alike in every release.
func ApplySkips(labels, annotations map[string]string) Skip {
	for _, skip := range data().Apply.Skips {
		if strings.EqualFold(labels[skip.Key], skip.Value) || strings.EqualFold(annotations[skip.Key], skip.Value) {
			return skip
		}
	}
	return Skip{}
}

// WaitSkips returns what makes wait: true leave out an object with this metadata. An item of healthChecks is never left out.
func (r Release) WaitSkips(labels, annotations map[string]string) Skip {
	if !r.Has(WaitOmitsSkipped) {
		return Skip{}
	}
	return ApplySkips(labels, annotations)
}

// ResourceSetWait returns the current clause with which a ResourceSet waits for a kind, or "" where it uses kstatus.
func ResourceSetWait(kind schema.GroupKind) string { return data().ResourceSetWaits[kind.Group] }
