//go:build unix

// Package bench times the built binary beside the alternatives. Run it with make bench.
package bench

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/internal/testrepo"
)

var (
	binary    = flag.String("binary", "../../bin/flux-health", "the built flux-health")
	kustomize = flag.String("kustomize", "", "the kustomize CLI, to time it too")
	given     = flag.String("dir", "", "a repository to measure, in place of a generated one")
)

const runs = 9

// lint returns the median time and the highest memory of some whole runs, from the start of the process to its end.
func lint(b *testing.B, dir string, runs int) (median time.Duration, peakMiB float64) {
	b.Helper()
	times := make([]time.Duration, runs)
	for i := range times {
		command, start := exec.CommandContext(b.Context(), *binary, "lint", dir), time.Now()
		if failed, _ := errors.AsType[*exec.ExitError](command.Run()); failed == nil || failed.ExitCode() != 1 {
			require.True(b, command.ProcessState != nil && command.ProcessState.Success(), "%s did not do its job", *binary)
		}
		times[i] = time.Since(start)
		usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
		perMiB := map[bool]float64{true: 1 << 20, false: 1 << 10}[runtime.GOOS == "darwin"]
		peakMiB = max(peakMiB, float64(usage.Maxrss)/perMiB)
	}
	slices.Sort(times)
	return times[runs/2], peakMiB
}

func written(b *testing.B, files testrepo.Files) string {
	b.Helper()
	dir := b.TempDir()
	require.NoError(b, files.Write(dir))
	return dir
}

// clusters asks the binary for the entry points, which the plain walk cannot find.
func clusters(b *testing.B, dir string) (names []string, checks int) {
	b.Helper()
	output, err := exec.CommandContext(b.Context(), *binary, "table", "--format", "json", dir).Output()
	require.NoError(b, err)
	var table struct{ Checks []struct{ Cluster string } }
	require.NoError(b, json.Unmarshal(output, &table))
	for _, check := range table.Checks {
		if check.Cluster != "" && !slices.Contains(names, check.Cluster) {
			names = append(names, check.Cluster)
		}
	}
	return names, len(table.Checks)
}

// BenchmarkRepository comes first, since a child's peak memory is never reported below its parent's.
func BenchmarkRepository(b *testing.B) {
	dir := *given
	if dir == "" {
		dir = written(b, testrepo.Wide(150, 20))
	}
	names, checks := clusters(b, dir)
	ours, peak := lint(b, dir, runs)
	var built []string
	for b.Loop() {
		built = nil
		for _, name := range names {
			built = append(built, testrepo.WalkPlainly(b.Context(), dir, name).Dirs...)
		}
	}
	plain := b.Elapsed() / time.Duration(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(checks), "checks")
	b.ReportMetric(float64(len(built)), "plain-builds")
	b.ReportMetric(ours.Seconds(), "lint-s")
	b.ReportMetric(peak, "lint-MiB")
	b.ReportMetric(plain.Seconds(), "plain-s")
	b.ReportMetric(plain.Seconds()/ours.Seconds(), "times-as-fast")
	if *kustomize != "" {
		b.ReportMetric(timeCLI(b, built).Seconds(), "kustomize-cli-s")
	}
}

// timeCLI runs kustomize once on each built folder that has a kustomization file, as a CI script does.
func timeCLI(b *testing.B, dirs []string) time.Duration {
	b.Helper()
	slices.Sort(dirs)
	start := time.Now()
	for _, dir := range slices.Compact(dirs) {
		if _, err := os.Stat(filepath.Join(dir, "kustomization.yaml")); err == nil {
			_ = exec.CommandContext(b.Context(), *kustomize, "build", "--load-restrictor=LoadRestrictionsNone", dir).Run() // a failed build takes time too
		}
	}
	return time.Since(start)
}

// BenchmarkScale sets 2,500 Kustomizations under one patching root beside 250.
func BenchmarkScale(b *testing.B) {
	if *given != "" {
		b.Skip("it runs on generated repositories")
	}
	for _, nth := range []int{20, 1} {
		b.Run(fmt.Sprintf("a check on one in %d", nth), func(b *testing.B) {
			few, many := written(b, testrepo.Wide(250, nth)), written(b, testrepo.Wide(2500, nth))
			for b.Loop() {
				small, _ := lint(b, few, runs)
				large, peak := lint(b, many, 3)
				b.ReportMetric(small.Seconds(), "250-s")
				b.ReportMetric(large.Seconds(), "2500-s")
				b.ReportMetric(peak, "2500-MiB")
				b.ReportMetric(large.Seconds()/small.Seconds(), "times-the-cost")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
