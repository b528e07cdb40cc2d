// Command probe reports what the libraries that it is built on do. The test builds it for each Flux minor, with
// fluxcd/pkg/runtime and cel-go replaced by that release's. The other modules are at the main module's versions, so that
// they are compiled only once.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"reflect"
	"slices"
	"strings"

	fluxcel "github.com/fluxcd/pkg/runtime/cel"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/util/json"
)

// request is standard input.
type request []struct {
	Text      string
	Typed     bool
	Variables map[string]any
}

// response is standard output. A result is REFUSED, ERROR, or a value.
type response struct {
	Results  []string
	Features map[string]bool
}

func main() {
	var asked request
	check(json.Unmarshal(must(io.ReadAll(os.Stdin)), &asked))
	answer := response{Features: features()}
	for _, expression := range asked {
		answer.Results = append(answer.Results, run(expression.Text, expression.Typed, expression.Variables))
	}
	check(json.NewEncoder(os.Stdout).Encode(answer))
}

func run(text string, typed bool, variables map[string]any) (result string) {
	defer func() {
		if recover() != nil { // the type checker's, on [?x] with an x of no known type
			result = "REFUSED"
		}
	}()
	var options []fluxcel.Option
	if typed {
		options = append(options, fluxcel.WithCompile(), fluxcel.WithOutputType(types.BoolType), fluxcel.WithStructVariables("self", "dep"))
	}
	expression, err := fluxcel.NewExpression(text, options...)
	if err != nil {
		return "REFUSED"
	}
	// The older releases give out only booleans, which would hide most differences, so this takes their program.
	field := reflect.ValueOf(expression).Elem().FieldByName("prog")
	program := *(*cel.Program)(field.Addr().UnsafePointer())
	value, _, err := program.ContextEval(context.Background(), variables)
	if err != nil {
		return "ERROR"
	}
	return describe(value)
}

// describe writes a value in a way that does not depend on the version of cel-go.
func describe(value ref.Val) string {
	var parts []string
	switch value := value.(type) {
	case traits.Mapper:
		for keys := value.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			parts = append(parts, describe(key)+": "+describe(value.Get(key)))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	case traits.Lister:
		for items := value.Iterator(); items.HasNext() == types.True; {
			parts = append(parts, describe(items.Next()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *types.Optional:
		if !value.HasValue() {
			return "none"
		}
		return "optional " + describe(value.GetValue())
	}
	return fmt.Sprint(value.Value())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
