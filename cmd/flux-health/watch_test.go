package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPastLimitNamesTheBuildAndTheLimit(t *testing.T) {
	young, old := runningBuild{"apps/a", time.Now()}, runningBuild{"apps/a", time.Now().Add(-time.Hour)}
	require.NoError(t, pastLimit(young, maxHeapBytes, 0))
	require.NoError(t, pastLimit(runningBuild{}, 0, 0))
	require.EqualError(t, pastLimit(old, 0, 0), "apps/a: its build takes more than the time limit of 20s")
	require.EqualError(t, pastLimit(young, maxHeapBytes+1, 0), "apps/a: its build takes more than the memory limit of 700 MiB")
	require.ErrorContains(t, pastLimit(runningBuild{}, maxHeapBytes+1, 0), "--root")
	assert.ErrorContains(t, pastLimit(young, 0, time.Hour), "time limit of 2m")
}
