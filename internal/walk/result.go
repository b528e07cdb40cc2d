// Package walk finds the health checks that a repository's clusters would have, each with its owner,
// its wiring and its place in the text. It knows nothing of CEL.
package walk

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Position is a place in a file, by its path from the repository's root.
type Position = yamldoc.Position

// Result is all that a walk found.
type Result struct {
	// Owners are those with entries, a misplaced block or a readyExpr, once for each cluster.
	Owners   []*Owner
	Broken   []Broken
	Skipped  []Skipped
	Comments []Comment
	// Schemas are the OpenAPI schemas, of every version, in the CRDs of the kinds that entries name.
	Schemas map[schema.GroupKind][]map[string]any
	// Secrets maps each value that came from a Secret to the variable that it replaced.
	Secrets map[string]string
	// Excerpt returns a line of a file, or "" where it could show a Secret.
	Excerpt func(Position) string
}

// Ref names an object.
type Ref struct{ Kind, Namespace, Name string }

func (r Ref) String() string {
	return r.Kind + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
}

// Owner is a Kustomization or a HelmRelease as its cluster would have it.
type Owner struct {
	Ref
	// Cluster is the folder of its entry point, or "" for an owner that none leads to.
	Cluster    string
	At         Position
	APIVersion string
	Labels     map[string]string
	// Unsure says why its cluster may have it otherwise than it was read, or is "".
	Unsure  string
	Timeout time.Duration
	// TimeoutKnown is false where the text has neither timeout nor interval, so that a patch must give them.
	TimeoutKnown bool

	// Block is the healthCheckExprs key, and NotAList reports that its value is none.
	Block    Position
	NotAList bool
	Entries  []*Entry
	// Misplaced are blocks at the wrong depth or under a misspelt key.
	Misplaced  []Misplaced
	ReadyExprs []*Field

	Wiring Wiring
	// Objects are those that it would judge, were it wired, in the groups that its entries name.
	Objects    []Object
	Dependants []Ref
	Alerts     []Ref
	Installs   []Install
}

// Wiring is what decides whether an owner's entries run.
type Wiring struct {
	// Wait is spec.wait, and WaitPatched reports that the owner's own file says otherwise.
	Wait, WaitPatched bool
	// Listed is spec.healthChecks.
	Listed []Object
	// Applied holds the kinds that its build gives. It lacks some unless Complete.
	Applied  []schema.GroupKind
	Complete bool
	// Impersonates reports that it may act under a service account or a kubeconfig.
	Impersonates bool
	// LegacyWait and WaitDisabled are a HelmRelease's waitStrategy and its disableWait on both install and upgrade.
	LegacyWait, WaitDisabled bool
}

// Object is something that an entry may judge.
type Object struct {
	Ref
	Group string
	// Manifest is nil for an object that is named in healthChecks and is not in the repository.
	Manifest map[string]any
}

// GroupKind returns what Flux matches an entry on.
func (o Object) GroupKind() schema.GroupKind { return schema.GroupKind{Group: o.Group, Kind: o.Kind} }

// Entry is one item of healthCheckExprs.
type Entry struct {
	At Position
	// NotAMapping reports an item such as null or a string.
	NotAMapping bool
	Fields      []*Field
	// Unresolved reports a placeholder that the walk could not fill. Result.Skipped then lists the entry.
	Unresolved bool
}

// Field returns the entry's field with this key, or nil.
func (e *Entry) Field(key string) *Field {
	for _, field := range e.Fields {
		if field.Key == key {
			return field
		}
	}
	return nil
}

// Text returns the string under a key, or "".
func (e *Entry) Text(key string) string {
	if field := e.Field(key); field != nil {
		return field.Text()
	}
	return ""
}

// GroupKind returns what the entry matches. Kind is "" for a whole group.
func (e *Entry) GroupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(e.Text("apiVersion"), e.Text("kind")).GroupKind()
}

// Misplaced is a block of entries that is not at spec.healthCheckExprs.
type Misplaced struct {
	// Path is where it is, as in spec.sourceRef.healthCheckExprs.
	Path string
	Key  *Field
}

// Install is a chart or an image that a cluster runs, with its version, range or tag.
type Install struct {
	Artifact, Version, File string
	Image                   bool
}

// Broken is a fault that keeps a file or a build that bears on a check from being applied.
type Broken struct {
	At Position
	// Owner is the Kustomization whose build fails, if one is known.
	Owner   Ref
	Cluster string
	Cause   string
	// Affects lists the files of the owners on it or below it.
	Affects []string
}

// Skipped is something that was not analysed, with the cause and the remedy.
type Skipped struct {
	Path   string
	Line   int
	Reason string
}

// Comment is a comment that starts with "flux-health".
type Comment struct {
	At   Position
	Text string
	// Line is the line that it is about: its own, or the next with more than a comment on it.
	Line int
}
