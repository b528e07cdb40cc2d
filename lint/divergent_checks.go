package lint

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/probes"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/shapes"
)

var divergentChecks = Rule{
	Name: "divergent-checks", Severity: Note, onRun: findDivergence,
	Summary: "One cluster judges one kind in ways whose tables differ",
}

type clusterKind struct {
	cluster string
	schema.GroupKind
}

// way is the entries that give the same verdicts.
type way struct {
	rows  []eval.Row
	users []*judgedKind
}

func findDivergence(r *run) []Finding {
	var order []clusterKind
	judging := map[clusterKind][]*judgedKind{}
	for _, s := range r.subjects {
		if !s.sound() || s.owner.Cluster == "" || s.idle.why != "" {
			continue
		}
		for _, k := range s.kinds {
			key := clusterKind{s.owner.Cluster, k.GroupKind}
			if judging[key] = append(judging[key], k); len(judging[key]) == 1 && k.Kind != "" {
				order = append(order, key)
			}
		}
	}
	var findings []Finding
	for _, key := range order {
		ways := r.waysOf(judging[key])
		for _, other := range ways[min(1, len(ways)):] {
			for _, k := range other.users {
				findings = append(findings, r.suppressions.filter([]Finding{diverges(k, other, ways[0])}, k.subject)...)
			}
		}
	}
	return findings
}

// waysOf groups entries by their verdicts, the commonest first.
func (r *run) waysOf(users []*judgedKind) []*way {
	var programs []*program
	for _, k := range users {
		if !slices.Contains(programs, k.subject.program) {
			programs = append(programs, k.subject.program)
		}
	}
	if len(programs) < 2 {
		return nil
	}
	all := commonShapes(users[0], programs)
	var ways []*way
	for _, k := range users {
		rows := r.table(k.subject.check, all)
		i := slices.IndexFunc(ways, func(w *way) bool { return firstDifference(w.rows, rows) < 0 })
		if i < 0 {
			i, ways = len(ways), append(ways, &way{rows: rows})
		}
		ways[i].users = append(ways[i].users, k)
	}
	slices.SortStableFunc(ways, func(a, b *way) int { return cmp.Compare(len(b.users), len(a.users)) })
	return ways
}

func commonShapes(k *judgedKind, programs []*program) []*shapes.Shape {
	if k.kind != nil {
		return k.shapes
	}
	var trees []*celtree.Tree
	for _, p := range programs {
		trees = append(trees, p.allTrees()...)
	}
	return probes.Generic(k.subject.entry.Text("apiVersion"), k.Kind, trees).Filled
}

// firstDifference counts InProgress and Unknown as one, since Flux waits on both.
func firstDifference(a, b []eval.Row) int {
	for i := range min(len(a), len(b)) {
		if (a[i].Verdict == eval.Current) != (b[i].Verdict == eval.Current) || (a[i].Verdict == eval.Failed) != (b[i].Verdict == eval.Failed) {
			return i
		}
	}
	return -1
}

func diverges(k *judgedKind, own, usual *way) Finding {
	s, model, i := k.subject, usual.users[0].subject, firstDifference(own.rows, usual.rows)
	f := Finding{
		Rule: "divergent-checks", Range: point(s.entry.At), About: s.about(), Shapes: []string{own.rows[i].Shape.ID}, tentative: k.kind == nil,
		Summary: fmt.Sprintf("this cluster judges %s in another way too", k.Kind),
		Detail: fmt.Sprintf("%s is %s here, and %s in %s, such as the one at %s:%d.", words.Capital(own.rows[i].Shape.Label), own.rows[i].Verdict,
			usual.rows[i].Verdict, words.Count(len(usual.users), "other check"), model.entry.At.File, model.entry.At.Line),
		Impact: "The same state has different effects on " + s.owner.String() + " and on " + model.owner.String() + ".",
		Fix:    "use one entry for the kind, unless the difference is meant",
	}
	f.belongsTo(s.owner)
	return f
}
