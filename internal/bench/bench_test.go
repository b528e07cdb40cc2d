//go:build unix

// Package bench times the built binary beside the alternatives. Run it with make bench.
package bench

import (
	"encoding/json"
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

// timings holds one measurement a run.
type timings []time.Duration

func (t *timings) measure(work func()) {
	start := time.Now()
	work()
	*t = append(*t, time.Since(start))
}

func (t *timings) median() float64 { return slices.Sorted(slices.Values(*t))[len(*t)/2].Seconds() }

// lint times whole runs, from the start of the process to its end, and returns their highest memory.
func (t *timings) lint(b *testing.B, dir string, runs int) (peakMiB float64) {
	b.Helper()
	for range runs {
		command := exec.CommandContext(b.Context(), *binary, "lint", dir)
		t.measure(func() { _ = command.Run() }) // findings are no failure
		require.Contains(b, []int{0, 1}, command.ProcessState.ExitCode(), "%s did not do its job", *binary)
		perMiB := map[bool]float64{true: 1 << 20, false: 1 << 10}[runtime.GOOS == "darwin"]
		peakMiB = max(peakMiB, float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/perMiB)
	}
	return peakMiB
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

// BenchmarkRepository alternates the two walks, so that a busy machine slows both.
func BenchmarkRepository(b *testing.B) {
	dir := *given
	if dir == "" {
		dir = written(b, testrepo.Wide(150, 20))
	}
	names, checks := clusters(b, dir)
	var (
		ours, plain timings
		built       []string
	)
	peak := ours.lint(b, dir, 5) // first, since a child's peak memory is never reported below its parent's
	for b.Loop() {
		built = nil
		plain.measure(func() {
			for _, name := range names {
				built = append(built, testrepo.WalkPlainly(b.Context(), dir, name).Dirs...)
			}
		})
		ours.lint(b, dir, 5)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(checks), "checks")
	b.ReportMetric(float64(len(built)), "plain-builds")
	b.ReportMetric(ours.median(), "lint-s")
	b.ReportMetric(peak, "lint-MiB")
	b.ReportMetric(plain.median(), "plain-s")
	b.ReportMetric(plain.median()/ours.median(), "times-as-fast")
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
			var (
				small, large timings
				peak         float64
			)
			for b.Loop() {
				small.lint(b, few, 3)
				peak = max(peak, large.lint(b, many, 1))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(small.median(), "250-s")
			b.ReportMetric(large.median(), "2500-s")
			b.ReportMetric(peak, "2500-MiB")
			b.ReportMetric(large.median()/small.median(), "times-the-cost")
		})
	}
}
