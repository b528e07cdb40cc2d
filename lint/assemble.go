package lint

import (
	"cmp"
	"slices"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/walk"
)

// report runs the rules on what the walk found. It returns nil once the run has failed.
func (r *run) report() *Report {
	report := &Report{}
	suppressions := readSuppressions(r.walked.Comments)
	for _, owner := range r.walked.Owners {
		for _, rule := range r.rules {
			if rule.onOwner != nil {
				report.Findings = append(report.Findings, suppressions.filter(r.stamp(rule, owner, rule.onOwner(r, owner)), nil)...)
			}
		}
		for _, entry := range owner.Entries {
			if entry.Unresolved {
				suppressions.excuse(owner, entry)
				continue
			}
			s := r.newSubject(owner, entry)
			if s.exhausted() {
				return nil
			}
			r.subjects = append(r.subjects, s)
			r.running[entry.At] = r.running[entry.At] || s.idle.why == ""
		}
	}
	for _, s := range r.subjects {
		if report.Findings = append(report.Findings, s.lint(suppressions)...); s.exhausted() {
			return nil
		}
	}
	r.suppressions = suppressions
	for _, rule := range r.rules {
		if rule.onRun != nil {
			report.Findings = append(report.Findings, r.stamp(rule, nil, rule.onRun(r))...)
		}
	}
	for _, s := range r.subjects {
		if s.exhausted() {
			return nil
		}
		if !s.entry.NotAMapping && !r.ignored(s.entry.At.File) && !r.ignored(s.owner.At.File) {
			report.Checks = append(report.Checks, s.export())
		}
	}
	r.finish(report)
	return report
}

func (s *subject) lint(suppressions *suppressions) []Finding {
	for _, rule := range s.run.rules {
		if rule.onEntry == nil {
			continue
		}
		found := s.run.stamp(rule, s.owner, rule.onEntry(s))
		s.found = append(s.found, found...)
		if rule.Name == neverRuns.Name && s.idle.why != "" && s.run.options.Levels[rule.Name] != Off {
			// It has named the findings that wait behind it. Those that stall the owner do not wait.
			s.reported = slices.DeleteFunc(s.reported, func(f Finding) bool { return !s.stalls(f) })
		}
		s.reported = append(s.reported, suppressions.filter(found, s)...)
	}
	return s.reported
}

// stalls reports a finding that matters whether or not the entry runs.
func (s *subject) stalls(f Finding) bool {
	return f.Rule == invalidEntry.Name || f.Rule == invalidExpression.Name
}

// stamp fills in what all of a rule's findings share, and applies the user's level for it.
func (r *run) stamp(rule Rule, owner *walk.Owner, findings []Finding) []Finding {
	for i := range findings {
		f := &findings[i]
		f.Rule, f.Severity = rule.Name, cmp.Or(f.Severity, rule.Severity)
		if level, set := r.options.Levels[rule.Name]; set && (f.Severity == rule.Severity || f.Severity.AtLeast(level)) {
			f.Severity = level
		}
		if f.tentative && f.Severity == Error {
			f.Severity = Warning
		}
		if owner != nil {
			f.belongsTo(owner)
		}
	}
	return findings
}

func (f *Finding) belongsTo(owner *walk.Owner) {
	f.Owner, f.OwnerFile, f.Cluster = Ref(owner.Ref), owner.At.File, owner.Cluster
}

func (r *run) finish(report *Report) {
	report.Findings = slices.DeleteFunc(report.Findings, func(f Finding) bool {
		return f.Severity == Off || r.ignored(f.File) || f.OwnerFile != "" && r.ignored(f.OwnerFile)
	})
	for i := range report.Findings {
		f := &report.Findings[i]
		f.Excerpt, f.Shapes = r.walked.Excerpt(walk.Position{File: f.File, Line: f.Line}), append([]string{}, f.Shapes...)
	}
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Rule, b.Rule))
	})
	for _, skipped := range r.walked.Skipped {
		r.skipped = append(r.skipped, Skipped(skipped))
	}
	slices.SortFunc(r.skipped, func(a, b Skipped) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Reason, b.Reason))
	})
	report.Skipped = slices.DeleteFunc(slices.Compact(r.skipped), func(s Skipped) bool { return r.ignored(s.Path) })
	redact(report, r.walked.Secrets)
}

func (s *subject) export() *Check {
	check := &Check{
		Owner: Ref(s.owner.Ref), OwnerFile: s.owner.At.File, Cluster: s.owner.Cluster, File: s.entry.At.File, Line: s.entry.At.Line,
		APIVersion: s.entry.Text("apiVersion"), Kind: s.entry.Text("kind"), Check: s.check,
		Timeout: s.owner.Timeout, Wiring: wiringOf(s.owner), AsWritten: s.owner.Unsure,
		Dependants: refs(s.owner.Dependants), Alerts: refs(s.owner.Alerts), NeverRuns: s.idle.why,
	}
	if i := slices.IndexFunc(s.found, s.stalls); i >= 0 && s.program.evaluator == nil {
		check.Invalid = s.found[i].Summary
	}
	if s.program.evaluator != nil {
		check.judge = s.program.evaluator.Table
	}
	for _, k := range s.kinds {
		for _, object := range k.objects {
			if check.NeverRuns == "" {
				check.Objects = append(check.Objects, Ref(object.Ref))
			}
		}
		check.Tables = append(check.Tables, k.export())
	}
	return check
}

func refs(walked []walk.Ref) []Ref {
	return lists.Map(walked, func(ref walk.Ref) Ref { return Ref(ref) })
}
