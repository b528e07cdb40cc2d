package cluster

import (
	"fmt"
	"slices"

	"github.com/fluxhealth/flux-health/internal/lists"
)

// settleStrays finishes the clusters that hold the owners to which no entry point leads, now that the real ones are known.
func settleStrays(strays []*Cluster, entryPoints *finder, total *summary) []*Cluster {
	// What a sparse checkout leaves out may be another cluster's entry point.
	isSparse := slices.ContainsFunc(entryPoints.files.absent, func(name string) bool { return !slices.Contains(entryPoints.artifact.AbsentSubmodules(), name) })
	isExcluded := entryPoints.declared && len(entryPoints.problems) == 0 && !total.unfollowed && !isSparse
	hasWaits := false
	for _, c := range strays {
		// Where a cluster has the very same text, the stray adds nothing.
		c.Owners = lists.Without(c.Owners, func(owner *Owner) bool { return total.texts[textOf(owner)] })
		c.Installs = lists.Distinct(slices.Concat(total.installs, c.Installs))
		hasWaits = hasWaits || slices.ContainsFunc(c.Owners, func(owner *Owner) bool { return owner.Waits() || owner.hasExpressions() })
	}
	total.problems = lists.Without(total.problems, func(problem Problem) bool { return problem.ifStrays && !hasWaits })
	if !isExcluded {
		return strays
	}
	for i, problem := range total.problems {
		if problem.Standing == Unreached {
			total.problems[i].Standing = Excluded
		}
	}
	var settled []*Cluster
	for _, c := range strays {
		// A cluster does apply the template that such an owner is in, though nobody knows what comes of it.
		templated := *c
		isTemplated := func(owner *Owner) bool { return owner.Parent == nil && owner.inDeployedTemplate }
		templated.Owners, c.Owners = lists.Keep(c.Owners, isTemplated), lists.Without(c.Owners, isTemplated)
		for _, owner := range templated.Owners {
			owner.Cluster = &templated
		}
		c.Standing, settled = Excluded, append(settled, c, &templated)
	}
	return settled
}

// textOf identifies an owner by where it and its entries are written.
func textOf(owner *Owner) string {
	places := []Position{owner.At}
	for _, entry := range owner.Entries {
		for _, field := range entry.Fields {
			places = append(places, field.Start())
		}
	}
	return fmt.Sprint(places)
}

func (o *Owner) hasExpressions() bool {
	return len(o.Entries)+len(o.Misplaced) > 0 || o.NotAList ||
		slices.ContainsFunc(o.DependsOn, func(dependency Dependency) bool { return dependency.ReadyExpr != nil })
}
