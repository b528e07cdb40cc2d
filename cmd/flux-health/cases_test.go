package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/lint"
)

func runCommand(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, complaints bytes.Buffer
	status = run(t.Context(), args, strings.NewReader(""), &out, &complaints)
	return status, out.String(), complaints.String()
}

type jsonReport struct {
	Findings []lint.Finding
	Checks   []json.RawMessage
	Skipped  []lint.Skipped
}

func runJSON(t *testing.T, args ...string) (status int, report jsonReport) {
	t.Helper()
	status, stdout, stderr := runCommand(t, append(args, "--format", "json")...)
	require.NoError(t, json.Unmarshal([]byte(stdout), &report), stderr)
	return status, report
}

// A case is a small repository. Its header has a description, and lines that say what lint must give:
// args ARG..., exit N, want RULE[|RULE] [FILE:LINE], deny RULE, clean, checks N and skipped TEXT.
func TestCases(t *testing.T) {
	names, err := filepath.Glob("testdata/cases/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			require.NoError(t, err)
			files, dir := testrepo.Files{}, t.TempDir()
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			require.NoError(t, files.Write(dir))
			require.NoError(t, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
			t.Chdir(dir)
			checkCase(t, string(archive.Comment))
		})
	}
}

func checkCase(t *testing.T, header string) {
	t.Helper()
	var args []string
	for line := range strings.Lines(header) {
		if rest, found := strings.CutPrefix(line, "args "); found {
			args = append(args, strings.Fields(rest)...)
		}
	}
	status, report := runJSON(t, append([]string{"lint"}, args...)...)
	has := func(test func(lint.Finding) bool) bool { return slices.ContainsFunc(report.Findings, test) }
	for line := range strings.Lines(header) {
		words := append(strings.Fields(line), "", "", "")
		switch words[0] {
		case "exit":
			assert.Equal(t, words[1], strconv.Itoa(status))
		case "want":
			assert.True(t, has(func(f lint.Finding) bool {
				return slices.Contains(strings.Split(words[1], "|"), f.Rule) && (words[2] == "" || words[2] == fmt.Sprintf("%s:%d", f.File, f.Line))
			}), line)
		case "deny":
			assert.False(t, has(func(f lint.Finding) bool { return f.Rule == words[1] }), line)
		case "clean":
			assert.False(t, has(func(f lint.Finding) bool { return f.Severity != lint.Note }), report.Findings)
		case "checks":
			_, table := runJSON(t, append([]string{"table"}, args...)...)
			assert.Equal(t, words[1], strconv.Itoa(len(table.Checks)))
		case "skipped":
			assert.Contains(t, fmt.Sprint(report.Skipped), words[1])
		}
	}
}
