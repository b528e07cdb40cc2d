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
	isComplete := entryPoints.declared && len(entryPoints.problems) == 0 && !total.unfollowed && !isSparse
	// Another repository could point back into this one, though hardly into its archive.
	isExcluded := func(file string) bool { return isComplete && (!total.leavesRepository || isArchived(file)) }
	for i, problem := range total.problems {
		if problem.Standing == Unreached && isExcluded(problem.At.File) {
			total.problems[i].Standing = Excluded
		}
	}
	var settled []*Cluster
	for _, c := range strays {
		c.Installs = lists.Distinct(slices.Concat(total.installs, c.Installs))
		// Where a cluster has the very same text, the stray adds nothing.
		owners := lists.Without(c.Owners, func(owner *Owner) bool { return total.texts[textOf(owner)] })
		isInNone := func(owner *Owner) bool { return isExcluded(owner.At.File) && !owner.inDeployedTemplate }
		excluded := *c
		excluded.Standing, excluded.Owners, c.Owners = Excluded, lists.Keep(owners, isInNone), lists.Without(owners, isInNone)
		for _, owner := range excluded.Owners {
			owner.Cluster = &excluded
		}
		settled = append(settled, c, &excluded)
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
