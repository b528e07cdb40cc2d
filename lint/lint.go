// Package lint finds the waits in a GitOps repository, judges each on the catalogue, and reports what is wrong.
package lint

import (
	"context"
	"io/fs"

	"github.com/fluxhealth/flux-health/internal/cluster"
	"github.com/fluxhealth/flux-health/internal/judge"
	"github.com/fluxhealth/flux-health/internal/rules"
	"github.com/fluxhealth/flux-health/shapes"
)

// Run lints the repository at the root of files. It uses no network, runs no program, and writes nothing.
// A broken manifest is a finding; an error means that the job could not be done.
//
// kustomize keeps its OpenAPI schema in a global, so do not use it elsewhere in the process during a Run.
func Run(ctx context.Context, files fs.FS, options Options) (*Report, error) {
	if options.Catalogue == nil {
		options.Catalogue = shapes.Builtin()
	}
	if err := options.validate(); err != nil {
		return nil, err
	}
	tables, checker, out := judge.New(ctx, options.Catalogue), rules.NewChecker(options.forRules()), newExporter(options)
	repository, err := cluster.Walk(ctx, files, options.forWalk(), func(walked *cluster.Cluster) error {
		judged, err := tables.Cluster(walked, options.pinsOf(walked.Name))
		if err != nil {
			return err
		}
		if err := checker.Check(ctx, judged); err != nil {
			return err
		}
		out.addCluster(judged)
		return nil
	})
	if err != nil {
		return nil, err
	}
	report := out.finish(checker.Finish(repository), repository)
	if err := tables.Err(); err != nil {
		return nil, err
	}
	return report, nil
}
