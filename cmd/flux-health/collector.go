package main

import (
	"os"
	"runtime/debug"
)

// gcPercent is twice Go's default. A run makes much garbage and keeps little, so the default spends too long on collections.
const gcPercent = 200

// paceCollector leaves a user's GOGC in force.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
