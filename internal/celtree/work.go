package celtree

import (
	"maps"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// What a field of an object is taken to hold, for want of the object.
const (
	nominalBytes = 100
	nominalItems = 5
)

// extent bounds a value: its bytes, its items if it is a list, and the steps and bytes spent to make it.
type extent struct{ bytes, items, work float64 }

// Work estimates the steps and bytes that one evaluation may take. A deadline cannot stand in for it,
// since the interpreter does not interrupt a single call, and a few nested replace() calls fill any memory.
func (t *Tree) Work() float64 { return measure(t.root, nil).work }

func measure(e ast.Expr, bound map[string]extent) extent {
	switch e.Kind() {
	case ast.LiteralKind:
		text, _ := e.AsLiteral().(types.String)
		raw, _ := e.AsLiteral().(types.Bytes)
		return extent{bytes: float64(1 + len(text) + len(raw)), work: 1}
	case ast.IdentKind:
		if known, isBound := bound[e.AsIdent()]; isBound {
			return extent{bytes: known.bytes, items: known.items, work: 1}
		}
		return extent{bytes: nominalBytes, items: nominalItems, work: 1}
	case ast.SelectKind:
		return measure(e.AsSelect().Operand(), bound)
	case ast.ListKind:
		return collect(e.AsList().Elements(), bound)
	case ast.MapKind:
		var parts []ast.Expr
		for _, entry := range e.AsMap().Entries() {
			parts = append(parts, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
		return collect(parts, bound)
	case ast.StructKind:
		var parts []ast.Expr
		for _, field := range e.AsStruct().Fields() {
			parts = append(parts, field.AsStructField().Value())
		}
		return collect(parts, bound)
	case ast.CallKind:
		if isLoop(e) {
			return measureLoop(e.AsCall(), bound)
		}
		return measureCall(e.AsCall(), bound)
	}
	return extent{work: 1}
}

func collect(parts []ast.Expr, bound map[string]extent) extent {
	all := extent{items: float64(len(parts)), work: 1}
	for _, part := range parts {
		one := measure(part, bound)
		all = extent{bytes: all.bytes + one.bytes, items: max(all.items, one.items), work: all.work + one.work}
	}
	return all
}

func measureLoop(call ast.CallExpr, bound map[string]extent) extent {
	list := measure(call.Target(), bound)
	inner := map[string]extent{}
	maps.Copy(inner, bound)
	inner[call.Args()[0].AsIdent()] = list
	body, rounds := collect(call.Args()[1:], inner), max(list.items, 1)
	work := list.work + rounds*body.work
	switch call.FunctionName() {
	case operators.Filter:
		return extent{bytes: list.bytes, items: list.items, work: work}
	case operators.All, operators.Exists, operators.ExistsOne:
		return extent{bytes: 1, work: work}
	}
	return extent{bytes: rounds * body.bytes, items: max(rounds, body.items), work: work}
}

// bytesPerStep is about how much text is copied in the time of one step of the interpreter.
const bytesPerStep = 10

func measureCall(call ast.CallExpr, bound map[string]extent) extent {
	operands := call.Args()
	if call.IsMemberFunction() {
		operands = append([]ast.Expr{call.Target()}, operands...)
	}
	var first, sum extent
	for i, operand := range operands {
		one := measure(operand, bound)
		if i == 0 {
			first = one
		}
		sum = extent{bytes: sum.bytes + one.bytes, items: sum.items + one.items, work: sum.work + one.work}
	}
	rest := sum.bytes - first.bytes
	switch call.FunctionName() {
	case "replace", "matches":
		sum.bytes = first.bytes * (1 + rest)
	case "join":
		sum.bytes = first.bytes + first.items*rest
	case "split":
		sum.items = first.bytes
	case "format":
		sum.bytes *= nominalBytes
	case "encode", "quote":
		sum.bytes *= 2
	case "contains", "intersects", "equivalent":
		sum.work += sum.items * sum.items
	}
	sum.work += 1 + sum.bytes/bytesPerStep
	if function := functions()[call.FunctionName()]; function != nil && function.OverloadDecls()[0].ResultType() == types.BoolType {
		return extent{bytes: 1, work: sum.work}
	}
	return sum
}
