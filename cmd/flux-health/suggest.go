package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/fluxhealth/flux-health/internal/report"
	"github.com/fluxhealth/flux-health/internal/suggest"
)

func newSuggestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "suggest KIND",
		Short:             "Print a healthCheckExprs entry that the catalogue proves right",
		Example:           "  flux-health suggest ExternalSecret\n  flux-health suggest Cluster.postgresql.cnpg.io",
		ValidArgsFunction: completeKinds,
	}
	flags, out := addCatalogueFlags(command), addOutput(command, formatText, formatJSON)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one kind, such as ExternalSecret; flux-health shapes lists them")
		}
		s, err := flags.load()
		if err != nil {
			return err
		}
		kind, pin, err := s.kind(command.Context(), args[0])
		if err != nil {
			return err
		}
		suggestion, err := suggest.For(command.Context(), kind)
		if err != nil {
			return err
		}
		return out.write(command.OutOrStdout(), map[string]func(io.Writer) error{
			formatJSON: func(w io.Writer) error { return report.JSONSuggestion(w, suggestion, pin) },
			formatText: func(w io.Writer) error {
				_, err := io.WriteString(w, report.WithoutCommands(report.Entry(suggestion, pin)))
				return err
			},
		})
	}
	return command
}
