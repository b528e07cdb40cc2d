package walk

import "bytes"

// mark is a word in a file that says what the file may hold. Marks choose what to parse and build;
// a false one costs only time.
type mark uint16

const (
	markCheck mark = 1 << iota
	markReadyExpr
	markKustomization
	markHelmRelease
	markSource
	markAlert
	markSync
	markVariables
	markCRD
	markDeployment
	markLockdown
	markComment

	// markExpression is what the walk is after, and markLead is what can lead to it.
	markExpression = markCheck | markReadyExpr
	markLead       = markExpression | markKustomization
)

func (m mark) has(wanted mark) bool { return m&wanted != 0 }

func marksOf(text []byte) mark {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	var marks mark
	set := func(m mark, present bool) {
		if present {
			marks |= m
		}
	}
	set(markCheck, has("kExpr") && (has("heckExpr") || has("hekExpr")) || has("heckexpr") || has("hecksExpr"))
	set(markReadyExpr, has("readyExpr"))
	set(markComment, has("flux-health"))
	set(markSync, (has("sync:") || has(`"sync"`)) && has("path") && (has("FluxInstance") || has("instance:") || has(`"instance":`)))
	set(markLockdown, has("default-service-account") || has("multitenant: true"))
	if !has("apiVersion") && !has("Generator") {
		return marks
	}
	flux := has(".fluxcd.io/")
	set(markKustomization, flux && has("kustomize.toolkit.fluxcd.io/v"))
	set(markHelmRelease, flux && has("helm.toolkit.fluxcd.io/v"))
	set(markSource, flux && (has("source.toolkit.fluxcd.io/v") || has("source.extensions.fluxcd.io/v")))
	set(markAlert, flux && has("notification.toolkit.fluxcd.io/v") && has("eventSources"))
	set(markVariables, has("ConfigMap") || has("Secret") || has("configMapGenerator") || has("secretGenerator"))
	set(markCRD, has("CustomResourceDefinition"))
	set(markDeployment, has("Deployment"))
	return marks
}
