package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fluxhealth/flux-health/internal/fix"
	"github.com/fluxhealth/flux-health/internal/report"
	"github.com/fluxhealth/flux-health/lint"
)

// fixer is the part of lint that changes files.
type fixer struct {
	certain, all, diff bool
	// patch is what run made for --diff.
	patch []byte
}

func addFixFlags(command *cobra.Command) *fixer {
	f := &fixer{}
	command.Flags().BoolVar(&f.certain, "fix", false, "apply the fixes that are certain")
	command.Flags().BoolVar(&f.all, "fix-all", false, "also apply the fixes that take judgement")
	return f
}

func (f *fixer) asked() bool { return f.certain || f.all }

func (f *fixer) validate(paths []string, _ *output) error {
	if f.asked() && slices.ContainsFunc(paths, isPiped) {
		return errors.New("--fix changes files, so it does not go with standard input or a pipe")
	}
	return nil
}

// run fixes the findings that wanted picks from a report. It returns what is left, and what it fixed.
func (f *fixer) run(ctx context.Context, r *repository, wanted func(*lint.Report) []lint.Finding) (*lint.Report, []lint.Finding, error) {
	makePlan := fix.Make
	if r.index != nil {
		makePlan = r.planStaged
	}
	plan, err := makePlan(r.files, func(files fs.FS) (*lint.Report, error) { return r.lint(ctx, files) }, func(report *lint.Report) []lint.Finding {
		findings := wanted(report)
		for i := range findings {
			if f.all {
				findings[i].Edits = findings[i].AllEdits
			}
		}
		return findings
	})
	if err != nil {
		return nil, nil, err
	}
	// Elsewhere a signal ends the process at once, as nothing is on disk. Here it waits, so that no temporary file stays.
	interrupted, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := plan.Write(r.checkout.Root); err != nil {
		return nil, nil, fmt.Errorf("--fix: %w", err)
	}
	return plan.Report, append([]lint.Finding{}, plan.Fixed...), context.Cause(interrupted)
}

// writePatch takes the place of the findings under --diff.
func (f *fixer) writePatch(command *cobra.Command, out *output, _ report.Lint) error {
	return out.write(command.OutOrStdout(), map[string]func(io.Writer) error{formatText: func(w io.Writer) error {
		_, err := w.Write(f.patch)
		return err
	}})
}
