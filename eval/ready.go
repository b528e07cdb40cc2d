package eval

import (
	fluxcel "github.com/fluxcd/pkg/runtime/cel"
	"github.com/google/cel-go/common/types"
)

// CompileReady reports why Flux would refuse a dependsOn[].readyExpr, as a *ClauseError, or returns nil.
func CompileReady(text string) error {
	_, refusal := compileClause(text,
		fluxcel.WithCompile(), fluxcel.WithOutputType(types.BoolType), fluxcel.WithStructVariables("self", "dep"))
	if refusal == nil {
		return nil
	}
	refusal.Clause = "readyExpr"
	return refusal
}
