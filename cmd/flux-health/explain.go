package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/fluxhealth/flux-health/lint"
)

func newExplainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "explain [RULE]",
		Short:   "Show a rule's page, or list the rules",
		Example: "  flux-health explain flap-prone",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return terminal(command.OutOrStdout()).Rules(lint.Rules())
			}
			rule, err := lint.FindRule(args[0])
			if err == nil {
				_, err = io.WriteString(command.OutOrStdout(), rule.Page())
			}
			return err
		},
	}
	for _, rule := range lint.Rules() {
		command.ValidArgs = append(command.ValidArgs, cobra.CompletionWithDesc(rule.Name, rule.Summary))
	}
	return command
}
