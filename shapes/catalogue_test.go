package shapes_test

import (
	"io/fs"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/fluxhealth/flux-health/fixtures"
	"github.com/fluxhealth/flux-health/shapes"
)

func allKinds(t *testing.T) []*shapes.Kind {
	t.Helper()
	kinds, err := shapes.Builtin().All()
	require.NoError(t, err)
	return kinds
}

func TestEveryKindIsWhole(t *testing.T) {
	kinds, ids := allKinds(t), map[string]bool{}
	assert.GreaterOrEqual(t, len(kinds), 45)
	for _, kind := range kinds {
		assert.NotEmpty(t, kind.Stories, kind.Name)
		if kind.WritesNoStatus {
			continue
		}
		assert.NotEmpty(t, kind.Fields.Types, kind.Name)
		needed := []shapes.Class{shapes.Healthy, shapes.Progressing}
		if slices.ContainsFunc(kind.Shapes, func(shape *shapes.Shape) bool { return shape.Class == shapes.Healthy && shape.Object["status"] == nil }) {
			needed = needed[:1] // it works as soon as it is applied
		}
		for _, class := range needed {
			assert.True(t, slices.ContainsFunc(kind.Shapes, func(shape *shapes.Shape) bool { return shape.Class == class }), "%s has no %s shape", kind.Name, class)
		}
		for _, shape := range kind.Shapes {
			assert.False(t, ids[shape.ID], "%s is there twice", shape.ID)
			ids[shape.ID] = true
		}
	}
}

func schemaAccepts(t *testing.T, text []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../schemas/shapes.schema.json")
	require.NoError(t, err)
	var document any
	require.NoError(t, yaml.Unmarshal(text, &document))
	return schema.Validate(document)
}

func TestFixturesMeetTheSchema(t *testing.T) {
	names, err := fs.Glob(fixtures.FS, "*/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		text, err := fs.ReadFile(fixtures.FS, name)
		require.NoError(t, err)
		assert.NoError(t, schemaAccepts(t, text), name)
	}
}

func TestVersionsSelectShapes(t *testing.T) {
	all, err := shapes.Builtin().Find("externalsecret")
	require.NoError(t, err)
	for version, want := range map[string]bool{"": true, "2.11.0": true, "v2.11.3": true, "2.9.0": false, "2.9.x": false, ">=2.9.0 <3.0.0": true, "0.1.0": false, "9.0.0-rc.1": true} {
		kind, err := all.At(version)
		require.NoError(t, err)
		assert.Equal(t, want, slices.ContainsFunc(kind.Shapes, func(shape *shapes.Shape) bool { return shape.Label == "Ready=False SecretImmutable" }), version)
		assert.Equal(t, want, kind.Values["status.conditions[].reason"].Has("SecretOwnedByOther"), version)
	}
	_, err = all.At("latest")
	assert.ErrorContains(t, err, "not a version")
}

func TestFind(t *testing.T) {
	for _, name := range []string{"Cluster.postgresql.cnpg.io", "postgresql.cnpg.io/Cluster", "postgresql.cnpg.io/v1/cluster"} {
		kind, err := shapes.Builtin().Find(name)
		require.NoError(t, err)
		assert.Equal(t, "cloudnative-pg", kind.Operator.Name)
	}
	_, err := shapes.Builtin().Find("Cluster")
	require.ErrorContains(t, err, "Cluster.cluster.x-k8s.io, Cluster.postgresql.cnpg.io")
	_, err = shapes.Builtin().Find("Certifcate")
	require.ErrorIs(t, err, shapes.ErrNotCatalogued)
	assert.ErrorContains(t, err, "the nearest kind is Certificate")
}
