//go:build unix

package checkout_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/internal/checkout"
	"github.com/fluxhealth/flux-health/internal/testrepo"
)

func TestBaseIsTheForkPointAsItWasCommitted(t *testing.T) {
	dir, large := t.TempDir(), strings.Repeat("x", 5<<20)
	require.NoError(t, testrepo.Files{"a é/b c.yaml": "first", "large": large}.Write(dir))
	git := exec.CommandContext(t.Context(), "sh", "-ec", `
		commit() { git add . && git -c user.name=t -c user.email=t@example.com commit -qm "$1"; }
		git init -q -b main && ln -s 'a é' link && commit first
		git checkout -qb work && git checkout -q main && echo later >later && commit later
		git checkout -q work && echo edited >'a é/b c.yaml'`)
	git.Dir, git.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := git.CombinedOutput()
	require.NoError(t, err, string(output))
	t.Setenv("GIT_DIR", "elsewhere") // as in a hook

	c, err := checkout.Open([]string{filepath.Join(dir, "a é")}, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"a é"}, c.Scope)
	commit, err := c.Base(t.Context(), "main")
	require.NoError(t, err)
	revision, err := c.At(t.Context(), commit)
	require.NoError(t, err)
	defer revision.Close()

	for name, want := range map[string]string{"a é/b c.yaml": "first", "large": large} {
		got, err := fs.ReadFile(revision, name)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	target, err := fs.ReadLink(revision, "link")
	require.NoError(t, err)
	assert.Equal(t, "a é", target)
	_, err = revision.Lstat("later")
	require.ErrorIs(t, err, fs.ErrNotExist)

	_, err = c.Base(t.Context(), "--output=ran")
	assert.ErrorContains(t, err, "unknown revision")
}
