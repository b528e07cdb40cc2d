package eval_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/clusterreader"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	"github.com/fluxcd/pkg/apis/kustomize"
	fluxcel "github.com/fluxcd/pkg/runtime/cel"
	"github.com/fluxcd/pkg/ssa"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/suggest"
	"github.com/fluxhealth/flux-health/shapes"
)

// storyClient is a cluster with one object, which goes through a story from the first read on.
// A step lasts until a poll has seen it for its whole time.
type storyClient struct {
	client.Reader
	steps []shapes.Step
	since time.Time
	seen  *shapes.Shape
}

func (c *storyClient) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if c.seen == nil {
		c.since = time.Now()
	} else if len(c.steps) > 1 && time.Since(c.since) >= c.steps[0].For {
		c.steps, c.since = c.steps[1:], time.Now()
	}
	c.seen = c.steps[0].Shape
	into.(runtime.Unstructured).SetUnstructuredContent(runtime.DeepCopyJSON(c.seen.Object))
	into.SetName(key.Name)
	into.SetNamespace(key.Namespace)
	return nil
}

// wait runs Flux's own wait as kustomize-controller sets it up, and returns its error and the last shape that it saw.
func wait(t *testing.T, kind *shapes.Kind, story shapes.Story, check eval.Check, timeout time.Duration) (*shapes.Shape, error) {
	t.Helper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(schema.FromAPIVersionAndKind(kind.APIVersion, kind.Name))
	object.SetName("demo")
	object.SetNamespace("demo")
	mapper := meta.NewDefaultRESTMapper([]schema.GroupVersion{object.GroupVersionKind().GroupVersion()})
	mapper.Add(object.GroupVersionKind(), meta.RESTScopeNamespace)
	reader, err := fluxcel.NewStatusReader([]kustomize.CustomHealthCheck{{
		APIVersion: kind.APIVersion, Kind: kind.Name,
		HealthCheckExpressions: kustomize.HealthCheckExpressions{InProgress: check.InProgress, Failed: check.Failed, Current: check.Current},
	}})
	require.NoError(t, err)
	cluster := &storyClient{steps: story.Steps}
	poller := polling.NewStatusPoller(cluster, mapper, polling.Options{
		CustomStatusReaders: []engine.StatusReader{reader(mapper)}, ClusterReaderFactory: engine.ClusterReaderFactoryFunc(clusterreader.NewDirectClusterReader),
	})
	err = ssa.NewResourceManager(nil, poller, ssa.Owner{}).Wait([]*unstructured.Unstructured{object}, ssa.WaitOptions{Interval: 5 * time.Second, Timeout: timeout, FailFast: true})
	return cluster.seen, err
}

// The clock is synctest's, so the wait has its real 5 s poll and takes no time.
func TestEveryStoryEndsAsFluxsWaitDoes(t *testing.T) {
	const timeout = 2*time.Minute + time.Second // between two polls, so that they do not race
	cheatsheet := eval.Check{
		Failed:  "status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'False')",
		Current: "status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'True')",
	}
	outcomes := map[eval.Outcome]int{}
	for _, groupKind := range shapes.Builtin().Kinds() {
		kind, err := shapes.Builtin().Kind(groupKind)
		require.NoError(t, err)
		newest, err := kind.At("")
		require.NoError(t, err)
		suggestion, err := suggest.For(t.Context(), newest)
		require.NoError(t, err)
		for _, check := range []eval.Check{suggestion.Check, cheatsheet} {
			rows, err := compile(t, check).Table(t.Context(), kind.Shapes)
			require.NoError(t, err)
			for _, story := range kind.Stories {
				said := eval.Play(story, rows, timeout)
				outcomes[said.Outcome]++
				synctest.Test(t, func(t *testing.T) {
					start := time.Now()
					last, err := wait(t, kind, story, check, timeout)
					about := []any{"%s, %s, %+v: %v", groupKind, story.Name, check, err}
					assert.Equal(t, said.Outcome == eval.Passes || said.Outcome == eval.PassesTooEarly, err == nil, about...)
					assert.Equal(t, said.Outcome == eval.TimesOut, err != nil && strings.HasPrefix(err.Error(), "timeout"), about...)
					assert.Equal(t, said.After, time.Since(start), about...)
					assert.Equal(t, said.Shape.ID, last.ID, about...)
				})
			}
		}
	}
	assert.Len(t, outcomes, 4)
	t.Log(outcomes)
}
