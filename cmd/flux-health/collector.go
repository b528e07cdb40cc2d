package main

import (
	"os"
	"runtime/debug"
)

// The collector runs when the heap has grown by gcPercent, which keeps a large fleet small. It counts headroom as live,
// so that an ordinary run, which makes much garbage and keeps little, seldom collects. Nothing touches headroom,
// so it takes no memory.
const gcPercent = 40

var headroom []byte //nolint:unused // it only has to stay reachable

// paceCollector leaves a user's own settings in force.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		headroom = make([]byte, 80<<20)
	}
}
