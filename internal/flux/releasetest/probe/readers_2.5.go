//go:build flux2.5

package main

import (
	"context"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	"github.com/fluxcd/pkg/apis/kustomize"
	fluxcel "github.com/fluxcd/pkg/runtime/cel"
)

func entryReader(entries ...kustomize.CustomHealthCheck) (engine.StatusReader, error) {
	options, err := fluxcel.PollerWithCustomHealthChecks(context.Background(), polling.Options{}, entries, nil)
	if err != nil {
		return nil, err
	}
	return options.CustomStatusReaders[0], nil
}

// jobReader gives none, since this release has it in kustomize-controller.
func jobReader() engine.StatusReader { return nil }
