// Package flux holds what each Flux release accepts and does, as embedded data: releases.yaml and kinds.yaml.
//
// Resolve, ForImage and ForChart turn what a repository says into a Selection: the releases that it may run, and
// the one to judge by. A Release answers for its features, its feature gates, and what its apply waits for and skips.
// DifferencesIn names the parts of an expression on which the releases' CEL libraries disagree.
// ScopeOf and KindsIn describe the kinds of Kubernetes, Flux and Flux Operator.
package flux
