package lint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/internal/walk"
)

func TestRunEndsWhenItsEvaluationTimeIsSpent(t *testing.T) {
	r, err := newRun(t.Context(), Options{})
	require.NoError(t, err)
	r.walked, err = walk.Walk(t.Context(), testrepo.Demo(testrepo.Block(testrepo.NotReady)).FS(), walk.Options{})
	require.NoError(t, err)
	r.spent = maxEvaluationTime
	assert.Nil(t, r.report())
	assert.EqualError(t, r.err, "clusters/home/demo.yaml:11: the checks up to this one are over the limit of 10s of evaluation in a run")
}
