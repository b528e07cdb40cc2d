package eval

import (
	"context"

	"github.com/fluxhealth/flux-health/shapes"
)

// Row is a check's result on one shape.
type Row struct {
	Shape *shapes.Shape
	Result
}

// Table judges each shape. One limit on work holds for the whole table.
func (e *Evaluator) Table(ctx context.Context, all []*shapes.Shape) ([]Row, error) {
	var spent budget
	rows := make([]Row, len(all))
	for i, shape := range all {
		result, err := e.evaluate(ctx, shape.Object, &spent)
		if err != nil {
			return nil, err
		}
		rows[i] = Row{shape, result}
	}
	return rows, nil
}

// BuiltinTable judges each shape as Flux does where there is no entry.
func BuiltinTable(all []*shapes.Shape) []Row { return tableBy(Builtin, all) }

// KstatusTable judges each shape as Kstatus does.
func KstatusTable(all []*shapes.Shape) []Row { return tableBy(Kstatus, all) }

func tableBy(judge func(map[string]any) Result, all []*shapes.Shape) []Row {
	rows := make([]Row, len(all))
	for i, shape := range all {
		rows[i] = Row{shape, judge(shape.Object)}
	}
	return rows
}

// Mistake says how a verdict is wrong for the class of its shape.
type Mistake string

// The mistakes.
const (
	Right      Mistake = ""
	Flaps      Mistake = "flaps"        // Failed on a state that passes
	Rejects    Mistake = "rejects"      // not Current on a healthy object
	FalseReady Mistake = "false ready"  // Current on an object that does not work
	Hollow     Mistake = "hollow"       // Current with nothing usable behind it
	Stale      Mistake = "stale"        // a verdict on the last generation's status
	Slow       Mistake = "slow to fail" // waiting on an object that the operator has given up
)

// Mistake compares the verdict with what is right for the shape's class. A probe has no right verdict.
func (r Row) Mistake() Mistake {
	current, failed := r.Verdict == Current, r.Verdict == Failed
	switch class := r.Shape.Class; {
	case class == shapes.Healthy && !current:
		return Rejects
	case class == shapes.Hollow && current:
		return Hollow
	case class == shapes.Stale && (current || failed):
		return Stale
	case class == shapes.Progressing || class == shapes.Retrying || class == shapes.Blocked || class == shapes.Terminal:
		return waitingMistake(class, r.Verdict)
	case (class == shapes.Degraded || class == shapes.Paused) && failed:
		return Flaps
	}
	return Right
}

func waitingMistake(class shapes.Class, verdict Verdict) Mistake {
	switch {
	case verdict == Current:
		return FalseReady
	case verdict == Failed && (class == shapes.Progressing || class == shapes.Retrying):
		return Flaps
	case verdict != Failed && class == shapes.Terminal:
		return Slow
	}
	return Right
}
