package fix_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/fluxhealth/flux-health/internal/fix"
	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
	"github.com/fluxhealth/flux-health/lint"
)

const (
	secret  = "external-secrets.io/v1/ExternalSecret"
	mariadb = "k8s.mariadb.com/v1alpha1/MariaDB"
	current = "current: " + testrepo.Ready
	broad   = "status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')"
	reasons = " && c.reason in ['SecretOwnedByOther', 'SecretImmutable']"
)

// mend returns the plan and the files as it leaves them.
func mend(t *testing.T, files testrepo.Files) (*fix.Plan, testrepo.Files) {
	t.Helper()
	run := func(files fs.FS) (*lint.Report, error) { return lint.Run(t.Context(), files, lint.Options{}) }
	plan, err := fix.Make(files.FS(), run, func(report *lint.Report) []lint.Finding { return report.Findings })
	require.NoError(t, err)
	for name, content := range plan.Files {
		files = files.With(name, string(content))
	}
	return plan, files
}

func TestOnlyTheBytesOfTheFixChange(t *testing.T) {
	doubled := func(text string) string { return strings.ReplaceAll(text, "'", "''") }
	patched := testrepo.Demo("wait: true\n", testrepo.Object(secret, "")).With(testrepo.Cluster+"/kustomization.yaml",
		"resources: [demo.yaml]\npatches:\n"+testrepo.Patch("Kustomization", "", testrepo.Block(broad)))
	for name, c := range map[string]struct {
		files     testrepo.Files
		old, edit string
	}{
		"plain, with a remark": {testrepo.Checked(secret, "failed: "+broad+"  # why", current), "'False'", "'False'" + reasons},
		"single quotes":        {testrepo.Checked(secret, "failed: &f '"+doubled(broad)+"'", current), "''False''", doubled("'False'" + reasons)},
		"folded":               {testrepo.Checked(secret, "failed: >", "  "+strings.Replace(broad, "&& ", "&&\n  ", 1), current), "'False'", "'False'" + reasons},
		"in a patch":           {patched, "'False'", "'False'" + reasons},
		"a clause to remove":   {testrepo.Checked(mariadb, "# stays", "failed: "+broad, current), "      failed: " + broad + "\n", ""},
		"its remark stays":     {testrepo.Checked(mariadb, "failed: "+broad+" # stays", current), "failed: " + broad + " ", ""},
		"a key":                {testrepo.Checked(mariadb, "curent: "+testrepo.Ready), "curent", "current"},
		"self":                 {testrepo.Checked(mariadb, "current: "+strings.ReplaceAll(testrepo.Ready, "status.cond", "self.status.cond")), "self.", ""},
		"a guard":              {testrepo.Checked(mariadb, "current: has(status) && "+testrepo.Ready), "has(status) && ", ""},
		"a value":              {testrepo.Checked(mariadb, "current: "+strings.Replace(testrepo.Ready, "'True'", "true", 1)), "== true", "== 'True'"},
	} {
		utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
		for form, save := range map[string]func(string) string{
			"LF":           func(text string) string { return text },
			"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			"UTF-16": func(text string) string {
				saved, _ := utf16.NewEncoder().String(text)
				return saved
			},
		} {
			t.Run(name+", "+form, func(t *testing.T) {
				files, want := testrepo.Files{}, testrepo.Files{}
				for name, text := range c.files {
					files[name], want[name] = save(text), save(strings.ReplaceAll(text, c.old, c.edit))
				}
				require.NotEqual(t, want, files)
				_, mended := mend(t, files)
				assert.Equal(t, want, mended)
				again, _ := mend(t, mended)
				assert.Empty(t, again.Files)
			})
		}
	}
}

func TestWhatIsNotCertainIsLeft(t *testing.T) {
	shared := testrepo.Entry(secret, "failed: &f "+broad, current) + testrepo.Entry(mariadb, "failed: *f", current)
	for name, files := range map[string]testrepo.Files{
		"wait":                     testrepo.Demo(testrepo.Block(testrepo.NotReady), testrepo.Object(secret, "")),
		"a probe":                  testrepo.Checked("example.com/v1/Widget", "failed: status.phase != 'Up'", "current: status.phase == 'Up'"),
		"text that two kinds have": testrepo.Demo("wait: true\nhealthCheckExprs:\n"+shared, testrepo.Object(secret, ""), testrepo.Object(mariadb, "")),
	} {
		plan, _ := mend(t, files)
		assert.NotEmpty(t, plan.Report.Findings, name)
		assert.Empty(t, plan.Files, name)
	}
}

