package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/importer"
	"github.com/fluxhealth/flux-health/shapes"
)

// imported returns the shape file for what kubectl printed, and the catalogue with it.
func imported(t *testing.T, printed string) (string, *shapes.Catalogue) {
	t.Helper()
	objects, err := eval.Decode(strings.NewReader(printed))
	require.NoError(t, err)
	text, err := importer.Import(objects, shapes.Builtin())
	require.NoError(t, err)
	catalogue, err := shapes.Builtin().With(fstest.MapFS{"seen.yaml": {Data: text}}, ".")
	require.NoError(t, err, string(text))
	return string(text), catalogue
}

func widget(generation, status string) string {
	return `{"apiVersion": "example.com/v1", "kind": "Widget",
		"metadata": {"name": "payroll", "namespace": "acme", "generation": ` + generation + `, "uid": "7c1e", "labels": {"team": "bluebird"}},
		"spec": {"password": "hunter2", "mode": "Fast", "data": [{"remoteRef": {"key": "prod/db"}}], "selector": {"tenant": "initech"}},
		"status": ` + status + "}\n"
}

func TestWatchBecomesShapesAndAStory(t *testing.T) {
	down := func(at string) string {
		return `{"endpoint": "db.acme.internal", "conditions": [{"type": "Ready", "status": "False", "reason": "DialError", "lastTransitionTime": "` + at + `",
			"message": "dial tcp 192.0.2.7:5432 for payroll as \"root\": refused, see https://acme.internal/x or ops@acme.example"}]}`
	}
	const up = `{"conditions": [{"type": "Ready", "status": "True", "reason": "Running"}]}`
	text, catalogue := imported(t, widget("1", "null")+widget("1", down("2026-01-01T00:00:00Z"))+widget("1", down("2026-01-01T00:00:09Z"))+widget("1", up)+widget("2", up))
	for _, private := range []string{"payroll", "acme", "7c1e", "bluebird", "hunter2", "prod/db", "tenant", "initech", "192.0.2.7", "root", "2026"} {
		assert.NotContains(t, text, private)
	}
	assert.Contains(t, text, "mode: Fast")
	assert.Contains(t, text, "remoteRef:")

	kind, err := catalogue.Find("Widget")
	require.NoError(t, err)
	require.Len(t, kind.Stories, 1)
	var classes []shapes.Class
	for _, step := range kind.Stories[0].Steps {
		classes = append(classes, step.Shape.Class)
		assert.True(t, step.Shape.Unconfirmed)
	}
	assert.Equal(t, []shapes.Class{shapes.Progressing, shapes.Retrying, shapes.Healthy, shapes.Stale}, classes)
}

func TestEveryRecordingImportsAndLoads(t *testing.T) {
	names, err := filepath.Glob("../../fixtures/testdata/recordings/*/*/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		printed, err := os.ReadFile(name)
		require.NoError(t, err)
		text, _ := imported(t, string(printed))
		assert.NotContains(t, text, "127.0.0.1", name)
	}
}

func TestTwoKindsAreRefused(t *testing.T) {
	_, err := importer.Import([]map[string]any{{"apiVersion": "a/v1", "kind": "A"}, {"apiVersion": "a/v1", "kind": "B"}}, shapes.Builtin())
	assert.ErrorContains(t, err, "choose with --kind")
}
