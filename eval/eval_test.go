package eval_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/eval"
)

func compile(t *testing.T, check eval.Check) *eval.Evaluator {
	t.Helper()
	evaluator, err := eval.Compile(check)
	require.NoError(t, err)
	return evaluator
}

func decodeOne(t *testing.T, text string) map[string]any {
	t.Helper()
	objects, err := eval.Decode(strings.NewReader(text))
	require.NoError(t, err)
	require.Len(t, objects, 1)
	return objects[0]
}

func TestEvaluate(t *testing.T) {
	check := eval.Check{InProgress: "status.a", Failed: "status.b", Current: "status.c"}
	for object, want := range map[string]eval.Result{
		"status: {a: true, b: true, c: true}":    {InProgress: eval.True, Failed: eval.True, Current: eval.True, Verdict: eval.InProgress, DecidedBy: eval.InProgressClause},
		"status: {a: false, b: true, c: true}":   {InProgress: eval.False, Failed: eval.True, Current: eval.True, Verdict: eval.Failed, DecidedBy: eval.FailedClause},
		"status: {a: false, b: false, c: true}":  {InProgress: eval.False, Failed: eval.False, Current: eval.True, Verdict: eval.Current, DecidedBy: eval.CurrentClause},
		"status: {a: false, b: false, c: false}": {InProgress: eval.False, Failed: eval.False, Current: eval.False, Verdict: eval.InProgress},
		"status: {a: false, c: true}": {
			InProgress: eval.False, Failed: eval.Error, Current: eval.True, Verdict: eval.Unknown, DecidedBy: eval.FailedClause, Error: "no such key: b",
		},
		"status: {a: false, b: false, c: 1}": {
			InProgress: eval.False, Failed: eval.False, Current: eval.Error, Verdict: eval.Unknown, DecidedBy: eval.CurrentClause, Error: "the result is not a boolean",
		},
		"metadata: {generation: 2}\nstatus: {observedGeneration: 1, a: false, b: true, c: true}": {
			InProgress: eval.False, Failed: eval.True, Current: eval.True, Verdict: eval.InProgress, Gated: true,
		},
		`{"metadata": {"generation": 2}, "status": {"observedGeneration": 1, "a": false, "b": false, "c": true}}`: {
			InProgress: eval.False, Failed: eval.False, Current: eval.True, Verdict: eval.InProgress, Gated: true,
		},
	} {
		got, err := compile(t, check).Evaluate(t.Context(), decodeOne(t, object))
		require.NoError(t, err)
		assert.Equal(t, want, got, object)
	}
}

func TestCompileLocatesTheFault(t *testing.T) {
	_, err := eval.Compile(eval.Check{Failed: "status.é = 1", Current: "true"})
	refusal, ok := errors.AsType[*eval.ClauseError](err)
	require.True(t, ok)
	assert.Equal(t, eval.FailedClause, refusal.Clause)
	assert.Equal(t, len("status."), refusal.Offset)

	_, err = eval.Compile(eval.Check{Failed: "true"})
	assert.EqualError(t, err, "current: it is required")
}

// The estimate cannot know how long an object's lists are, so the clock is the second limit.
func TestEvaluationStopsOnALongList(t *testing.T) {
	object := map[string]any{"status": map[string]any{"items": make([]any, 100_000)}}
	_, err := compile(t, eval.Check{Current: "status.items.all(a, status.items.all(b, a == b))"}).Evaluate(t.Context(), object)
	assert.ErrorIs(t, err, eval.ErrLimit)
}

func TestCancelledEvaluationIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := compile(t, eval.Check{Current: "true"}).Evaluate(ctx, map[string]any{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestBuiltin(t *testing.T) {
	const widget = "apiVersion: example.com/v1\nkind: Widget\n"
	assert.Equal(t, eval.Current, eval.Builtin(decodeOne(t, widget)).Verdict)
	assert.Equal(t, eval.InProgress, eval.Builtin(decodeOne(t, widget+`status: {conditions: [{type: Ready, status: "False"}]}`)).Verdict)
	assert.Equal(t, eval.Failed, eval.Builtin(decodeOne(t, widget+`status: {conditions: [{type: Stalled, status: "True"}]}`)).Verdict)
}

func TestDecode(t *testing.T) {
	want := []map[string]any{{"kind": "A", "count": int64(1)}, {"kind": "B"}}
	for name, text := range map[string]string{
		"documents":      "---\nkind: A\ncount: 1\n---\n# none\n---\nkind: B\n",
		"BOM and CRLF":   "\ufeffkind: A\r\ncount: 1\r\n---\r\nkind: B\r\n",
		"CR":             "kind: A\rcount: 1\r---\rkind: B\r",
		"a List":         "kind: List\nitems: [{kind: A, count: 1}, {kind: B}]\n",
		"a JSON List":    `{"kind": "List", "items": [{"kind": "A", "count": 1}, {"kind": "B"}]}`,
		"a watch stream": `{"kind": "A", "count": 1}` + "\n" + `{"type": "MODIFIED", "object": {"kind": "B"}}`,
	} {
		got, err := eval.Decode(strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
	for text, message := range map[string]string{"a: b\n  c: d\n": "line 2", "NAME READY\napp True\n": "not a Kubernetes object", `{"kind": `: "document 1"} {
		_, err := eval.Decode(strings.NewReader(text))
		assert.ErrorContains(t, err, message)
	}
}
