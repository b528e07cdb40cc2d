// Package eval runs a health check on objects. Every verdict comes from Flux's own StatusEvaluator.
package eval

import (
	"errors"
	"fmt"
)

// ErrLimit is wrapped by the error for a check that is too large or takes too many steps to evaluate. Flux may accept it.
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
func (r Result) Cell(clause Clause) Cell { return *r.cell(clause) }

func (r *Result) cell(clause Clause) *Cell {
	switch clause {
	case InProgressClause:
		return &r.InProgress
	case FailedClause:
		return &r.Failed
	default:
		return &r.Current
	}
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
