package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/fluxhealth/flux-health/internal/lists"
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
	command.ValidArgs = ruleCompletions()
	return command
}

func ruleCompletions() []cobra.Completion {
	return lists.Map(lint.Rules(), func(rule lint.Rule) cobra.Completion { return cobra.CompletionWithDesc(rule.Name, rule.Summary) })
}
