package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPastLimitNamesTheBuildAndTheLimit(t *testing.T) {
	young, old := runningBuild{"apps/a", time.Now()}, runningBuild{"apps/a", time.Now().Add(-time.Hour)}
	assert.NoError(t, pastLimit(young, maxHeapBytes))
	assert.NoError(t, pastLimit(runningBuild{}, 0))
	assert.EqualError(t, pastLimit(old, 0), "apps/a: its build takes more than the time limit of 20s")
	assert.EqualError(t, pastLimit(young, maxHeapBytes+1), "apps/a: its build takes more than the memory limit of 700 MiB")
	assert.ErrorContains(t, pastLimit(runningBuild{}, maxHeapBytes+1), "--root")
}
