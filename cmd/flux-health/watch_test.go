package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPastLimitNamesTheBuildAndTheLimit(t *testing.T) {
	young, old := runningBuild{"apps/a", time.Minute}, runningBuild{"apps/a", time.Hour}
	require.NoError(t, pastLimit(young, maxLiveBytes))
	require.NoError(t, pastLimit(runningBuild{}, 0))
	require.EqualError(t, pastLimit(old, 0), "apps/a: its build takes more than the time limit of 2m")
	require.EqualError(t, pastLimit(young, maxLiveBytes+1), "apps/a: its build takes more than the memory limit of 1024 MiB")
	assert.ErrorContains(t, pastLimit(runningBuild{}, maxLiveBytes+1), "--root")
}

func TestOnlyOneBuildHasATimeLimit(t *testing.T) {
	w := &watch{active: map[*runningBuild]bool{}}
	var now status
	for range 3 {
		done := w.building("apps/a")
		for range maxBuildTime / watchInterval {
			now = w.tick()
			require.NoError(t, pastLimit(now.oldest, 0))
		}
		done()
		w.judged("clusters/a")
	}
	assert.Equal(t, "6m: reading the repository, 2 clusters judged, 2 builds done, building apps/a", now.String())
}

func TestProgressIsErasedAndStaysOutOfPipes(t *testing.T) {
	var out strings.Builder
	assert.False(t, showsProgress(&out))
	line := progressLine{out: &out, isWanted: true}
	line.clear()
	assert.Empty(t, out.String(), "a short run writes nothing")
	line.show("apps/\x1b[2J")
	line.clear()
	assert.Equal(t, "\r\x1b[K\x1b[?7lapps/\\x1b[2J\x1b[?7h\r\x1b[K\x1b[?7l\x1b[?7h", out.String())
}
