package shapes_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/shapes"
)

// stored is a file in format version 1, as a user has it. It must load in every later release, so do not edit it.
func stored(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/v1/" + name)
	require.NoError(tb, err)
	return string(text)
}

func with(text string) (*shapes.Catalogue, error) {
	return shapes.Builtin().With(fstest.MapFS{"own/widget.yml": {Data: []byte(text)}}, "own")
}

func TestFormatVersion1(t *testing.T) {
	catalogue, err := shapes.Builtin().With(os.DirFS("testdata"), "v1")
	require.NoError(t, err)
	kind, err := catalogue.Find("Widget")
	require.NoError(t, err)
	assert.Len(t, kind.Shapes, 5)
	assert.Len(t, kind.Stories, 2)
	assert.Equal(t, "1.3.0", kind.Operator.InstalledBy("oci://example.com/charts/widget-operator", "0.10.2"))
	assert.Equal(t, "https://github.com/example/widget-operator/blob/v1.4.0/internal/controller/widget.go#L140", kind.Shapes[1].Evidence[0].URL)
	assert.True(t, kind.Shapes[4].When.Holds(map[string]any{"spec": map[string]any{"suspend": true}}))
	assert.False(t, kind.Shapes[4].When.Holds(nil))
	old, err := kind.At("1.2.0")
	require.NoError(t, err)
	assert.Len(t, old.Shapes, 4)

	_, err = shapes.Builtin().Find("Widget")
	assert.ErrorIs(t, err, shapes.ErrNotCatalogued, "With changed the built-in catalogue")
}

func TestExamplesInTheDocsLoad(t *testing.T) {
	page, err := os.ReadFile("../docs/shape-files.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	require.Len(t, blocks, 3)
	_, err = shapes.Builtin().With(fstest.MapFS{"widget.yaml": {Data: blocks[0][1]}, "family.yaml": {Data: blocks[1][1]}, "operator.yaml": {Data: blocks[2][1]}}, ".")
	require.NoError(t, err)
	for _, block := range blocks {
		assert.NoError(t, schemaAccepts(t, block[1]))
	}
}

func TestMalformedShapeIsRefusedAtItsLine(t *testing.T) {
	good := stored(t, "widget.yaml")
	for _, c := range []struct{ old, edit, at, says string }{
		{"version: 1", "version: 2", "version: 2", "newer than this flux-health reads"},
		{"version: 1\n", "", "operator:", "format version is missing"},
		{"class: retrying", "class: transient", "class: transient", "is not one of"},
		{"class: retrying", "clas: retrying", "clas:", `the nearest is "class"`},
		{"id: backend-down", "id: Backend Down", "Backend Down", "lower-case"},
		{"id: backend-down", "id: running # again", "# again", "a second shape"},
		{"    evidence: [{source: controller, line: 98}]\n", "", "id: backend-down", "no evidence"},
		{"source: controller, line: 98", "source: main, line: 98", "source: main", "must be under sources"},
		{"since: 1.3.0\n", "since: soon\n", "id: invalid-spec", "not a version"},
		{"spec.suspend: [true]", "spec.suspend: true", "spec.suspend", "a test in when"},
		{"    object: {}", "    object: {status: {phase: Up}}", "phase: Up", "status.phase is not under fields"},
		{"    object: {}", "    object: {status: {conditions: [{status: True}]}}", "status: True", "in quotes"},
		{"    object: {}", "    object: {status: {conditions: [{reason: Novel}]}}", "Novel", "not under values"},
		{"shape: backend-down", "shape: backend-dwn", "name: backend blip", `the nearest is "backend-down"`},
		{"for: 20s", "for: 20", "name: backend blip", "not a duration"},
	} {
		text := strings.Replace(good, c.old, c.edit, 1)
		before, _, found := strings.Cut(text, c.at)
		require.True(t, found)
		_, err := with(text)
		require.ErrorContains(t, err, c.says)
		assert.ErrorContains(t, err, fmt.Sprintf("own/widget.yml:%d: ", 1+strings.Count(before, "\n")))
	}
}

func TestOwnFileAddsToAKindOrReplacesIt(t *testing.T) {
	const own = `version: 1
operator: external-secrets
apiVersion: external-secrets.io/v1
kind: ExternalSecret
shapes:
  - {id: provider-error, class: blocked, meaning: Our backend never blips., evidence: [{reported: us}], object: {status: {novel: true}}}
`
	builtin, err := shapes.Builtin().Find("ExternalSecret")
	require.NoError(t, err)
	for more, count := range map[string]int{"": len(builtin.Shapes), "replace: true\n": 1} {
		catalogue, err := with("\ufeff" + strings.ReplaceAll(own+more, "\n", "\r\n"))
		require.NoError(t, err)
		kind, err := catalogue.Find("ExternalSecret")
		require.NoError(t, err)
		assert.Len(t, kind.Shapes, count)
		assert.True(t, kind.Shows("status.novel"))
		assert.False(t, kind.Fields.Complete, "a field that the user has seen is not unknown")
	}
	assert.False(t, builtin.Shows("status.novel"))
}

func FuzzShapeFile(f *testing.F) {
	f.Add(stored(f, "widget.yaml"), stored(f, "operator.yaml"), "1.3.x")
	f.Fuzz(func(t *testing.T, kindFile, operatorFile, version string) {
		catalogue, err := shapes.Builtin().With(fstest.MapFS{"kind.yaml": {Data: []byte(kindFile)}, "operator.yaml": {Data: []byte(operatorFile)}}, ".")
		if err != nil {
			assert.Regexp(t, `^(kind|operator)\.yaml:`, err.Error())
			return
		}
		if kind, err := catalogue.Find("Widget"); err == nil {
			assert.NotEmpty(t, kind.Shapes)
			kind.Operator.InstalledBy("widget-operator", version)
			if at, err := kind.At(version); err == nil {
				assert.Subset(t, kind.Shapes, at.Shapes)
			}
		}
	})
}

func TestKindWithNoStatus(t *testing.T) {
	const head = "version: 1\noperator: widgets\napiVersion: example.com/v1\nkind: Widget\n"
	catalogue, err := with(head + "scope: Cluster\nwritesNoStatus: [{reported: Its CRD has no status.}]\n")
	require.NoError(t, err)
	kind, err := catalogue.Find("Widget")
	require.NoError(t, err)
	assert.Equal(t, shapes.ClusterScoped, kind.Scope)
	require.Len(t, kind.Shapes, 1)
	assert.Equal(t, shapes.Healthy, kind.Shapes[0].Class)
	assert.NotContains(t, kind.Shapes[0].Object, "status")

	_, err = with(head + "scope: cluster\n")
	assert.ErrorContains(t, err, "the scope is Namespaced or Cluster")
}
