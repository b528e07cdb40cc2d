package walk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// report turns the clusters into the Result.
func (w *walker) report() {
	for _, c := range w.clusters {
		c.reportOwners()
	}
	for _, c := range w.clusters {
		for _, u := range c.units {
			u.reportTrouble()
		}
	}
	w.sweep()
	w.dropRepeatedStrays()
	w.result.Skipped = append(w.result.Skipped, w.repo.unreadable...)
	w.result.Schemas, w.result.Comments, w.result.Excerpt = w.schemas(), w.comments(), w.excerpt
	slices.SortStableFunc(w.result.Owners, func(a, b *Owner) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line), cmp.Compare(a.Cluster, b.Cluster), compareRefs(a.Ref, b.Ref))
	})
	slices.SortFunc(w.result.Skipped, func(a, b Skipped) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Reason, b.Reason))
	})
	w.result.Skipped = slices.Compact(w.result.Skipped)
	w.shareInstalls()
}

// dropRepeatedStrays drops an owner that no cluster leads to this way, where a cluster has the very same text.
func (w *walker) dropRepeatedStrays() {
	text := func(owner *Owner) string {
		places := []Position{owner.At}
		for _, entry := range owner.Entries {
			for _, field := range entry.Fields {
				places = append(places, field.Start())
			}
		}
		return fmt.Sprint(places)
	}
	if !slices.ContainsFunc(w.result.Owners, func(owner *Owner) bool { return owner.Cluster == "" }) {
		return
	}
	inCluster := map[string]bool{}
	for _, owner := range w.result.Owners {
		inCluster[text(owner)] = inCluster[text(owner)] || owner.Cluster != ""
	}
	w.result.Owners = slices.DeleteFunc(w.result.Owners, func(owner *Owner) bool { return owner.Cluster == "" && inCluster[text(owner)] })
}

func compareRefs(a, b Ref) int { return strings.Compare(a.String(), b.String()) }

func sortedRefs(refs []Ref) []Ref {
	return slices.Compact(slices.SortedFunc(slices.Values(refs), compareRefs))
}

func (c *cluster) reportOwners() {
	units := map[*object]*unit{}
	for _, u := range c.units {
		units[u.object] = u
		if u.object != nil && u.parent == nil && !u.rebuilt && u.object.mayHaveExpressions() {
			c.owners = append(c.owners, u.object) // a bootstrap that its own build leaves out
		}
	}
	for _, o := range c.owners {
		owner := c.readOwner(o)
		if owner == nil {
			continue
		}
		owner.Cluster = c.name
		c.wire(owner, o, units[o])
		around := c.surroundings()
		owner.Dependants, owner.Alerts, owner.Installs = sortedRefs(around.dependants[owner.Ref]), sortedRefs(c.alertsFor(owner)), around.installs
		c.result.Owners = append(c.result.Owners, owner)
		if own := units[o]; own != nil && len(owner.Entries) > 0 {
			own.bears = append(own.bears, owner.At.File)
		}
		for above := o.parent; above != nil; above = above.parent {
			above.bears = append(above.bears, owner.At.File)
		}
	}
}

// shareInstalls gives an owner that no cluster leads to the versions that the clusters run.
func (w *walker) shareInstalls() {
	var all []Install
	for _, owner := range w.result.Owners {
		for _, install := range owner.Installs {
			if !slices.Contains(all, install) {
				all = append(all, install)
			}
		}
	}
	for _, owner := range w.result.Owners {
		if owner.Cluster == "" {
			owner.Installs = all
		}
	}
}

// reportTrouble lists a unit's gaps and faults, where they bear on a check.
func (u *unit) reportTrouble() {
	holds := func(f *file) bool { return f.marks.has(markExpression) }
	bears := u.bears != nil || u.cluster.options.Rendered || u.object != nil && u.patchLayers() != nil || len(u.gaps)+len(u.faults) > 0 && slices.ContainsFunc(u.files(), holds)
	for _, g := range u.gaps {
		if bears || u.dir == "" && u.mayLeadToStrays() {
			u.cluster.skip(u.blame(g.at), g.reason)
		}
	}
	for _, f := range u.faults {
		at := u.blame(f.at)
		broken := u.cluster.fileAt(at)
		holdsCheck := broken != nil && holds(broken) && len(broken.parsed().faults) > 0
		leads := broken != nil && broken.marks.has(markKustomization) && u.mayLeadToStrays()
		// A fault in a build that may not be the cluster's, or that lacks a part, may be of our own making.
		sure := u.inherited == "" && !u.guessed && (len(u.gaps) == 0 || f.at != Position{} && !f.ofWhole) && !strings.Contains(f.cause, "ENC[")
		switch {
		case holdsCheck || sure && (bears || leads):
			one := Broken{At: at, Cluster: u.cluster.name, Cause: f.cause, Affects: u.bears}
			if u.object != nil {
				one.Owner = u.object.ref()
			}
			u.cluster.result.Broken = append(u.cluster.result.Broken, one)
		case bears:
			u.cluster.skip(at, "the build fails here, though it may not in a cluster, so its files were read as written: "+f.cause)
		}
	}
}

// mayLeadToStrays reports that the repository has checks that no cluster was seen to have, which this unit may apply.
func (u *unit) mayLeadToStrays() bool {
	if u.object != nil && u.dir == "" && !isPlaceholder(u.object.text("spec", "path")) {
		return false
	}
	return u.inherited == "" && slices.ContainsFunc(u.cluster.result.Owners, func(owner *Owner) bool { return owner.Cluster != u.cluster.name && owner.Unsure != "" })
}

// blame gives a place to what has none: the Kustomization's path, or else the file that the build starts from.
func (u *unit) blame(at Position) Position {
	switch {
	case at.File != "":
		return at
	case u.object == nil && u.build != nil && u.build.top.file != nil:
		return u.build.top.file.line(1)
	case u.object == nil && len(u.files()) > 0:
		return u.files()[0].line(1)
	}
	return u.pathAt()
}

func (w *walker) skip(at Position, reason string) {
	w.result.Skipped = append(w.result.Skipped, Skipped{Path: at.File, Line: at.Line, Reason: reason})
}

func (w *walker) account(at Position) { w.accounted[fileLine{at.File, at.Line}] = true }

// fileAt returns the file of a position, in the repository or in a source beside it.
func (w *walker) fileAt(at Position) *file {
	for _, source := range w.sources {
		if inside, found := strings.CutPrefix(at.File, source.view.label+"/"); found && source.view.repo != w.repo {
			return source.view.file(inside)
		}
	}
	return w.repo.file(at.File)
}
