package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// hookVariables are set while a hook runs, relative to a folder that may not be ours.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"}

// command prepares a git command that starts no other program, fetches nothing and writes nothing.
func (c *Checkout) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", slices.Concat([]string{"-c", "core.fsmonitor=false", "-c", "protocol.allow=never"}, args)...) //nolint:gosec // a user's revision comes after --end-of-options
	command.Dir = c.Dir
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(hookVariables, name)
	})
	command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return command
}

func (c *Checkout) git(ctx context.Context, args ...string) (string, error) {
	output, err := c.command(ctx, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(strings.Join(strings.Fields(string(failed.Stderr)), " "))
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// Base returns the commit to compare with: where HEAD forked from rev, so that what others have since done to rev
// is not taken for this branch's work. A clone too shallow to tell gives rev itself.
func (c *Checkout) Base(ctx context.Context, rev string) (string, error) {
	if !c.InGit {
		return "", fmt.Errorf("--base needs a git repository, and %s is not in one", c.Dir)
	}
	shallow, err := c.git(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", fmt.Errorf("--base needs git: %w", err)
	}
	commit, err := c.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	switch {
	case err != nil && shallow == "true":
		return "", fmt.Errorf("the revision %q is not in this shallow clone; run git fetch --unshallow and fetch its branch, or set fetch-depth: 0 in CI", rev)
	case err != nil:
		return "", fmt.Errorf("unknown revision %q; check the name, and run git fetch if it is on a remote (as in --base origin/main)", rev)
	}
	if fork, err := c.git(ctx, "merge-base", commit, "HEAD"); err == nil {
		return fork, nil
	}
	return commit, nil
}
