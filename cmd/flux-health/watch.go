package main

import (
	"fmt"
	"io"
	"os"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/fluxhealth/flux-health/internal/report"
	"github.com/fluxhealth/flux-health/internal/words"
)

// kustomize cannot be interrupted, so past these limits the process ends. docs/limits.md states them.
const (
	maxBuildTime = 20 * time.Second
	maxHeapBytes = 700 << 20
	// maxRunTime is for whatever no other limit has foreseen.
	maxRunTime = 2 * time.Minute
)

const (
	progressAfter = time.Second
	watchInterval = 50 * time.Millisecond
)

// watch shows progress on a terminal, and ends a walk that runs away.
type watch struct {
	stderr  io.Writer
	started time.Time
	done    chan struct{}
	stopped sync.WaitGroup

	mutex  sync.Mutex
	active map[*runningBuild]bool
	count  int
}

type runningBuild struct {
	dir     string
	started time.Time
}

func startWatch(stderr io.Writer) *watch {
	w := &watch{stderr: stderr, started: time.Now(), done: make(chan struct{}), active: map[*runningBuild]bool{}}
	w.stopped.Go(w.loop)
	return w
}

func (w *watch) stop() {
	close(w.done)
	w.stopped.Wait()
}

func (w *watch) building(dir string) (done func()) {
	build := &runningBuild{dir, time.Now()}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.active[build] = true
	return func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(w.active, build)
		w.count++
	}
}

// oldest returns the build that has run longest, or the zero value, and how many have ended.
func (w *watch) oldest() (oldest runningBuild, ended int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for build := range w.active {
		if oldest.dir == "" || build.started.Before(oldest.started) {
			oldest = *build
		}
	}
	return oldest, w.count
}

func (w *watch) loop() {
	ticks := time.Tick(watchInterval)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for {
		select {
		case <-w.done:
			w.progress("")
			return
		case <-ticks:
		}
		metrics.Read(heap)
		build, ended := w.oldest()
		if err := pastLimit(build, heap[0].Value.Uint64(), time.Since(w.started)); err != nil {
			w.progress("")
			complain(w.stderr, err)
			os.Exit(exitTrouble)
		}
		w.progress(fmt.Sprintf("Walking the repository: %d builds done. %.50s", ended, report.Printable(build.dir)))
	}
}

func pastLimit(build runningBuild, heapBytes uint64, elapsed time.Duration) error {
	switch {
	case heapBytes > maxHeapBytes && build.dir == "":
		return fmt.Errorf("the repository takes more than the memory limit of %d MiB; walk one cluster at a time with --root", maxHeapBytes>>20)
	case heapBytes > maxHeapBytes:
		return fmt.Errorf("%s: its build takes more than the memory limit of %d MiB", build.dir, maxHeapBytes>>20)
	case build.dir != "" && time.Since(build.started) > maxBuildTime:
		return fmt.Errorf("%s: its build takes more than the time limit of %s", build.dir, maxBuildTime)
	case elapsed > maxRunTime:
		return fmt.Errorf("the repository takes more than the time limit of %s; walk one cluster at a time with --root", words.Duration(maxRunTime))
	}
	return nil
}

// progress replaces the terminal's last line.
func (w *watch) progress(text string) {
	if time.Since(w.started) > progressAfter && isTerminal(w.stderr) {
		_, _ = fmt.Fprint(w.stderr, "\r\x1b[K"+text) // progress is a courtesy
	}
}
