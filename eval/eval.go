// Package eval runs a health check on objects. Every verdict comes from Flux's own StatusEvaluator.
package eval

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"github.com/fluxcd/pkg/apis/kustomize"
	fluxcel "github.com/fluxcd/pkg/runtime/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxhealth/flux-health/internal/celtree"
)

// The limits on one check. docs/limits.md states them.
const (
	maxClauseBytes = 16 << 10
	maxWork        = 1e6
	maxTime        = 2 * time.Second
)

// ErrLimit is wrapped by the error for a check that is too large or too slow to evaluate. Flux may accept it.
var ErrLimit = errors.New("limit")

// Clause names one of an entry's three expressions.
type Clause string

// The clauses, in the order in which Flux tries them.
const (
	InProgressClause Clause = "inProgress"
	FailedClause     Clause = "failed"
	CurrentClause    Clause = "current"
)

// Clauses lists the clauses in the order in which Flux tries them.
func Clauses() []Clause { return []Clause{InProgressClause, FailedClause, CurrentClause} }

// Check is the expressions of one healthCheckExprs entry. An absent clause is "".
type Check struct {
	InProgress string `json:"inProgress"`
	Failed     string `json:"failed"`
	Current    string `json:"current"`
}

// Text returns one clause.
func (c Check) Text(clause Clause) string { return *c.field(clause) }

// With returns the check with one clause replaced.
func (c Check) With(clause Clause, text string) Check {
	*c.field(clause) = text
	return c
}

func (c *Check) field(clause Clause) *string {
	switch clause {
	case InProgressClause:
		return &c.InProgress
	case FailedClause:
		return &c.Failed
	default:
		return &c.Current
	}
}

// Cell is the value of one clause on one object.
type Cell string

// The values of a clause.
const (
	True  Cell = "true"
	False Cell = "false"
	Error Cell = "error"
	Unset Cell = "unset"
)

// Verdict is the status that Flux's poller reports.
type Verdict string

// The verdicts. Flux keeps waiting on InProgress and on Unknown.
const (
	Current    Verdict = "Current"
	InProgress Verdict = "InProgress"
	Failed     Verdict = "Failed"
	Unknown    Verdict = "Unknown"
)

// Result is what a check makes of one object. It has a cell for every clause, reached by Flux or not.
type Result struct {
	InProgress Cell    `json:"inProgress"`
	Failed     Cell    `json:"failed"`
	Current    Cell    `json:"current"`
	Verdict    Verdict `json:"verdict"`
	// Error is the cause of an Unknown verdict.
	Error string `json:"error"`
	// DecidedBy is the first clause that is true or errors. It is "" when none is, or when Gated.
	DecidedBy Clause `json:"decidedBy"`
	// Gated reports that status.observedGeneration is behind, so that Flux runs no clause.
	Gated bool `json:"gated"`
}

// Cell returns the value of one clause.
func (r Result) Cell(clause Clause) Cell {
	return Cell(Check{string(r.InProgress), string(r.Failed), string(r.Current)}.Text(clause))
}

// ClauseError is the reason why a clause is refused.
type ClauseError struct {
	Clause Clause
	// Offset is the byte of the clause at which the fault lies.
	Offset int
	Err    error
}

func (e *ClauseError) Error() string { return fmt.Sprintf("%s: %v", e.Clause, e.Err) }

func (e *ClauseError) Unwrap() error { return e.Err }

// Evaluator is a compiled check. It is safe for concurrent use.
type Evaluator struct {
	flux    *fluxcel.StatusEvaluator
	clauses map[Clause]*fluxcel.Expression
}

// Compile prepares a check as Flux does. Its error joins one *ClauseError for each clause that is refused.
func Compile(check Check) (*Evaluator, error) {
	evaluator := &Evaluator{clauses: map[Clause]*fluxcel.Expression{}}
	var refusals []error
	for _, clause := range Clauses() {
		if check.Text(clause) == "" && clause != CurrentClause {
			continue
		}
		expression, refusal := compileClause(check.Text(clause))
		if refusal != nil {
			refusal.Clause = clause
			refusals = append(refusals, refusal)
		}
		evaluator.clauses[clause] = expression
	}
	if len(refusals) > 0 {
		return nil, errors.Join(refusals...)
	}
	var err error
	evaluator.flux, err = fluxcel.NewStatusEvaluator(&kustomize.HealthCheckExpressions{
		InProgress: check.InProgress, Failed: check.Failed, Current: check.Current,
	})
	return evaluator, err
}

