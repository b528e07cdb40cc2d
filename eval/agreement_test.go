package eval_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/fluxcd/pkg/apis/kustomize"
	fluxcel "github.com/fluxcd/pkg/runtime/cel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxhealth/flux-health/eval"
)

type generator struct{ *rand.Rand }

func oneOf[T any](g generator, options ...T) T { return options[g.IntN(len(options))] }

func (g generator) expression(depth int) string {
	if depth > 0 && g.IntN(3) > 0 {
		return fmt.Sprintf(oneOf(g, "(%s && %s)", "(%s || %s)", "(!%s && %s)", "(%s ? %s : false)"), g.expression(depth-1), g.expression(depth-1))
	}
	test := oneOf(g, "c.status == 'True'", "c.status == 'False'", "c.reason == 'Broken'", "has(c.reason)")
	return oneOf(g, "true", "false", "has(status.conditions)", "(status.phase == 'Up')", "(status.?count.orValue(0) > 1)", "status.phase",
		"status.conditions.exists(c, "+test+")", "status.conditions.filter(c, c.type == 'Ready').all(c, "+test+")")
}

// some keeps each field or not.
func (g generator) some(keys []string, values ...any) map[string]any {
	fields := map[string]any{}
	for i, key := range keys {
		if g.IntN(5) > 0 {
			fields[key] = values[i]
		}
	}
	return fields
}

func (g generator) object() map[string]any {
	conditions := make([]any, g.IntN(3))
	for i := range conditions {
		conditions[i] = g.some([]string{"type", "status", "reason"}, oneOf(g, "Ready", "Other"), oneOf(g, "True", "False"), oneOf(g, "Broken", "Fine"))
	}
	status := g.some([]string{"phase", "count", "conditions", "observedGeneration"}, oneOf(g, "Up", "Down"), g.Int64N(4), conditions, oneOf[any](g, int64(2), int64(2), int64(1), 1.0, "1"))
	return g.some([]string{"metadata", "status"}, map[string]any{"generation": int64(2)}, status)
}

func TestVerdictIsTheEvaluatorsAndTheDecidingClauseExplainsIt(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 0))}
	seen := map[string]bool{}
	for range 150 {
		check := eval.Check{InProgress: oneOf(g, "", "", g.expression(2)), Failed: oneOf(g, "", g.expression(2)), Current: g.expression(2)}
		flux, err := fluxcel.NewStatusEvaluator(&kustomize.HealthCheckExpressions{InProgress: check.InProgress, Failed: check.Failed, Current: check.Current})
		require.NoError(t, err)
		ours := compile(t, check)
		clauses := map[eval.Clause]*fluxcel.Expression{}
		for _, clause := range eval.Clauses() {
			if check.Text(clause) != "" {
				clauses[clause], err = fluxcel.NewExpression(check.Text(clause))
				require.NoError(t, err)
			}
		}
		for range 20 {
			object := g.object()
			got, err := ours.Evaluate(t.Context(), object)
			require.NoError(t, err)
			want := eval.Unknown
			if result, err := flux.Evaluate(t.Context(), &unstructured.Unstructured{Object: object}); err == nil {
				want = eval.Verdict(result.Status)
			}
			require.Equal(t, want, got.Verdict, "%+v on %v", check, object)
			require.Equal(t, want, explained(got), "%+v on %v gives %+v", check, object, got)
			alone, err := ours.Verdict(t.Context(), object)
			require.NoError(t, err)
			require.Equal(t, want, alone)
			for clause, expression := range clauses {
				cell := eval.Error
				if truth, err := expression.EvaluateBoolean(t.Context(), object); err == nil {
					cell = eval.Cell(fmt.Sprint(truth))
				}
				require.Equal(t, cell, got.Cell(clause), "%s of %+v on %v", clause, check, object)
			}
			seen[fmt.Sprint(got.Verdict, got.DecidedBy, got.Gated)] = true
		}
	}
	assert.Len(t, seen, 8, "each clause should decide both ways, and so should the gate and no clause")
}

// explained is the verdict that a reader would work out from the cells.
func explained(result eval.Result) eval.Verdict {
	verdicts := map[eval.Clause]eval.Verdict{eval.InProgressClause: eval.InProgress, eval.FailedClause: eval.Failed, eval.CurrentClause: eval.Current}
	for _, clause := range eval.Clauses() {
		switch cell := result.Cell(clause); {
		case result.Gated || cell == eval.False || cell == eval.Unset:
		case clause != result.DecidedBy || (cell == eval.Error) != (result.Error != ""):
			return "not explained"
		case cell == eval.Error:
			return eval.Unknown
		default:
			return verdicts[clause]
		}
	}
	return eval.InProgress
}
