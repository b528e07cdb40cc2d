package suggest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/shapes"
)

type search struct {
	kind *shapes.Kind
	// judged are the shapes on which Flux runs the clauses, and that an expression can be blamed for.
	judged  []*shapes.Shape
	signals []test
}

// alwaysCurrent shows which shapes the generation gate keeps from every check.
var alwaysCurrent = sync.OnceValues(func() (*eval.Evaluator, error) { return eval.Compile(eval.Check{Current: "true"}) })

func newSearch(ctx context.Context, kind *shapes.Kind) (*search, error) {
	s := &search{kind: kind}
	always, err := alwaysCurrent()
	if err != nil {
		return nil, err
	}
	rows, err := always.Table(ctx, kind.Shapes)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if !row.Gated && row.Shape.Object["status"] != nil {
			s.judged = append(s.judged, row.Shape)
		}
	}
	for _, signal := range kind.Signals {
		evaluator, err := eval.Compile(eval.Check{Current: signal})
		if err != nil {
			return nil, fmt.Errorf("a signal of %s: %w", kind.Name, err)
		}
		if rows, err = evaluator.Table(ctx, s.judged); err != nil {
			return nil, err
		}
		cells := map[*shapes.Shape]eval.Cell{}
		for _, row := range rows {
			cells[row.Shape] = row.Current
		}
		signal = strings.Join(strings.Fields(signal), " ")
		s.signals = append(s.signals,
			test{signal: signal, holds: func(shape *shapes.Shape) bool { return cells[shape] == eval.True }},
			test{signal: "!(" + signal + ")", holds: func(shape *shapes.Shape) bool { return cells[shape] == eval.False }})
	}
	return s, nil
}

func (s *search) of(classes ...shapes.Class) []*shapes.Shape {
	return lists.Keep(s.judged, func(shape *shapes.Shape) bool { return slices.Contains(classes, shape.Class) })
}

func (t test) count(all []*shapes.Shape) int { return lists.Count(all, t.holds) }

// scalarPaths lists the paths outside lists that hold one of a few known strings, or a boolean.
func (s *search) scalarPaths() []string {
	paths := slices.Collect(maps.Keys(s.kind.Values))
	for path, fieldType := range s.kind.Fields.Types {
		if fieldType == shapes.Boolean && strings.HasPrefix(path, "status.") {
			paths = append(paths, path)
		}
	}
	paths = append(paths, "status.phase", "status.state", "status.ready")
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return strings.Contains(path, "[]") })
}

// failedTests covers the terminal shapes with tests that hold on no shape that must not fail.
func (s *search) failedTests() []test {
	spared := lists.Keep(s.judged, func(shape *shapes.Shape) bool { return shape.Class != shapes.Terminal && shape.Class != shapes.Blocked })
	open := lists.Keep(s.of(shapes.Terminal), func(shape *shapes.Shape) bool { return !shape.Unconfirmed })
	var chosen []test
	for len(open) > 0 {
		var best test
		covered := 0
		for _, candidate := range s.signsOf(open) {
			if n := candidate.count(open); n > covered && candidate.count(spared) == 0 {
				best, covered = candidate, n
			}
		}
		if covered == 0 {
			break
		}
		chosen, open = append(chosen, best), lists.Keep(open, func(shape *shapes.Shape) bool { return !best.holds(shape) })
	}
	return merge(chosen)
}

// signsOf lists tests that hold on some of the shapes, the ones to prefer first.
func (s *search) signsOf(all []*shapes.Shape) []test {
	var plain, fresh, values []test
	for _, shape := range all {
		for _, c := range conditionsOf(shape) {
			for _, reasons := range [][]string{nil, {c.reason}} {
				// Something being False is not a failure in itself: there may be reasons for it that no shape has.
				if reasons == nil && c.status != "True" || slices.Contains(reasons, "") {
					continue
				}
				plain = append(plain, s.condition(c.name, c.status, reasons, false))
				if c.fresh && len(shape.ValuesAt("status.observedGeneration")) == 0 {
					fresh = append(fresh, s.condition(c.name, c.status, reasons, true))
				} else if c.fresh {
					values = append(values, s.condition(c.name, c.status, reasons, true))
				}
			}
		}
		for _, path := range s.scalarPaths() {
			for _, value := range shape.ValuesAt(path) {
				values = append(values, valueIn(path, []any{value}))
			}
		}
	}
	return slices.Concat(fresh, plain, values, s.signals)
}

