package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// freeHeap is the memory that a run may fill before it collects. kustomize makes much garbage and keeps little,
// so Go's default pace would spend a third of a short run on collections.
const freeHeap = 72 << 20

// paceCollector collects at freeHeap or, once much is live, at half as much again as that.
func paceCollector() {
	debug.SetGCPercent(-1)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ; ; time.Sleep(watchInterval / 2) {
		metrics.Read(live)
		debug.SetMemoryLimit(max(freeHeap, int64(live[0].Value.Uint64())*3/2+freeHeap/3)) //nolint:gosec // far from overflow
	}
}
