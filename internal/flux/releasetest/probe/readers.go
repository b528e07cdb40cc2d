//go:build !flux2.5 && !flux2.6 && !flux2.7

package main

import (
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	"github.com/fluxcd/pkg/apis/kustomize"
	fluxcel "github.com/fluxcd/pkg/runtime/cel"
	"github.com/fluxcd/pkg/runtime/statusreaders"
)

func entryReader(entries ...kustomize.CustomHealthCheck) (engine.StatusReader, error) {
	reader, err := fluxcel.NewStatusReader(entries)
	if err != nil {
		return nil, err
	}
	return reader(nil), nil
}

func jobReader() engine.StatusReader { return statusreaders.NewCustomJobStatusReader(nil) }