// currentTests picks tests that hold on every healthy shape until they rule out all that must not pass.
func (s *search) currentTests(failing []test) []test {
	healthy, degraded := s.of(shapes.Healthy), s.of(shapes.Degraded)
	open := lists.Keep(s.judged, func(shape *shapes.Shape) bool {
		return shape.LooksLike == "" && (AsksForHollow(shape) ||
			slices.Contains([]shapes.Class{shapes.Progressing, shapes.Retrying, shapes.Blocked, shapes.Terminal}, shape.Class))
	})
	candidates := slices.DeleteFunc(s.marksOfHealth(healthy, open), func(t test) bool { return t.count(healthy) < len(healthy) })
	unwelcome := s.of(shapes.Hollow, shapes.Stale)
	var chosen []test
	for len(candidates) > 0 && (len(open) > 0 || chosen == nil) {
		best := slices.MinFunc(candidates, func(a, b test) int {
			score := func(t test) []int {
				if chosen == nil {
					return []int{s.obscurity(t), t.count(open), t.count(unwelcome), -t.count(degraded), t.cost()}
				}
				return []int{t.count(open), t.count(unwelcome), -t.count(degraded), t.cost()}
			}
			return slices.Compare(score(a), score(b))
		})
		if chosen != nil && best.count(open) == len(open) {
			break
		}
		chosen, unwelcome, degraded = append(chosen, best), lists.Keep(unwelcome, best.holds), lists.Keep(degraded, best.holds)
		open = lists.Keep(open, func(shape *shapes.Shape) bool {
			return best.holds(shape) && !slices.ContainsFunc(failing, func(t test) bool { return t.holds(shape) })
		})
	}
	unwelcome = lists.Keep(unwelcome, func(shape *shapes.Shape) bool { return shape.LooksLike == "" })
	for _, t := range candidates {
		if t.signal != "" && t.count(unwelcome) < len(unwelcome) && t.count(degraded) == len(degraded) {
			chosen, unwelcome = append(chosen, t), lists.Keep(unwelcome, t.holds)
		}
	}
	return merge(chosen)
}

// obscurity ranks the test to start from: Ready, then what the kind is summed up by. Another may happen to sort
// the known shapes better, but says less of those that are not known.
func (s *search) obscurity(t test) int {
	switch {
	case t.absent || t.signal != "":
		return 2
	case slices.Contains(t.types, "Ready"):
		return 0
	case slices.Contains(s.kind.Show, t.path) || t.types != nil && slices.Contains(s.kind.Show, t.types[0]):
		return 1
	}
	return 2
}

// marksOfHealth lists tests that the healthy shapes may all pass. A list of values takes in those of degraded shapes
// where no bad shape has them.
func (s *search) marksOfHealth(healthy, bad []*shapes.Shape) []test {
	var tests []test
	unfit := s.of(shapes.Progressing, shapes.Retrying, shapes.Blocked, shapes.Terminal)
	widened := func(valuesOf func(*shapes.Shape) []any) []any {
		var values []any
		for _, shape := range slices.Concat(healthy, s.of(shapes.Degraded)) {
			for _, value := range valuesOf(shape) {
				shared := slices.ContainsFunc(slices.Concat(bad, unfit), func(other *shapes.Shape) bool { return slices.Contains(valuesOf(other), value) })
				if !slices.Contains(values, value) && (shape.Class == shapes.Healthy || !shared) {
					values = append(values, value)
				}
			}
		}
		return values
	}
	for _, c := range conditionsOf(healthy[0]) {
		var reasons []string
		for _, reason := range widened(c.reasonsIn) {
			reasons = append(reasons, fmt.Sprint(reason))
		}
		for _, fresh := range []bool{false, true} {
			if tests = append(tests, s.condition(c.name, c.status, nil, fresh)); !slices.Contains(reasons, "") {
				tests = append(tests, s.condition(c.name, c.status, reasons, fresh))
			}
		}
	}
	for _, path := range s.scalarPaths() {
		if values := widened(func(shape *shapes.Shape) []any { return scalarsAt(shape, path) }); len(values) > 0 {
			tests = append(tests, valueIn(path, values))
		}
	}
	for _, shape := range bad {
		for _, c := range conditionsOf(shape) {
			tests = append(tests, s.condition(c.name, c.status, nil, false).negated())
		}
		for _, path := range s.scalarPaths() {
			if values := scalarsAt(shape, path); len(values) > 0 {
				tests = append(tests, valueIn(path, values).negated())
			}
		}
	}
	return append(tests, s.signals...)
}
