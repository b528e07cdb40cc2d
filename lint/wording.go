package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/walk"
	"github.com/fluxhealth/flux-health/internal/words"
)

const helmRelease = "HelmRelease"

func list(items []string, conjunction string) string { return words.List(items, conjunction, 3) }

func keys(refs []walk.Ref) string {
	return list(lists.Map(refs, func(ref walk.Ref) string { return Ref(ref).Key() }), "and")
}

// fallout says what a failure of the owner does, as the end of a sentence.
func fallout(owner *walk.Owner) string {
	parts := []string{"fails " + owner.String()}
	if owner.Kind == helmRelease {
		parts = []string{"fails the install or upgrade of " + owner.String(), "starts its remediation"}
	}
	if n := len(owner.Dependants); n > 0 {
		parts = append(parts, fmt.Sprintf("holds back %s (%s)", words.Count(n, "dependant"), keys(owner.Dependants)))
	}
	if n := len(owner.Alerts); n > 0 {
		parts = append(parts, "reaches "+words.Plural(n, "Alert")+" "+keys(owner.Alerts))
	}
	return words.List(parts, "and", len(parts))
}

func (s *subject) timeout() string {
	if !s.owner.TimeoutKnown {
		return "the timeout"
	}
	return "timeout: " + words.Duration(s.owner.Timeout)
}

// timesOut is the impact of a check that is never Current.
func (s *subject) timesOut() string {
	return fmt.Sprintf("Flux waits out %s, which %s.", s.timeout(), fallout(s.owner))
}

// passesEarly is the impact of a check that is Current too soon.
func (s *subject) passesEarly() string {
	impact := s.owner.String() + " reports Ready"
	if n := len(s.owner.Dependants); n > 0 {
		return fmt.Sprintf("%s and releases %s (%s).", impact, words.Count(n, "dependant"), keys(s.owner.Dependants))
	}
	return impact + ", and nothing alerts."
}

func stalled(owner *walk.Owner) string {
	return "Flux stalls " + owner.String() + " with InvalidCELExpression, and applies nothing."
}

func refused(owner *walk.Owner) string {
	return "The API server refuses " + owner.String() + ", so the Kustomization that applies it fails."
}

// name says which object and state a row is, naming the kind where the entry covers a group.
func (k *judgedKind) name(row Row) string {
	if k.subject.entry.GroupKind().Kind == "" {
		return k.Kind + " " + row.Shape.Label
	}
	return words.Capital(row.Shape.Label)
}

// shown gives a row's shape by its ID and meaning, and counts the other states that show the same.
func shown(rows []Row) string {
	labels := lists.Distinct(lists.Map(rows, func(row Row) string { return row.Shape.Label }))
	shape := rows[0].Shape
	text := fmt.Sprintf("Shape %s: %s", shape.ID[strings.LastIndexByte(shape.ID, '/')+1:], strings.TrimSuffix(shape.Meaning, ".")+".")
	if shape.Unconfirmed {
		text += " Its class is unconfirmed."
	}
	if len(labels) > 1 {
		text += " Likewise " + words.List(labels[1:], "and", 2) + "."
	}
	return text
}

// advise gives the catalogue's own clauses for a kind, or else the words in otherwise.
func (k *judgedKind) advise(otherwise string, clauses ...eval.Clause) string {
	suggestion := k.subject.run.suggestion(k.kind)
	if suggestion == nil {
		return otherwise
	}
	var parts []string
	for _, clause := range clauses {
		switch own, proved := k.subject.check.Text(clause), suggestion.Check.Text(clause); {
		case proved == "" && own != "":
			parts = append(parts, "remove "+string(clause))
		case proved != "" && k.subject.run.program(suggestion.Check).spelling(clause) != k.subject.program.spelling(clause):
			parts = append(parts, fmt.Sprintf("use %s: %s", clause, proved))
		}
	}
	if len(parts) == 0 {
		return otherwise
	}
	if k.subject.entry.GroupKind().Kind == "" {
		parts[0] = "give " + k.Kind + " an entry of its own, and " + parts[0]
	}
	return strings.Join(parts, "; ")
}

func wiringOf(owner *walk.Owner) string {
	wiring := owner.Wiring
	switch {
	case wiring.LegacyWait:
		return "waitStrategy: legacy"
	case wiring.WaitDisabled:
		return "disableWait: true"
	case owner.Kind == helmRelease:
		return "waits on install and upgrade"
	case wiring.Wait:
		return "wait: true"
	case len(wiring.Listed) == 0:
		return "neither wait nor healthChecks"
	}
	names := lists.Map(wiring.Listed, walk.Object.String)
	slices.Sort(names)
	return "healthChecks: " + strings.Join(names, ", ")
}