func compileClause(text string, options ...fluxcel.Option) (*fluxcel.Expression, *ClauseError) {
	if text == "" {
		return nil, &ClauseError{Err: errors.New("it is required")}
	}
	if len(text) > maxClauseBytes {
		return nil, &ClauseError{Err: fmt.Errorf("over the expression size %w of %d KiB", ErrLimit, maxClauseBytes>>10)}
	}
	if tree, err := celtree.Parse(text); err == nil && !(tree.Work() <= maxWork) { // NaN is past the limit too
		return nil, &ClauseError{Err: fmt.Errorf("over the evaluation %w of %.0f estimated steps", ErrLimit, maxWork)}
	}
	expression, err := fluxcel.NewExpression(text, options...)
	if err == nil {
		return expression, nil
	}
	if fault := celtree.Locate(text); fault != nil {
		return nil, &ClauseError{Offset: fault.Offset, Err: fault}
	}
	return nil, &ClauseError{Err: errors.New(cause(err, text))}
}

// Evaluate judges an object that was decoded as by Decode. An expression that errors gives the verdict Unknown;
// the error is for a cancelled context or an evaluation past the time limit.
func (e *Evaluator) Evaluate(ctx context.Context, object map[string]any) (Result, error) {
	ctx, cancel := withTimeLimit(ctx)
	defer cancel()
	result := Result{Verdict: Unknown, Gated: gated(object)}
	if verdict, err := e.flux.Evaluate(ctx, &unstructured.Unstructured{Object: object}); err == nil {
		result.Verdict = Verdict(verdict.Status)
	}
	cells := []*Cell{&result.InProgress, &result.Failed, &result.Current}
	for i, clause := range Clauses() {
		cell, why := e.cell(ctx, clause, object)
		*cells[i] = cell
		if result.DecidedBy == "" && !result.Gated && (cell == True || cell == Error) {
			result.DecidedBy, result.Error = clause, why
		}
	}
	return result, context.Cause(ctx)
}

func withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, maxTime, errTooSlow)
}

var errTooSlow = fmt.Errorf("over the evaluation time %w of %s", ErrLimit, maxTime)

func (e *Evaluator) cell(ctx context.Context, clause Clause, object map[string]any) (cell Cell, why string) {
	expression := e.clauses[clause]
	if expression == nil {
		return Unset, ""
	}
	truth, err := expression.EvaluateBoolean(ctx, object)
	switch {
	case err != nil:
		return Error, cause(err, expression.String())
	case truth:
		return True, ""
	}
	return False, ""
}

// gated explains a verdict and never gives one: the evaluator does not say when it took this short cut.
func gated(object map[string]any) bool {
	observed, hasObserved, _ := unstructured.NestedInt64(object, "status", "observedGeneration")
	generation, hasGeneration, _ := unstructured.NestedInt64(object, "metadata", "generation")
	return hasObserved && hasGeneration && observed != generation
}

// cause drops the copy of the expression that Flux puts in its errors.
func cause(err error, text string) string {
	if inner := errors.Unwrap(err); inner != nil {
		return inner.Error()
	}
	if strings.HasPrefix(err.Error(), "failed to evaluate CEL expression as boolean") {
		return "the result is not a boolean"
	}
	message := strings.TrimPrefix(err.Error(), "failed to parse the CEL expression '"+text+"': ")
	message, _, _ = strings.Cut(message, "\n")
	return message
}

// Builtin returns the verdict that Flux gives an object which no entry covers: that of kstatus.
func Builtin(object map[string]any) Result {
	result := Result{InProgress: Unset, Failed: Unset, Current: Unset, Verdict: Unknown}
	switch computed, err := status.Compute(&unstructured.Unstructured{Object: object}); {
	case err != nil:
		result.Error = err.Error()
	case computed.Status == status.CurrentStatus || computed.Status == status.FailedStatus:
		result.Verdict = Verdict(computed.Status)
	default:
		result.Verdict = InProgress // Terminating keeps the wait going too
	}
	return result
}
