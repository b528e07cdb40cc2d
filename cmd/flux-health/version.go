package main

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/fluxhealth/flux-health/internal/report"
)

// versions comes from the build information, since pre-commit builds with no linker flags.
func versions() report.Versions {
	found := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		found[""] = info.Main.Version
		for _, module := range info.Deps {
			found[module.Path] = cmp.Or(module.Replace, module).Version
		}
	}
	of := func(module string) string { return cmp.Or(found[module], "(unknown)") }
	return report.Versions{Tool: of(""), Evaluator: of("github.com/fluxcd/pkg/runtime"), CEL: of("github.com/google/cel-go")}
}

func describeVersions() string {
	v := versions()
	return fmt.Sprintf("%s\nFlux evaluator: github.com/fluxcd/pkg/runtime %s\nCEL: github.com/google/cel-go %s", v.Tool, v.Evaluator, v.CEL)
}
