package shapes

import (
	"fmt"
	"io/fs"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/fixtures"
)

var (
	externalSecret = schema.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}
	unknownKind    = schema.GroupKind{Group: "example.com", Kind: "Widget"}
)

type recordingFS struct {
	fs.FS
	opened []string
}

func (r *recordingFS) Open(name string) (fs.File, error) {
	if path.Ext(name) == ".yaml" {
		r.opened = append(r.opened, name)
	}
	return r.FS.Open(name)
}

func TestOneKindReadsNoOther(t *testing.T) {
	files := &recordingFS{FS: fixtures.FS}
	_, err := index(files).Kind(externalSecret)
	require.NoError(t, err)
	assert.Equal(t, []string{"external-secrets/operator.yaml", "external-secrets/ExternalSecret.external-secrets.io.yaml"}, files.opened)
}

func TestAMissParsesNoShapes(t *testing.T) {
	files := &recordingFS{FS: fixtures.FS}
	catalogue := index(files)
	for range 2 {
		_, err := catalogue.Kind(unknownKind)
		require.ErrorIs(t, err, ErrNotCatalogued)
		assert.NotEmpty(t, catalogue.InGroup(externalSecret.Group))
		assert.Empty(t, catalogue.NearGroup(unknownKind.Group))
	}
	heads, err := fs.Glob(fixtures.FS, "*/*"+familySuffix)
	require.NoError(t, err)
	assert.Equal(t, heads, files.opened)
	for i, name := range heads {
		whole, err := parseFile(fixtures.FS, name, parseKindFile)
		require.NoError(t, err)
		assert.Equal(t, whole.Family.Members, catalogue.Families()[i].membership, "%s: family comes before sources", name)
	}
}

// BenchmarkMiss asks for a kind that the catalogue lacks: the first time in a run, and again.
func BenchmarkMiss(b *testing.B) {
	for name, open := range map[string]func() *Catalogue{"first": func() *Catalogue { return index(fixtures.FS) }, "again": Builtin} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.False(b, open().Has(unknownKind))
			}
		})
	}
}

// oneOperator is the catalogue as it would be with no other.
type oneOperator struct{ fs.FS }

func (o oneOperator) Glob(string) ([]string, error) { return fs.Glob(o.FS, "external-secrets/*.yaml") }

// BenchmarkOneKind opens a small catalogue, and then the whole one, for one kind.
func BenchmarkOneKind(b *testing.B) {
	for _, files := range []fs.FS{oneOperator{fixtures.FS}, fixtures.FS} {
		b.Run(fmt.Sprintf("among %d", len(index(files).Kinds())), func(b *testing.B) {
			for b.Loop() {
				_, err := index(files).Kind(externalSecret)
				require.NoError(b, err)
			}
		})
	}
}
