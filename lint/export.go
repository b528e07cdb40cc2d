package lint

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/cluster"
	"github.com/fluxhealth/flux-health/internal/flux"
	"github.com/fluxhealth/flux-health/internal/judge"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/memo"
	"github.com/fluxhealth/flux-health/internal/rules"
	"github.com/fluxhealth/flux-health/shapes"
)

// shortestTimeout is the least that Flux allows, and stands in for one that is not known.
const shortestTimeout = 30 * time.Second

// exporter turns judged clusters into the types of a Report. addCluster is safe for concurrent use.
type exporter struct {
	options Options
	ignored func(path string) bool
	// rows converts each table once, since a fleet has the same one thousands of times.
	rows memo.Map[*judge.Row, []Row]

	mutex  sync.Mutex
	report Report
	// catalogued says of each waited kind whether the catalogue has it.
	catalogued map[string]bool
}

func newExporter(options Options) *exporter {
	return &exporter{options: options, ignored: matcher(options.Ignore), catalogued: map[string]bool{}}
}

func (x *exporter) addCluster(c *judge.Cluster) {
	var own Report
	catalogued := map[schema.GroupKind]bool{}
	for _, o := range c.Owners {
		if x.ignored(o.At.File) {
			continue
		}
		own.Owners = append(own.Owners, Owner{Ref: Ref(o.Ref), Cluster: o.Cluster.Name, File: o.At.File, Path: o.Object.Text("spec", "path")})
		hasWait := x.options.Defaults && (o.Waits() || o.Release != nil || len(o.DependsOn) > 0)
		isCaused := x.options.Asks != nil && (hasWait || len(o.Entries) > 0) && slices.ContainsFunc(o.Causes(), x.options.Asks)
		for _, e := range o.Entries {
			if !e.Item.NotAMapping && !x.ignored(e.At.File) {
				own.Checks = append(own.Checks, x.check(e, isCaused))
			}
		}
		if x.options.Asks == nil || isCaused || x.asksAbout(o) {
			own.Coverage.count(o, catalogued)
		}
		for _, e := range o.ReadyExprs {
			if x.options.Defaults && !x.ignored(e.At.File) {
				own.ReadyExprs = append(own.ReadyExprs, x.readyExpr(e, isCaused))
			}
		}
		if c.Standing == cluster.Excluded {
			continue
		}
		if hasWait {
			own.Waits = append(own.Waits, exportWait(o, isCaused))
			own.Defaults = append(own.Defaults, x.defaults(o, isCaused)...)
		}
	}
	if x.options.Judged != nil && c.Name != "" {
		x.options.Judged(c.Name)
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	all := &x.report
	all.Checks, all.Defaults, all.Waits = append(all.Checks, own.Checks...), append(all.Defaults, own.Defaults...), append(all.Waits, own.Waits...)
	all.Coverage.add(own.Coverage)
	all.Owners, all.ReadyExprs = append(all.Owners, own.Owners...), append(all.ReadyExprs, own.ReadyExprs...)
	for kind, isCatalogued := range catalogued {
		x.catalogued[kind.String()] = x.catalogued[kind.String()] || isCatalogued
	}
	if c.Standing == cluster.Deployed && len(c.Owners) > 0 {
		all.Clusters = append(all.Clusters, Cluster{
			Name: c.Name, Flux: c.Flux.Release().String(), FluxFrom: c.Flux.From, Gaps: append([]string{}, c.Gaps...),
			Caused: x.options.Asks != nil && own.Coverage.Owners > 0,
		})
	}
}

// asksAbout reports an owner that the asked paths hold or shape, or whose Flux release or operators they name.
func (x *exporter) asksAbout(o *judge.Owner) bool {
	return o.At.File != "" && x.options.Asks(o.At.File) || slices.ContainsFunc(o.VerdictCauses(), x.options.Asks)
}

func (c *Coverage) add(other Coverage) {
	c.Waits, c.Charts, c.Owners, c.Excluded = c.Waits+other.Waits, c.Charts+other.Charts, c.Owners+other.Owners, c.Excluded+other.Excluded
}

func (c *Coverage) count(o *judge.Owner, catalogued map[schema.GroupKind]bool) {
	if o.Cluster.Standing == cluster.Excluded {
		c.Excluded++
		return
	}
	c.Owners++
	if o.Release != nil && !o.Release.WaitDisabled {
		c.Charts++
	}
	if !o.Waits() {
		return
	}
	c.Waits++
	kinds := o.WaitedKinds()
	for _, e := range o.Entries {
		if e.Idle == judge.Runs && e.GroupKind.Kind != "" && e.APIVersion != "" {
			kinds = append(kinds, e.GroupKind)
		}
	}
	for _, kind := range kinds {
		if _, seen := catalogued[kind]; seen {
			continue
		}
		if has := o.Cluster.Catalogue.Has(kind); has || flux.ProjectOf(kind.Group) != flux.Kubernetes {
			catalogued[kind] = has
		}
	}
}

// newCheck fills in what an entry and a default have in common.
func (x *exporter) newCheck(o *judge.Owner, kinds []*judge.Kind, isRun, isCaused bool) *Check {
	check := &Check{
		Owner: Ref(o.Ref), OwnerFile: o.At.File, Cluster: o.Cluster.Name, File: o.At.File, Line: o.At.Line, ownerLine: o.At.Line, Caused: isCaused,
		Timeout: cmp.Or(o.Timeout, shortestTimeout), Wiring: rules.Wiring(o.Owner), AsWritten: string(o.Doubt), Dependants: refsOf(o.Dependants),
		Flux: Pin{Version: o.Cluster.Flux.Release().String(), From: o.Cluster.Flux.From},
	}
	failure := cluster.Failure{Object: o.Ref}
	for _, k := range slices.Backward(kinds) {
		if failure.Object.Kind = k.Kind; len(k.Targets) > 0 {
			failure.Object = k.Targets[0].Ref
		}
		failure.Others = append(failure.Others, lists.Map(k.Targets, func(target judge.Target) manifest.Ref { return target.Ref })...)
	}
	check.Alerts = lists.Map(o.Alerts(failure), exportRef)
	for _, k := range kinds {
		for _, target := range k.Targets {
			if isRun {
				check.Objects = append(check.Objects, Ref(target.Ref))
			}
		}
		check.Tables = append(check.Tables, x.table(o, k))
		check.Caused = check.Caused || x.options.Asks != nil && k.VersionFile != "" && x.options.Asks(k.VersionFile)
	}
	return check
}

func (x *exporter) check(e *judge.Entry, isCaused bool) *Check {
	check := x.newCheck(e.Owner, e.Kinds, e.Idle == judge.Runs, isCaused)
	check.File, check.Line, check.APIVersion, check.Kind, check.Check = e.At.File, e.At.Line, e.APIVersion, e.GroupKind.Kind, e.Check
	if check.NeverRuns = rules.WhyIdle(e); e.Refusals == nil {
		check.judge = e.Run
	} else {
		check.Invalid = rules.WhyRefused(e)
	}
	return check
}

func (x *exporter) readyExpr(e *judge.Entry, isCaused bool) *Check {
	check := x.check(e, isCaused)
	// A dependency is asked again for ever, so no timeout ends a story and no Alert hears of a failure.
	check.Objects, check.Alerts = []Ref{Ref(e.Dependency.Ref)}, nil
	for i := range check.Tables {
		check.Tables[i].Stories = nil
	}
	return check
}

func (x *exporter) defaults(o *judge.Owner, isCaused bool) []*Check {
	var checks []*Check
	for _, k := range o.Defaults() {
		if k.Catalogued == nil && flux.ProjectOf(k.Group) == flux.Kubernetes {
			continue
		}
		check := x.newCheck(o, []*judge.Kind{k}, true, isCaused)
		if check.APIVersion, check.Kind = k.Targets[0].APIVersion, k.Kind; k.Catalogued == nil {
			check.Tables = nil
		}
		check.judge = func(_ context.Context, all []*shapes.Shape) ([]eval.Row, error) { return eval.BuiltinTable(all), nil }
		checks = append(checks, check)
	}
	return checks
}

func (x *exporter) table(o *judge.Owner, k *judge.Kind) Table {
	exportRow := func(row judge.Row) Row { return Row(row) }
	table := Table{Kind: k.Kind, Version: Pin(k.Version), Stories: k.Stories(), wait: o.Player()}
	if len(k.Rows) > 0 {
		table.Rows = slices.Clip(x.rows.Get(&k.Rows[0], func() []Row { return lists.Map(k.Rows, exportRow) }))
	}
	if k.Catalogued != nil {
		table.Operator, table.WritesNoStatus = k.Catalogued.Operator.Name, k.Catalogued.WritesNoStatus
	}
	table.FirstPollHeld = x.options.Defaults && len(k.Rows) > 0 && o.HoldsFirstPoll(k.GroupKind)
	if x.options.Probes {
		table.Rows = append(table.Rows, lists.Map(k.Structural(), exportRow)...)
	}
	return table
}

func about(f rules.Finding) string {
	if f.Target.Kind == "" {
		return f.About
	}
	return strings.TrimSpace(f.About + " " + f.Target.String())
}

func exportWait(o *judge.Owner, isCaused bool) Wait {
	readyExprs := make([]string, len(o.DependsOn))
	for _, e := range o.ReadyExprs {
		i := slices.IndexFunc(o.DependsOn, func(item cluster.Dependency) bool { return item.Index == e.Dependency.Index })
		readyExprs[i] = cmp.Or(e.Spelling(eval.CurrentClause), e.Check.Current)
	}
	chartIsWaited := o.Release != nil && !o.Release.WaitDisabled
	return Wait{
		ReadyExprs: readyExprs, Wiring: rules.Wiring(o.Owner),
		Active: o.Wait || o.WaitsBetweenSteps() || len(o.Listed) > 0 || chartIsWaited, Partial: chartIsWaited || o.Wait && !o.Complete,
		Owner: Ref(o.Ref), Cluster: o.Cluster.Name, File: o.At.File, Line: o.At.Line, All: o.Wait, Timeout: o.Timeout, Caused: isCaused,
		Listed:    lists.Map(o.Listed, func(item cluster.Reference) Ref { return Ref(item.Ref) }),
		DependsOn: lists.Map(o.DependsOn, func(item cluster.Dependency) Ref { return Ref(item.Ref) }),
		Kinds:     lists.Map(o.WaitedKinds(), schema.GroupKind.String), Dependants: refsOf(o.Dependants),
	}
}

func exportRef(ref manifest.Ref) Ref { return Ref(ref) }

func refsOf(owners []*cluster.Owner) []Ref {
	return slices.Compact(lists.Map(owners, func(owner *cluster.Owner) Ref { return Ref(owner.Ref) }))
}

// finish puts what the clusters gave, in whichever order they came, in a fixed one.
func (x *exporter) finish(result rules.Result, repository *cluster.Repository) *Report {
	report := &x.report
	report.Findings, report.Suppressed = x.findings(result.Findings, repository), x.findings(result.Suppressed, repository)
	for _, skipped := range result.Skipped {
		if !x.ignored(skipped.Path) {
			report.Skipped = append(report.Skipped, Skipped(skipped))
		}
	}
	byOwner := func(a, b *Check) int {
		return cmp.Or(cmp.Compare(a.OwnerFile, b.OwnerFile), cmp.Compare(a.ownerLine, b.ownerLine), cmp.Compare(a.Cluster, b.Cluster))
	}
	slices.SortStableFunc(report.Checks, byOwner)
	slices.SortStableFunc(report.Defaults, byOwner)
	slices.SortStableFunc(report.ReadyExprs, byOwner)
	slices.SortStableFunc(report.Owners, func(a, b Owner) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Cluster, b.Cluster)) })
	slices.SortStableFunc(report.Waits, func(a, b Wait) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Cluster, b.Cluster))
	})
	slices.SortFunc(report.Clusters, func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	kinds := append([]string{}, slices.Sorted(maps.Keys(x.catalogued))...)
	isCatalogued := func(kind string) bool { return x.catalogued[kind] }
	report.Coverage.Judged, report.Coverage.Unknown = lists.Keep(kinds, isCatalogued), lists.Without(kinds, isCatalogued)
	redact(report, repository.Secrets)
	return report
}

