package shapes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/shapes"
)

func TestImageWithTheChartsNameGivesItsTag(t *testing.T) {
	kind, err := shapes.Builtin().Find("OpenTelemetryCollector")
	require.NoError(t, err)
	for artifact, want := range map[string]string{
		"ghcr.io/open-telemetry/opentelemetry-operator/opentelemetry-operator":          "0.120.0",
		"oci://ghcr.io/open-telemetry/opentelemetry-helm-charts/opentelemetry-operator": "0.156.0",
		"opentelemetry-operator": "0.156.0",
	} {
		assert.Equal(t, want, kind.Operator.InstalledBy(artifact, "0.120.0"), artifact)
	}
}
