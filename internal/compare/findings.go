// Package compare sets the report on a work tree beside the one on a base revision.
package compare

import (
	"slices"

	"github.com/fluxhealth/flux-health/lint"
)

// Findings returns those that only after has, and those that only before has. A finding stays the same one
// when its lines move, its file or its owner is renamed, or its clause is reformatted or narrowed.
func Findings(before, after []lint.Finding) (added, resolved []lint.Finding) {
	type key struct {
		rule, about, file, cluster string
		owner                      lint.Ref
	}
	same := func(old, now lint.Finding) bool {
		narrowed := len(now.Shapes) > 0 && !slices.ContainsFunc(now.Shapes, func(id string) bool { return !slices.Contains(old.Shapes, id) })
		return old.Severity.AtLeast(now.Severity) && (old.Expression == now.Expression || narrowed)
	}
	resolved, added, _ = pair(before, after, same,
		func(f lint.Finding) key { return key{f.Rule, f.About, f.File, f.Cluster, f.Owner} },
		func(f lint.Finding) key { return key{rule: f.Rule, about: f.About, owner: f.Owner} },
		func(f lint.Finding) key { return key{rule: f.Rule, about: f.About, file: f.File} },
	)
	// Another cluster that takes up a file does not make the file's old findings new.
	known := map[key][]lint.Finding{}
	for _, f := range before {
		k := key{rule: f.Rule, about: f.About, file: f.File, owner: f.Owner}
		known[k] = append(known[k], f)
	}
	return slices.DeleteFunc(added, func(f lint.Finding) bool {
		return slices.ContainsFunc(known[key{rule: f.Rule, about: f.About, file: f.File, owner: f.Owner}], func(old lint.Finding) bool { return same(old, f) })
	}), resolved
}

// pair matches items one to one, by each key in turn, and returns those that are left on each side with the pairs.
func pair[T any, K comparable](before, after []T, same func(old, now T) bool, keys ...func(T) K) (gone, added []T, pairs [][2]T) {
	gone, added = slices.Clone(before), slices.Clone(after)
	for _, key := range keys {
		open, matched := map[K][]int{}, map[int]bool{}
		for i, old := range gone {
			open[key(old)] = append(open[key(old)], i)
		}
		added = slices.DeleteFunc(added, func(now T) bool {
			for _, i := range open[key(now)] {
				if !matched[i] && same(gone[i], now) {
					matched[i], pairs = true, append(pairs, [2]T{gone[i], now})
					return true
				}
			}
			return false
		})
		var rest []T
		for i, old := range gone {
			if !matched[i] {
				rest = append(rest, old)
			}
		}
		gone = rest
	}
	return gone, added, pairs
}