func (x *exporter) findings(all []rules.Finding, repository *cluster.Repository) []Finding {
	var findings []Finding
	for _, f := range all {
		if x.ignored(f.File) || f.OwnerFile != "" && x.ignored(f.OwnerFile) {
			continue
		}
		findings = append(findings, Finding{
			Rule: f.Rule, Severity: Severity(f.Severity), Range: Range(f.Range), Owner: Ref(f.Owner), OwnerFile: f.OwnerFile, Cluster: f.Cluster,
			Affects: f.Affects, Caused: f.Caused, Kind: f.Kind, Shapes: append([]string{}, f.Shapes...),
			Summary: f.Summary, Detail: f.Detail, Impact: f.Impact, Fix: f.Fix, Edits: x.edits(f.Edits), AllEdits: x.edits(f.AllEdits),
			Suppression: f.Suppression, About: about(f), Topic: f.About, Target: Ref(f.Target), Expression: f.Expression,
			Addition: (*Addition)(f.Addition), Excerpt: repository.Excerpt(cluster.Position{File: f.File, Line: f.Line}),
		})
	}
	return findings
}

// edits returns none where one is in a file that is ignored, or that belongs to another tree.
func (x *exporter) edits(all []rules.Edit) []Edit {
	var edits []Edit
	for _, edit := range all {
		for _, source := range x.options.Sources {
			if source.FS != nil && strings.HasPrefix(edit.File, path.Clean(source.Dir)+"/") {
				return nil
			}
		}
		if x.ignored(edit.File) {
			return nil
		}
		edits = append(edits, Edit{Range(edit.Range), edit.Text})
	}
	return edits
}
