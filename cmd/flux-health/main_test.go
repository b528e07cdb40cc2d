package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const project = "../.."

// TestMain puts the test binary on the PATH as flux-health.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"flux-health": main})
}

// environment makes commits repeatable, and keeps the user's git settings and the race detector's last sleep out.
var environment = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GITHUB_STEP_SUMMARY=", "GORACE=atexit_sleep_ms=0",
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
}

func exitStatus(err error) int {
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return failed.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// Each script has a copy of testdata/repo in its folder, and the project's folder in $PROJECT.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			root, err := filepath.Abs(project)
			env.Vars = append(append(env.Vars, environment...), "PROJECT="+root)
			return errors.Join(err, os.CopyFS(filepath.Join(env.WorkDir, "repo"), os.DirFS("testdata/repo")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS PROGRAM ARG...
			"exits": func(script *testscript.TestScript, _ bool, args []string) {
				if err := script.Exec(args[1], args[2:]...); strconv.Itoa(exitStatus(err)) != args[0] {
					script.Fatalf("want exit status %s, got: %v", args[0], err)
				}
			},
			// replace FILE OLD NEW
			"replace": func(script *testscript.TestScript, _ bool, args []string) {
				text := script.ReadFile(args[0])
				if !strings.Contains(text, args[1]) {
					script.Fatalf("%s does not have %q", args[0], args[1])
				}
				script.Check(os.WriteFile(script.MkAbs(args[0]), []byte(strings.Replace(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)), 0o600))
			},
		},
	})
}
