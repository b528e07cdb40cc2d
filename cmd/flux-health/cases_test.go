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
	Coverage lint.Coverage
}

func runJSON(t *testing.T, args ...string) (status int, report jsonReport) {
	t.Helper()
	status, stdout, stderr := runCommand(t, append(args, "--format", "json")...)
	require.NoError(t, json.Unmarshal([]byte(stdout), &report), stderr)
	return status, report
}

// A case is a small repository. Its header has a description, an empty line, and lines that say what lint must give:
// args ARG..., exit N, want RULE[|RULE] [FILE:LINE], deny RULE, level RULE LEVEL, clean, says TEXT, unsaid TEXT,
// unknown KIND.GROUP, checks N and skipped TEXT. After fix FLAG they are about the result, as are holds FILE TEXT and lacks FILE TEXT.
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
	_, header, _ = strings.Cut(header, "\n\n")
	var args []string
	for line := range strings.Lines(header) {
		if rest, found := strings.CutPrefix(line, "args "); found {
			args = append(args, strings.Fields(rest)...)
		}
	}
	status, report := runJSON(t, append([]string{"lint"}, args...)...)
	for line := range strings.Lines(header) {
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		first, second, _ := strings.Cut(rest, " ")
		switch word {
		case "", "args":
		case "fix":
			runJSON(t, append([]string{"lint", rest}, args...)...)
			status, report = runJSON(t, append([]string{"lint"}, args...)...)
		case "exit":
			assert.Equal(t, rest, strconv.Itoa(status), report.said())
		case "checks":
			_, table := runJSON(t, append([]string{"table"}, args...)...)
			assert.Equal(t, rest, strconv.Itoa(len(table.Checks)))
		case "holds", "lacks":
			text, err := os.ReadFile(first)
			require.NoError(t, err)
			assert.Equal(t, word == "holds", strings.Contains(string(text), second), "%s%s", line, text)
		default:
			assert.True(t, report.meets(t, word, rest), "%s%s", line, report.said())
		}
	}
}

func (r jsonReport) said() string {
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, f.Message())
	}
	for _, skipped := range r.Skipped {
		lines = append(lines, skipped.Path+" "+skipped.Reason)
	}
	return strings.Join(lines, "\n")
}

func (r jsonReport) meets(t *testing.T, word, rest string) bool {
	t.Helper()
	rule, more, _ := strings.Cut(rest, " ")
	has := func(test func(lint.Finding) bool) bool { return slices.ContainsFunc(r.Findings, test) }
	switch word {
	case "want":
		return has(func(f lint.Finding) bool {
			return slices.Contains(strings.Split(rule, "|"), f.Rule) && (more == "" || more == fmt.Sprintf("%s:%d", f.File, f.Line))
		})
	case "deny":
		return !has(func(f lint.Finding) bool { return f.Rule == rule })
	case "level":
		return has(func(f lint.Finding) bool { return f.Rule == rule && f.Severity == lint.Severity(more) }) &&
			!has(func(f lint.Finding) bool { return f.Rule == rule && !lint.Severity(more).AtLeast(f.Severity) })
	case "clean":
		return !has(func(f lint.Finding) bool { return f.Severity != lint.Note })
	case "says", "unsaid":
		return strings.Contains(r.said(), rest) == (word == "says")
	case "unknown":
		return slices.Contains(r.Coverage.Unknown, rest)
	case "skipped":
		return strings.Contains(fmt.Sprint(r.Skipped), rest)
	}
	require.Fail(t, "a case has no such line", word)
	return false
}
