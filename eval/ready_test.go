package eval_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/eval"
)

const dependency = "metadata: {generation: 2, labels: {version: v1}}\nstatus: {observedGeneration: 1, phase: Up}"

func TestReadyExprReadsSelfAndDep(t *testing.T) {
	self, dep := decodeOne(t, "metadata: {labels: {version: v1}}"), decodeOne(t, dependency)
	for text, want := range map[string]eval.Readiness{
		"dep.metadata.labels.version == self.metadata.labels.version": {Ready: eval.True},
		"dep.status.observedGeneration == dep.metadata.generation":    {Ready: eval.False},
		"dep.status.ready == true":                                    {Ready: eval.Error, Error: "no such key: ready"},
	} {
		compiled, err := eval.CompileReadyExpr(text)
		require.NoError(t, err)
		got, err := compiled.Evaluate(t.Context(), self, dep)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}

func TestResourceSetReadyExprReadsTheDependencysKeys(t *testing.T) {
	for text, want := range map[string]eval.Readiness{
		"status.phase == 'Up'":     {Ready: eval.True},
		"dep.status.phase == 'Up'": {Ready: eval.Error, Error: "no such attribute(s): dep.status.phase"},
		"status.phase":             {Ready: eval.Error, Error: "the result is not a boolean"},
	} {
		compiled, err := eval.CompileResourceSetReadyExpr(text)
		require.NoError(t, err)
		got, err := compiled.Evaluate(t.Context(), nil, decodeOne(t, dependency))
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	_, err := eval.CompileResourceSetReadyExpr("has(status)")
	assert.ErrorContains(t, err, "readyExpr: invalid argument to has() macro")
}

func TestRefusedReadyExprHasItsCauseAndPlace(t *testing.T) {
	for text, want := range map[string]struct {
		offset int
		cause  string
	}{
		"true && status.ready":         {8, "undeclared reference to 'status'"},
		"dep.status.ready":             {0, "its type is dyn, not bool"},
		"dep.status.phase in ['a', 1]": {26, "expected type 'string' but found 'int'"},
		"dep.x.matches('(')":           {0, "error parsing regexp"},
		"dep.`a-b` == 1":               {4, "unsupported syntax"},
	} {
		refusal, refused := errors.AsType[*eval.ClauseError](eval.CompileReady(text))
		require.True(t, refused, text)
		assert.Equal(t, want.offset, refusal.Offset, text)
		assert.ErrorContains(t, refusal, want.cause)
	}
}

func TestAReadyExprOnWhichCELPanicsIsRefused(t *testing.T) {
	for _, text := range []string{"[?dep.status.phase] == []", "{?'a': dep.status.phase} == {}"} {
		assert.ErrorContains(t, eval.CompileReady(text), "panic", text)
	}
}
