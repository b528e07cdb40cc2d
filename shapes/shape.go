// Package shapes is the catalogue of what operators write to their objects.
package shapes

import (
	"fmt"
	"time"
)

// Class says what a shape means for someone who waits on the object.
type Class string

// The classes. docs/catalogue.md gives the right verdict for each.
const (
	Healthy     Class = "healthy"     // working
	Degraded    Class = "degraded"    // serving, though impaired or mid-update
	Hollow      Class = "hollow"      // says ready, with nothing usable behind it
	Stale       Class = "stale"       // the last generation's good status, just after an edit
	Progressing Class = "progressing" // a step of a normal rollout
	Retrying    Class = "retrying"    // an error that can clear unaided
	Blocked     Class = "blocked"     // still polled, but it takes a person
	Terminal    Class = "terminal"    // the operator has given up
	Paused      Class = "paused"      // idle because the spec says so
)

var classes = []Class{Healthy, Degraded, Hollow, Stale, Progressing, Retrying, Blocked, Terminal, Paused}

// Shape is a whole object as the API server would return it, with what it means.
type Shape struct {
	// ID is OPERATOR/KIND/NAME, unique over the catalogue.
	ID string
	// Label sums up the status, as in "Ready=False SecretSyncedError".
	Label   string
	Meaning string
	Class   Class
	// Unconfirmed marks a class that was proposed by a program and not yet read by anyone.
	Unconfirmed bool
	// Rare marks a state that takes a fault of which an owner may want to hear at once, or that comes only
	// when a cluster is first set up.
	Rare bool
	// Serves marks a failed update of an object that goes on serving at full strength as it was before.
	Serves bool
	// LooksLike is the ID of a good shape from which no expression can tell this one.
	LooksLike string
	Versions  Span
	When      Reach
	Evidence  []Evidence
	// Object is shared between callers, who must not change it.
	Object map[string]any
}

// Evidence is one reason to believe that the operator writes a shape.
type Evidence struct {
	// Grade is "recorded", "source" or "reported".
	Grade string `json:"grade"`
	// Text is the recording's name, the place in the source, or the report.
	Text string `json:"text"`
	URL  string `json:"url,omitempty"`
}

func (e Evidence) String() string { return fmt.Sprintf("%s: %s", e.Grade, e.Text) }

// Story is what a wait sees, from its first poll on.
type Story struct {
	Name  string
	Steps []Step
}

// Step is a shape and how long it lasts. The last step of a story lasts for ever.
type Step struct {
	Shape *Shape
	For   time.Duration
}