func randomEntry(r *rand.Rand, kind string) string {
	oneOf := func(options ...string) string { return options[r.IntN(len(options))] }
	clause := func(key, text string) string {
		slip := [][2]string{{"", ""}, {"", ""}, {"exists", "exsts"}, {"status.", "self.status."}, {"'Ready'", "'ready'"}, {".type", ".tpye"}, {"status.", "has(status) && status."}}[r.IntN(7)]
		text = strings.Replace(text, slip[0], slip[1], 1)
		return key + ": " + oneOf(text, strconv.Quote(text), "'"+strings.ReplaceAll(text, "'", "''")+"' # é", ">-\n  "+strings.ReplaceAll(text, "&& ", "&&\n  "))
	}
	return "  # keep\n" + testrepo.Entry(kind, clause(oneOf("failed", "failed", "faild"), broad), clause("current", strings.Replace(broad, "False", "True", 1)))
}

func TestFixParsesLintsNoWorseAndChangesOnlyWhatItSaid(t *testing.T) {
	fixed := 0
	for seed := range uint64(25) {
		r := rand.New(rand.NewPCG(seed, 0))
		files := testrepo.Demo("wait: true\nhealthCheckExprs:\n"+randomEntry(r, secret)+randomEntry(r, mariadb)+"prune: true\n", testrepo.Object(secret, ""), testrepo.Object(mariadb, ""))
		before, err := lint.Run(t.Context(), files.FS(), lint.Options{})
		require.NoError(t, err)
		plan, mended := mend(t, files)
		about := fmt.Sprintf("seed %d:\n%s\n%s", seed, files[testrepo.DemoFile], mended[testrepo.DemoFile])

		_, err = yamldoc.Parse([]byte(mended[testrepo.DemoFile]))
		require.NoError(t, err, about)
		assert.LessOrEqual(t, errorsIn(plan.Report), errorsIn(before), about)
		assert.Len(t, plan.Report.Checks, 2, about)
		assert.Equal(t, untouched(files[testrepo.DemoFile], plan.Fixed), untouched(mended[testrepo.DemoFile], plan.Fixed), about)
		assert.Equal(t, strings.Count(files[testrepo.DemoFile], "#"), strings.Count(mended[testrepo.DemoFile], "#"), about)
		again, _ := mend(t, mended)
		assert.Empty(t, again.Files, about)
		fixed += len(plan.Fixed)
	}
	assert.Greater(t, fixed, 50)
}

func errorsIn(report *lint.Report) int {
	return len(slices.DeleteFunc(slices.Clone(report.Findings), func(f lint.Finding) bool { return f.Severity != lint.Error }))
}

// untouched lists the lines of a file that are in no clause which a fixed finding is about.
func untouched(text string, fixed []lint.Finding) []string {
	var (
		lines     []string
		kind, key string
	)
	for line := range strings.Lines(text) {
		if field := fieldLine.FindStringSubmatch(line); field != nil {
			if key = strings.Replace(field[1], "faild", "failed", 1); key == "kind" {
				kind = field[2]
			}
		} else if !strings.HasPrefix(line, "        ") {
			key = ""
		}
		isAbout := func(f lint.Finding) bool {
			return strings.HasPrefix(f.About, kind+".") && strings.Contains(f.About, " "+key)
		}
		if (key == "" || !slices.ContainsFunc(fixed, isAbout)) && strings.TrimSpace(line) != "# é" {
			lines = append(lines, line)
		}
	}
	return lines
}

var fieldLine = regexp.MustCompile(`^      (\w+): (\w*)`)

func TestWriteKeepsTheModeAndStaysInside(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, testrepo.Files{"repo/a.yaml": "old", "outside/a.yaml": "old"}.Write(dir))
	require.NoError(t, os.Chmod(filepath.Join(dir, "repo/a.yaml"), 0o640))
	require.NoError(t, os.Symlink("../outside", filepath.Join(dir, "repo/link")))
	root, err := os.OpenRoot(filepath.Join(dir, "repo"))
	require.NoError(t, err)
	defer root.Close()

	require.NoError(t, (&fix.Plan{Files: map[string][]byte{"a.yaml": []byte("new")}}).Write(root))
	info, err := root.Stat("a.yaml")
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o640), info.Mode())
	for _, name := range []string{"link/a.yaml", "../outside/a.yaml"} {
		require.Error(t, (&fix.Plan{Files: map[string][]byte{name: []byte("new")}}).Write(root))
	}
	for name, want := range map[string]string{"repo/a.yaml": "new", "outside/a.yaml": "old"} {
		got, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	left, err := os.ReadDir(filepath.Join(dir, "repo"))
	require.NoError(t, err)
	assert.Len(t, left, 2, "a temporary file was left")
}
