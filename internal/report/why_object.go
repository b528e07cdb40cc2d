package report

import (
	"fmt"
	"strings"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/stuck"
	"github.com/fluxhealth/flux-health/shapes"
)

func whyHeading(seen stuck.Object) string {
	subject := seen.Ref.String()
	if seen.Role != stuck.Waited {
		subject = fmt.Sprintf("Its %s %s", seen.Role, subject)
	}
	switch {
	case seen.Presence == stuck.Invalid:
		return subject + " can never pass."
	case seen.Presence == stuck.Absent:
		return subject + " does not exist, unless the dump leaves it out."
	case seen.Presence == stuck.Unseen:
		return subject + " is not in the dump."
	case seen.Verdict != "":
		return fmt.Sprintf("%s is %s.", subject, seen.Verdict)
	case seen.By == stuck.ByReadyExpr:
		return subject + " does not pass its readyExpr."
	case seen.Role == stuck.Source:
		return subject + " is not ready."
	}
	return subject + " was not judged."
}

func whyAccount(seen stuck.Object) string {
	asIs := func(text string) string { return text }
	account := seen.Why.Phrase(asIs, asIs)
	if seen.By == stuck.ByEntry && seen.Why.Clause != "" {
		return "in healthCheckExprs, " + account
	}
	return account
}

func (p *page) whyObject(indent, heading string, seen stuck.Object) {
	p.paragraph(indent, heading, bold)
	indent += "  "
	if seen.Why != nil {
		p.whyField(indent, "because", whyAccount(seen))
	}
	p.whyField(indent, "error", shortened(seen.Error))
	p.whyField(indent, "it says", lists.Map(seen.Messages[:min(len(seen.Messages), whyMostNamed)], func(m stuck.Message) string {
		return strings.TrimSuffix(m.From+": "+shortened(m.Text), ": ")
	})...)
	p.whyCatalogue(indent, seen.Catalogue)
	for _, note := range seen.Notes {
		p.paragraph(indent, shortened(note), amber)
	}
}

// whyField writes a label once, and each text beside it.
func (p *page) whyField(indent, label string, texts ...string) {
	for _, text := range texts {
		p.paragraph(fmt.Sprintf("%s%-11s", indent, label), text, plain)
		label = ""
	}
}

var clearsPhrases = map[shapes.Class]string{
	shapes.Progressing: "by itself, if the rollout goes on: this is a normal step",
	shapes.Stale:       "by itself, once the operator sees the edit",
	shapes.Retrying:    "by itself if the cause goes away: the operator retries",
	shapes.Degraded:    "perhaps by itself: it is serving, though impaired or mid-update",
	shapes.Blocked:     "not by itself: it takes a person",
	shapes.Terminal:    "not by itself: the operator has given up",
	shapes.Paused:      "not by itself: its spec asks for this",
	shapes.Hollow:      "its status does not tell: it says ready, with nothing usable behind it",
	shapes.Healthy:     "not by itself: this is the state in which it stays",
}

func (p *page) whyCatalogue(indent string, known *stuck.Known) {
	if known == nil {
		return
	}
	if len(known.States) == 0 {
		p.whyField(indent, "catalogue", "has this kind, but not this state")
		return
	}
	// One state of each class comes first, so that a cut list still shows the range.
	byClass := lists.GroupBy(known.States, func(s stuck.KnownState) shapes.Class { return s.Class })
	states := lists.Distinct(append(lists.Map(byClass, func(alike []stuck.KnownState) stuck.KnownState { return alike[0] }), known.States...))
	var lines []string
	for i, state := range states[:min(len(states), whyMostNamed)] {
		class := string(state.Class)
		if state.Unconfirmed {
			class += " (unconfirmed)"
		}
		if i > 0 {
			class = "or " + class
		}
		lines = append(lines, class+": "+state.Meaning)
	}
	if len(states) > whyMostNamed {
		lines = append(lines, fmt.Sprintf("or %d more that look the same", len(states)-whyMostNamed))
	}
	p.whyField(indent, "catalogue", lines...)
	switch {
	case len(byClass) == 1 || known.Clears != stuck.ClearsMaybe:
		p.whyField(indent, "clears", clearsPhrases[states[0].Class])
	default:
		p.whyField(indent, "clears", "perhaps by itself: the status does not tell these states apart")
	}
}
