package importer

import (
	"regexp"
	"slices"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/shapes"
)

// These are the conventions of Kubernetes, and not any operator's. They only propose.
var (
	unready    = regexp.MustCompile(`\b(Ready|Available|Complete|Healthy|Synced)=(False|Unknown)\b`)
	ready      = regexp.MustCompile(`(?i)\b(Ready|Available|Complete|Healthy|Synced|Succeeded)=True\b|\b(phase|state)=(ready|running|active|bound|healthy|succeeded|available|completed?)\b`)
	troubled   = regexp.MustCompile(`(?i)err|fail|invalid|missing|notfound|denied|timeout|unreachable|unavailable|degraded|backoff|down`)
	suspension = regexp.MustCompile(`(?i)suspend|pause`)
	// allClear is a bad thing that is not so, such as Degraded=False.
	allClear = regexp.MustCompile(`\b(Degraded|Failed|Stalled|Error|Paused|Suspended)=False( \w+)?`)
)

// propose guesses a state's class: the catalogue's where all its shapes that look the same agree, and else by convention.
func propose(object map[string]any, known *shapes.Kind) shapes.Class {
	label := shapes.Label(object)
	if known != nil {
		var classes []shapes.Class
		for _, shape := range known.Shapes {
			if shape.Class != shapes.Stale && shapes.Label(shape.Object) == label && !slices.Contains(classes, shape.Class) {
				classes = append(classes, shape.Class)
			}
		}
		if len(classes) == 1 {
			return classes[0]
		}
	}
	switch label = allClear.ReplaceAllString(label, ""); {
	case eval.Builtin(object).Verdict == eval.Failed:
		return shapes.Terminal
	case ready.MatchString(label) && !unready.MatchString(label):
		return shapes.Healthy
	case suspension.MatchString(label):
		return shapes.Paused
	case troubled.MatchString(label):
		return shapes.Retrying
	}
	return shapes.Progressing
}
