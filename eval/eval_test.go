package eval_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/shapes"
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

func TestWorkIsCountedOnTheFieldsThatAreRead(t *testing.T) {
	long := make([]any, 100_000)
	object := map[string]any{"status": map[string]any{
		"items": long, "nested": []any{map[string]any{"items": long}}, "text": strings.Repeat("x", 1<<20), "short": []any{"a", "b"},
	}}
	for current, tooMuch := range map[string]bool{
		"status.items.all(a, a == null)":                                      false,
		"status.short.all(a, status.short.all(b, has(status.items)))":         false,
		"status.short.all(a, status.short.all(b, size(status.items) > 0))":    false,
		"status.items.all(a, status.items.all(b, a == b))":                    true,
		"status.items.all(status, .status.items.all(b, true))":                true,
		"status.?items.orValue([]).all(a, status['items'].all(b, a == b))":    true,
		"status.nested.all(n, n.items.all(a, n.items.filter(b, true) != []))": true,
		"status.nested[0].items.all(a, a in status.items)":                    true,
		"status.?items.optMap(l, l.all(a, l.all(b, true))).value()":           true,
		"status.text.replace('x', status.text) != ''":                         true,
	} {
		_, err := compile(t, eval.Check{Current: current}).Evaluate(t.Context(), object)
		assert.Equal(t, tooMuch, errors.Is(err, eval.ErrLimit), current)
	}
}

func TestOneLimitHoldsForATable(t *testing.T) {
	shape := &shapes.Shape{Object: map[string]any{"status": map[string]any{"items": make([]any, 1000)}}}
	evaluator := compile(t, eval.Check{Current: "status.items.exists(a, status.items.exists(b, a == b))"})
	_, err := evaluator.Table(t.Context(), []*shapes.Shape{shape})
	require.NoError(t, err)
	_, err = evaluator.Table(t.Context(), slices.Repeat([]*shapes.Shape{shape}, 20))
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

func TestJobHasAReaderOfItsOwn(t *testing.T) {
	for fields, want := range map[string][2]eval.Verdict{
		"status: {}": {eval.InProgress, eval.InProgress},
		"status: {startTime: '2026-01-01T00:00:00Z', active: 1}":   {eval.InProgress, eval.Current},
		"status: {conditions: [{type: Complete, status: 'True'}]}": {eval.Current, eval.Current},
		"status: {conditions: [{type: Failed, status: 'True'}]}":   {eval.Failed, eval.Failed},
		"status: {conditions: {}}":                                 {eval.Unknown, eval.Unknown},
	} {
		job := decodeOne(t, "apiVersion: batch/v1\nkind: Job\n"+fields)
		assert.Equal(t, want, [2]eval.Verdict{eval.Builtin(job).Verdict, eval.Kstatus(job).Verdict}, fields)
	}
	assert.Equal(t, eval.Current, eval.Builtin(decodeOne(t, "apiVersion: batch.volcano.sh/v1alpha1\nkind: Job")).Verdict)
}

func TestDecodeTakesMoreThanAFileOfARepository(t *testing.T) {
	const count = 10
	document := "---\nkind: A\nitems: [" + strings.Repeat("a,", 110_000) + "]\ntext: " + strings.Repeat("x", 700_000) + "\n"
	objects, err := eval.Decode(strings.NewReader(strings.Repeat(document, count)))
	require.NoError(t, err, "over 8 MiB and a million nodes")
	assert.Len(t, objects, count)

	_, err = eval.Decode(io.LimitReader(blanks{}, 128<<20+1))
	assert.ErrorContains(t, err, "limit of 128 MiB")
}

type blanks struct{}

func (blanks) Read(into []byte) (int, error) { return copy(into, strings.Repeat(" ", len(into))), nil }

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

// BenchmarkCompileAndTable takes a check from its text to its rows. "new" has clauses that were never seen before.
func BenchmarkCompileAndTable(b *testing.B) {
	kind, err := shapes.Builtin().Find("ExternalSecret")
	require.NoError(b, err)
	serial := 0
	for name, step := range map[string]int{"new": 1, "repeated": 0} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				serial += step
				comment := fmt.Sprint(" // ", serial)
				evaluator, err := eval.Compile(eval.Check{Failed: fixed.Failed + comment, Current: fixed.Current + comment})
				require.NoError(b, err)
				_, err = evaluator.Table(b.Context(), kind.Shapes)
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkBuiltin(b *testing.B) {
	kind, err := shapes.Builtin().Find("ExternalSecret")
	require.NoError(b, err)
	object := kind.Shapes[len(kind.Shapes)-1].Object
	for b.Loop() {
		eval.Builtin(object)
	}
}
