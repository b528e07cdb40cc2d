package main

import (
	"bytes"
	"context"
	"io/fs"

	"github.com/fluxhealth/flux-health/internal/fix"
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
func (r *repository) planStaged(request fix.Request) (*fix.Plan, error) {
	converters := map[string]func([]byte) []byte{}
	request.MayWrite = func(name string) bool {
		if _, known := converters[name]; !known {
			if converters[name] = r.checkedOutAs(name); converters[name] == nil {
				say(r.stderr, "flux-health: %s has unstaged changes, so it is not fixed; stage or stash them", name)
			}
		}
		return converters[name] != nil
	}
	plan, err := fix.Make(request)
	if err != nil {
		return nil, err
	}
	for i, change := range plan.Changes {
		convert := converters[change.Name]
		plan.Changes[i].Old, plan.Changes[i].New = convert(change.Old), convert(change.New)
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
