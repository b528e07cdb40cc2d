package main

import (
	"cmp"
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

	"github.com/fluxhealth/flux-health/internal/compare"
	"github.com/fluxhealth/flux-health/internal/fix"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/report"
	"github.com/fluxhealth/flux-health/lint"
)

func newLintCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Report checks that flap, never run, or pass on a broken object",
		Long: `Walks the repository as Flux would, and reports what is wrong with its health checks.

PATH defaults to the current folder. A PATH inside a git repository is walked in that repository's
context, and narrows what is reported. - reads manifests from standard input.`,
		Example: "  flux-health lint\n  flux-health lint --base origin/main --format github\n  flux-health lint --staged\n  helm template . | flux-health lint -",
	}
	flags := addWalkFlags(command, "report only the findings that are new since `REV`")
	out := addOutput(command, formatText, formatJSON, formatSARIF, formatGitHub, formatGitLab, formatJUnit)
	failOn := addChoice(command, "fail-on", "the level from which findings give exit status 1", string(lint.Error), string(lint.Warning), string(lint.Note))
	certain := command.Flags().Bool("fix", false, "apply the fixes that are certain")
	command.Flags().BoolVar(&flags.fixAll, "fix-all", false, "also apply the fixes that take judgement")
	command.Flags().BoolVar(&flags.staged, "staged", false, "lint what git commit would record, in place of the work tree")
	command.RunE = func(command *cobra.Command, paths []string) error {
		mend := *certain || flags.fixAll
		if mend && slices.Contains(paths, "-") {
			return errors.New("--fix changes files, so it does not go with standard input")
		}
		repo, err := flags.open(command, paths)
		if err != nil {
			return err
		}
		result, err := repo.findings(command.Context(), mend)
		if err = cmp.Or(err, repo.close()); err != nil {
			return err
		}
		repo.warnOfGit()
		result.FailOn = lint.Severity(failOn.value)
		if err := writeFindings(command, out, result); err != nil {
			return err
		}
		standing := result.Findings
		if flags.staged { // a fix is in the work tree, so the commit still has the finding
			standing = slices.Concat(standing, result.Fixed)
		}
		if slices.ContainsFunc(standing, func(f lint.Finding) bool { return f.Severity.AtLeast(result.FailOn) }) {
			return errFindings
		}
		return nil
	}
	return command
}

func (r *repository) findings(ctx context.Context, mend bool) (report.Lint, error) {
	result := report.Lint{Versions: versions(), Base: r.flags.base}
	var (
		before = &lint.Report{}
		after  *lint.Report
		err    error
	)
	if r.flags.base != "" {
		if before, _, err = r.lintBase(ctx); err != nil {
			return result, err
		}
	}
	reported := func(report *lint.Report) []lint.Finding {
		added, _ := compare.Findings(before.Findings, report.Findings)
		for i, f := range added {
			if r.flags.fixAll {
				added[i].Edits = f.AllEdits
			}
		}
		return lists.Keep(added, r.wantsFinding)
	}
	if mend {
		after, result.Fixed, err = r.fix(ctx, reported)
	} else {
		after, err = r.lint(ctx, r.files)
	}
	if err != nil {
		return result, err
	}
	result.Report = r.narrow(after)
	all := len(result.Findings)
	result.Findings = reported(after)
	result.Known = all - len(result.Findings)
	return result, nil
}

func (r *repository) fix(ctx context.Context, wanted func(*lint.Report) []lint.Finding) (*lint.Report, []lint.Finding, error) {
	if r.rendered {
		return nil, nil, errors.New("--fix changes files, so it does not go with a pipe")
	}
	makePlan := fix.Make
	if r.index != nil {
		makePlan = r.planStaged
	}
	plan, err := makePlan(r.files, func(files fs.FS) (*lint.Report, error) { return r.lint(ctx, files) }, wanted)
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

func writeFindings(command *cobra.Command, out *output, result report.Lint) error {
	with := func(format func(io.Writer, report.Lint) error) func(io.Writer) error {
		return func(w io.Writer) error { return format(w, result) }
	}
	err := out.write(command.OutOrStdout(), map[string]func(io.Writer) error{
		formatText: func(w io.Writer) error { return terminal(w).Findings(result) },
		formatJSON: with(report.JSONFindings), formatSARIF: with(report.SARIF), formatGitHub: with(report.GitHub),
		formatGitLab: with(report.GitLab), formatJUnit: with(report.JUnit),
	})
	if err != nil {
		return err
	}
	if out.format.value == formatGitLab && out.toStdout() { // the format has no place for them
		for _, skipped := range result.Skipped {
			say(command.ErrOrStderr(), "not analysed: %s: %s", skipped.Path, skipped.Reason)
		}
	}
	if name := os.Getenv("GITHUB_STEP_SUMMARY"); name != "" && out.format.value == formatGitHub {
		summary, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600) //nolint:gosec // the runner names it
		if err != nil {
			return fmt.Errorf("the job summary: %w", err)
		}
		return errors.Join(report.JobSummary(summary, result), summary.Close())
	}
	return nil
}
