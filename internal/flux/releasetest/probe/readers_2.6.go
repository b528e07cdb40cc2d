//go:build flux2.6 || flux2.7

package main

import (
	"context"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	"github.com/fluxcd/pkg/apis/kustomize"
	fluxcel "github.com/fluxcd/pkg/runtime/cel"
	"github.com/fluxcd/pkg/runtime/statusreaders"
)

func entryReader(entries ...kustomize.CustomHealthCheck) (engine.StatusReader, error) {
	readers, err := fluxcel.PollerWithCustomHealthChecks(context.Background(), entries)
	if err != nil {
		return nil, err
	}
	return readers[0](nil), nil
}

func jobReader() engine.StatusReader { return statusreaders.NewCustomJobStatusReader(nil) }
