package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/cluster"
	"github.com/fluxhealth/flux-health/internal/flux"
	"github.com/fluxhealth/flux-health/internal/judge"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/manifest"
)

var dependencyCycle = Rule{
	Name: "dependency-cycle", Severity: Error, onCluster: findCycles,
	Summary: "Owners wait for each other, through dependsOn or a parent's wait",
}

// stage is a point that an owner comes to. It has applied its objects before it is ready.
type stage struct {
	owner   *cluster.Owner
	isReady bool
}

// need is a stage that must come before another.
type need struct {
	from, to stage
	// verb says how, and is "" from an owner's being ready to its having applied.
	verb string
	// list and item are what to edit, where the need is written as one.
	list string
	item cluster.Reference
	// mayBeMet says why the need might be met in spite of a loop, or is "".
	mayBeMet string
}

func needsOf(at stage) []need {
	o := at.owner
	var needs []need
	if at.isReady {
		needs = append(needs, need{from: at, to: stage{o, false}})
		for _, waited := range o.WaitsFor() {
			one := need{from: at, to: stage{waited, true}, verb: "waits for"}
			if i := slices.IndexFunc(o.ListInEffect(), func(item cluster.Reference) bool { return item.Kind == waited.Kind && item.Name == waited.Name }); i >= 0 {
				one.list, one.item = listKey, o.Listed[i]
			}
			if o.EntryFor(waited.Object.Kind()) == nil {
				needs = append(needs, one)
			}
		}
		return needs
	}
	for _, dependency := range o.DependsOn {
		if dependency.On == nil || !dependency.NeedsReady {
			continue
		}
		one := need{from: at, to: stage{dependency.On, true}, verb: "depends on", list: dependenciesKey, item: dependency.Reference}
		if dependency.Replaced && !o.GateOn(flux.AdditiveCELDependencyCheck) {
			one.mayBeMet = "A readyExpr may let them run all the same."
		}
		needs = append(needs, one)
	}
	if o.Parent != nil {
		needs = append(needs, need{from: at, to: stage{o.Parent, false}, verb: "is applied by", mayBeMet: "A cluster that already has them goes on, but a new one never gets them."})
	}
	return needs
}

// needsGraph holds the stages that are in a loop or lead to one, with their needs among each other.
type needsGraph map[stage][]need

func newNeedsGraph(owners []*judge.Owner) needsGraph {
	graph, neededBy, open := needsGraph{}, map[stage][]stage{}, map[stage]int{}
	var met []stage
	for _, o := range owners {
		for _, at := range []stage{{o.Owner, false}, {o.Owner, true}} {
			if graph[at] = needsOf(at); len(graph[at]) == 0 {
				met = append(met, at)
			}
			for _, one := range graph[at] {
				neededBy[one.to], open[at] = append(neededBy[one.to], at), open[at]+1
			}
		}
	}
	for i := 0; i < len(met); i++ {
		delete(graph, met[i])
		for _, waiting := range neededBy[met[i]] {
			if open[waiting]--; open[waiting] == 0 {
				met = append(met, waiting)
			}
		}
	}
	return graph
}

// loopThrough returns the shortest loop that starts with a need and takes only those that pass a test, or nil.
func (g needsGraph) loopThrough(first need, takes func(need) bool) []need {
	cameBy := map[stage]need{first.to: first}
	for queue := []stage{first.to}; len(queue) > 0 && takes(first); queue = queue[1:] {
		if queue[0] == first.from {
			loop := []need{cameBy[first.from]}
			for loop[0].from != first.from {
				loop = append([]need{cameBy[loop[0].from]}, loop...)
			}
			return loop
		}
		for _, one := range g[queue[0]] {
			if _, seen := cameBy[one.to]; !seen && takes(one) {
				cameBy[one.to], queue = one, append(queue, one.to)
			}
		}
	}
	return nil
}

func findCycles(c *judge.Cluster) []Finding {
	if !slices.ContainsFunc(c.Owners, func(o *judge.Owner) bool { return len(o.DependsOn)+len(o.Listed) > 0 }) {
		return nil
	}
	graph := newNeedsGraph(c.Owners)
	var findings []Finding
	// A loop can put many other items in a loop too. An item is reported where it is the shortest way round for some owner.
	reported := map[*cluster.Owner]int{}
	type found struct {
		owner *judge.Owner
		loop  []need
	}
	var loops []found
	for _, o := range c.Owners {
		for _, first := range slices.Concat(graph[stage{o.Owner, false}], graph[stage{o.Owner, true}]) {
			if first.list == "" {
				continue
			}
			loop := graph.loopThrough(first, func(one need) bool { return one.mayBeMet == "" })
			if loop == nil {
				loop = graph.loopThrough(first, func(need) bool { return true })
			}
			if loop != nil {
				loops = append(loops, found{o, loop})
			}
		}
	}
	slices.SortStableFunc(loops, func(a, b found) int { return len(a.loop) - len(b.loop) })
	for _, one := range loops {
		if slices.ContainsFunc(one.loop, func(step need) bool {
			return step.verb != "" && reported[step.from.owner] > 0 && reported[step.from.owner] < len(one.loop)
		}) {
			continue
		}
		reported[one.owner.Owner], findings = len(one.loop), append(findings, owner{one.owner}.inLoop(one.loop))
	}
	return findings
}

func (o owner) inLoop(loop []need) Finding {
	steps := lists.Keep(loop, func(one need) bool { return one.verb != "" })
	f, _ := o.onItem(loop[0].list, loop[0].item, "name")
	chain := lists.Map(steps, func(one need) string { return one.verb + " " + one.to.owner.String() })
	f.Summary, f.Detail = "this is part of a loop, so it is never met", fmt.Sprintf("%s %s.", o.Ref, strings.Join(chain, ", which "))
	if len(steps) == 1 {
		f.Summary = o.String() + " depends on itself"
	}
	f.Impact, f.Fix = "None of them ever becomes Ready.", "remove one of the dependencies"
	if slices.ContainsFunc(steps, func(one need) bool { return one.list == "" }) {
		f.Fix = "remove the item: a parent has applied its children before they start. To order them, make both children of another Kustomization"
	}
	for _, one := range steps {
		member := one.from.owner
		switch {
		case one.mayBeMet != "":
			f.Summary, f.Severity, f.Impact = "this is part of a loop", Warning, one.mayBeMet
		case member.Suspended || member.Doubt != "" || o.hasTwin(member.Ref):
			f.hedge(fmt.Sprintf("A cluster may not have the loop: %s is suspended, is defined twice, or could not be built.", member.Ref))
		}
	}
	if !slices.ContainsFunc(steps, func(one need) bool { return one.list != dependenciesKey }) && o.IsKustomization() {
		f.Impact += " While the loop stands, a new commit starts no Kustomization of the same source before its interval."
	}
	f.belongsTo(o)
	return f
}

func (o owner) hasTwin(ref manifest.Ref) bool {
	return lists.Count(o.Cluster.Owners, func(other *judge.Owner) bool { return other.Ref == ref && other.Site == o.Site }) > 1
}
