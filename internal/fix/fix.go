// Package fix applies the edits that findings carry. It keeps an edit only when linting the result bears it out.
package fix

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/fluxhealth/flux-health/lint"
)

// maxRounds bounds a chain in which each fix uncovers the next.
const maxRounds = 10

// Linter lints a tree.
type Linter func(fs.FS) (*lint.Report, error)

// Plan is the result of fixing, still in memory.
type Plan struct {
	// Files holds the new content of each file that changes.
	Files map[string][]byte
	Fixed []lint.Finding
	// Report is what is left.
	Report *lint.Report
}

// Make fixes the findings that wanted picks from a report, until none is left that can be fixed.
func Make(files fs.FS, run Linter, wanted func(*lint.Report) []lint.Finding) (*Plan, error) {
	report, err := run(files)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Files: map[string][]byte{}, Report: report}
	for range maxRounds {
		groups := fixable(wanted(plan.Report))
		if progress, err := plan.advance(files, run, groups); err != nil || !progress {
			return plan, err
		}
	}
	return plan, nil
}

// fixable groups the findings that carry the same edits, and leaves out those whose edits overlap an earlier group's.
func fixable(findings []lint.Finding) [][]lint.Finding {
	var groups [][]lint.Finding
	byEdits, byFile := map[string]int{}, map[string][]lint.Edit{}
	for _, f := range findings {
		if len(f.Edits) == 0 || !fs.ValidPath(f.Edits[0].File) {
			continue
		}
		key, file := fmt.Sprint(f.Edits), f.Edits[0].File
		if i, known := byEdits[key]; known {
			groups[i] = append(groups[i], f)
		} else if !overlap(f.Edits, byFile[file]) {
			byEdits[key], byFile[file], groups = len(groups), append(byFile[file], f.Edits...), append(groups, []lint.Finding{f})
		}
	}
	return groups
}

func overlap(these, those []lint.Edit) bool {
	endsBefore := func(a, b lint.Edit) bool { return cmp.Or(a.EndLine-b.Line, a.EndColumn-b.Column) < 0 }
	return slices.ContainsFunc(these, func(a lint.Edit) bool {
		return slices.ContainsFunc(those, func(b lint.Edit) bool { return !endsBefore(a, b) && !endsBefore(b, a) })
	})
}

// advance tries the groups together and, if that is not borne out, each half in turn until one is.
func (p *Plan) advance(files fs.FS, run Linter, groups [][]lint.Finding) (bool, error) {
	if len(groups) == 0 {
		return false, nil
	}
	changed, applies := maps.Clone(p.Files), true
	byFile := map[string][]lint.Edit{}
	for _, group := range groups {
		byFile[group[0].Edits[0].File] = append(byFile[group[0].Edits[0].File], group[0].Edits...)
	}
	for name, edits := range byFile {
		content, err := fs.ReadFile(overlay{files, p.Files}, name)
		if err != nil {
			return false, err
		}
		changed[name] = apply(content, edits)
		applies = applies && !slices.Equal(changed[name], content)
	}
	if applies {
		after, err := run(overlay{files, changed})
		if err != nil {
			return false, err
		}
		if fixed := slices.Concat(groups...); borneOut(p.Report, after, fixed) {
			p.Files, p.Report, p.Fixed = changed, after, append(p.Fixed, fixed...)
			return true, nil
		}
	}
	if len(groups) == 1 {
		return false, nil
	}
	if progress, err := p.advance(files, run, groups[:len(groups)/2]); progress || err != nil {
		return progress, err
	}
	return p.advance(files, run, groups[len(groups)/2:])
}

type ownerKey struct {
	owner   lint.Ref
	cluster string
}

// masking are the rules whose findings hide others, which a fix may rightly bring to light.
var masking = []string{"invalid-entry", "invalid-expression", "unknown-field", "rejects-healthy"}

// borneOut reports that no check is lost, no owner is worse off, and no text that others share has given them a new finding.
func borneOut(before, after *lint.Report, fixed []lint.Finding) bool {
	type kindOfFinding struct {
		ownerKey
		rule, entry string
	}
	kindOf := func(f lint.Finding) kindOfFinding {
		return kindOfFinding{ownerKey{f.Owner, f.Cluster}, f.Rule, f.Kind.String()}
	}
	const errorWeight = 1000
	weights := map[lint.Severity]int{lint.Warning: 1, lint.Error: errorWeight}
	balance, had, unmasked := map[ownerKey]int{}, map[kindOfFinding]bool{}, map[ownerKey]bool{}
	for _, f := range before.Findings {
		balance[kindOf(f).ownerKey] += weights[f.Severity]
		had[kindOf(f)] = true
	}
	for _, f := range fixed {
		unmasked[kindOf(f).ownerKey] = unmasked[kindOf(f).ownerKey] || slices.Contains(masking, f.Rule)
	}
	for _, f := range after.Findings {
		kind := kindOf(f)
		balance[kind.ownerKey] -= weights[f.Severity]
		if !had[kind] && f.Severity != lint.Note && (!unmasked[kind.ownerKey] || f.Rule == "build-failed") || balance[kind.ownerKey] < 0 {
			return false
		}
	}
	return len(after.Checks) >= len(before.Checks)
}
