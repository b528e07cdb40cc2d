package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fluxhealth/flux-health/internal/report"
	"github.com/fluxhealth/flux-health/shapes"
)

func newShapesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "shapes [KIND]",
		Short:             "Show the catalogue of what operators write, with its evidence",
		Long:              "Lists the catalogued kinds or, given KIND or KIND.GROUP, its shapes. Without --operator-version, it shows those of all versions.",
		Example:           "  flux-health shapes\n  flux-health shapes ExternalSecret --operator-version external-secrets=2.9.0",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeKinds,
	}
	flags, out := addCatalogueFlags(command), addOutput(command, formatText, formatJSON)
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := flags.load()
		if err != nil {
			return err
		}
		kinds, err := s.kinds(args)
		if err != nil {
			return err
		}
		return out.write(command.OutOrStdout(), map[string]func(io.Writer) error{
			formatJSON: func(w io.Writer) error { return report.JSONShapes(w, kinds) },
			formatText: func(w io.Writer) error {
				if len(args) == 0 {
					return terminal(w).Kinds(kinds)
				}
				return terminal(w).Shapes(kinds)
			},
		})
	}
	command.AddCommand(newImportCommand())
	return command
}

// kinds returns all kinds, or those that a name fits, each at its pinned version or else with all versions.
func (s *settings) kinds(names []string) ([]*shapes.Kind, error) {
	var found []string
	for _, kind := range s.catalogue.Kinds() {
		if len(names) == 0 || strings.EqualFold(names[0], kind.Kind) {
			found = append(found, kind.Group+"/"+kind.Kind)
		}
	}
	if found == nil {
		found = names
	}
	kinds := make([]*shapes.Kind, len(found))
	for i, name := range found {
		kind, err := s.catalogue.Find(name)
		if err != nil {
			return nil, err
		}
		if pin, pinned := s.pins(s.config)[kind.Operator.Name]; pinned {
			if kind, err = kind.At(pin.Version); err != nil {
				return nil, err
			}
		}
		kinds[i] = kind
	}
	return kinds, nil
}
