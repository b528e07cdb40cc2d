package flux_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/internal/flux"
)

// --version names this release, so go.mod must have its libraries and no others.
func TestGoModHasTheLibrariesOfTheBuiltInRelease(t *testing.T) {
	goMod, err := os.ReadFile("../../go.mod")
	require.NoError(t, err)
	ships := flux.BuiltIn().Components()
	for module, version := range map[string]string{
		"github.com/fluxcd/kustomize-controller/api": ships.KustomizeController,
		"github.com/fluxcd/helm-controller/api":      ships.HelmController,
		"github.com/fluxcd/pkg/runtime":              ships.Runtime,
		"github.com/google/cel-go":                   ships.CEL,
	} {
		assert.Regexp(t, `(?m)^\t\Q`+module+" v"+version+`\E\s`, string(goMod))
	}
	assert.NotContains(t, string(goMod), "=>", "a replacement would hide what is built in")
	assert.Contains(t, flux.Releases(), flux.BuiltIn())
}
