package main

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/compare"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/report"
	"github.com/fluxhealth/flux-health/lint"
)

func newTableCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "table [PATH...]",
		Short: "Show a truth table for each check, or what a change does to them",
		Long: `Shows what each check says of each state that its operator writes, and how rollouts and faults end.
With --base, it shows only the checks that changed, before and after.`,
		Example: "  flux-health table --kind ExternalSecret\n  flux-health table --base origin/main --format markdown",
	}
	flags := addWalkFlags(command, "show what has changed since `REV`")
	out := addOutput(command, formatText, formatMarkdown, formatJSON)
	flags.defaults = true
	var filter tableFilter
	command.Flags().StringVar(&filter.name, "name", "", "only the checks of the owner with this `NAME` or NAMESPACE/NAME")
	command.Flags().StringVar(&filter.kind, "kind", "", "only the checks of this `KIND` or KIND.GROUP")
	command.Flags().BoolVar(&flags.probes, "probes", false, "add made-up statuses that show how well a check is guarded")
	command.RunE = func(command *cobra.Command, paths []string) error {
		ctx := command.Context()
		repo, err := flags.open(command, paths)
		if err != nil {
			return err
		}
		whole, err := repo.lint(ctx, repo.files)
		if err != nil {
			return err
		}
		repo.warnOfGit()
		shown := repo.narrow(whole)
		shown.Checks, shown.Skipped = lists.Keep(shown.Checks, filter.keeps), append(shown.Skipped, unreadable(shown.Findings)...)
		shown.Defaults = lists.Keep(shown.Defaults, filter.keeps)
		if flags.base == "" {
			return out.write(command.OutOrStdout(), map[string]func(io.Writer) error{
				formatText:     func(w io.Writer) error { return terminal(w).Tables(shown) },
				formatMarkdown: func(w io.Writer) error { return report.MarkdownTables(w, shown, versions()) },
				formatJSON:     func(w io.Writer) error { return report.JSONTables(w, shown, nil) },
			})
		}
		before, commit, err := repo.lintBase(ctx)
		if err != nil {
			return err
		}
		diff, err := compare.Reports(ctx, before, whole, func(c *lint.Check) bool { return repo.wantsCheck(c) && filter.keeps(c) })
		if err != nil {
			return err
		}
		wanted := func(f lint.Finding) bool { return repo.wantsFinding(f) && filter.keepsFinding(f) }
		diff.Base, diff.Commit, diff.Skipped, diff.Added, diff.Resolved = flags.base, commit, shown.Skipped, lists.Keep(diff.Added, wanted), lists.Keep(diff.Resolved, wanted)
		return out.write(command.OutOrStdout(), map[string]func(io.Writer) error{
			formatText:     func(w io.Writer) error { return terminal(w).Diff(diff) },
			formatMarkdown: func(w io.Writer) error { return report.MarkdownDiff(w, diff, versions()) },
			formatJSON:     func(w io.Writer) error { return report.JSONTables(w, shown, diff) },
		})
	}
	return command
}

// unreadable lists the findings that may keep a check out of the tables, so that none is missing in silence.
func unreadable(findings []lint.Finding) []lint.Skipped {
	var skipped []lint.Skipped
	for _, f := range findings {
		if f.Rule == "build-failed" || f.Rule == "invalid-entry" {
			skipped = append(skipped, lint.Skipped{Path: f.File, Line: f.Line, Reason: f.Summary + "; see flux-health lint"})
		}
	}
	return slices.Compact(skipped)
}

type tableFilter struct{ name, kind string }

func (t tableFilter) keepsOwner(owner lint.Ref) bool {
	return t.name == "" || t.name == owner.Name || t.name == owner.Key()
}

func (t tableFilter) keepsKind(kind schema.GroupKind) bool {
	return t.kind == "" || strings.EqualFold(t.kind, kind.Kind) || strings.EqualFold(t.kind, kind.String())
}

func (t tableFilter) keeps(c *lint.Check) bool {
	kindOf := func(kind string) schema.GroupKind {
		return schema.FromAPIVersionAndKind(c.APIVersion, kind).GroupKind()
	}
	return t.keepsOwner(c.Owner) &&
		(t.keepsKind(kindOf(c.Kind)) || slices.ContainsFunc(c.Tables, func(table lint.Table) bool { return t.keepsKind(kindOf(table.Kind)) }))
}

func (t tableFilter) keepsFinding(f lint.Finding) bool {
	return t.keepsOwner(f.Owner) && t.keepsKind(f.Kind)
}
