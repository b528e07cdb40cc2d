package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/fluxhealth/flux-health/internal/fix"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/lint"
)

// openIndex puts the index in the place of the work tree.
func (r *repository) openIndex(ctx context.Context) (err error) {
	if r.index, err = r.work.Staged(ctx); err != nil {
		return err
	}
	r.files = r.index
	if entries, _ := r.index.ReadDir("."); len(entries) == 0 { // the root is always there
		say(r.stderr, "flux-health: --staged: the index has no files; run git add")
	}
	return nil
}

// close fails if a staged file could not be read.
func (r *repository) close() error {
	if r.index == nil {
		return nil
	}
	return r.index.Close()
}

// planStaged plans fixes to the staged files, to be written to the work tree. The index is the user's to change.
// A file with unstaged changes is left alone, since writing it would lose them.
func (r *repository) planStaged(index fs.FS, run fix.Linter, wanted func(*lint.Report) []lint.Finding) (*fix.Plan, error) {
	spared := map[string]bool{}
	plan, err := fix.Make(index, run, func(report *lint.Report) []lint.Finding {
		return lists.Without(wanted(report), func(f lint.Finding) bool {
			return slices.ContainsFunc(f.Edits, func(edit lint.Edit) bool {
				if r.checkedOutAs(edit.File) == nil {
					spared[edit.File] = true
				}
				return spared[edit.File]
			})
		})
	})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(spared)) {
		say(r.stderr, "flux-health: --fix: %s has unstaged changes, so it is left alone; stage or stash them", name)
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Files)) {
		convert := r.checkedOutAs(name)
		if convert == nil {
			return nil, fmt.Errorf("--fix: %s changed during the run, so nothing was written", name)
		}
		plan.Files[name] = convert(plan.Files[name])
		say(r.stderr, "flux-health: --fix: the fixes to %s are not staged; look at them, and run git add", name)
	}
	return plan, nil
}

// checkedOutAs returns what turns a staged file into the one on disk: nothing, or git's change of line ends.
// It returns nil when they differ in any other way.
func (r *repository) checkedOutAs(name string) func([]byte) []byte {
	staged, stagedErr := fs.ReadFile(r.index, name)
	onDisk, err := r.checkout.Root.ReadFile(name)
	if stagedErr != nil || err != nil {
		return nil
	}
	for _, lineEnd := range []string{"\n", "\r\n"} {
		convert := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte(lineEnd)) }
		if bytes.Equal(convert(staged), onDisk) {
			return convert
		}
	}
	return nil
}
