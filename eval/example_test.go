package eval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/shapes"
)

// A test of your own can hold one entry to the catalogue.
func ExampleEvaluator_Table() {
	kind, err := shapes.Builtin().Find("Backup.k8s.mariadb.com")
	if err != nil {
		log.Fatal(err)
	}
	evaluator, err := eval.Compile(eval.Check{Current: "status.conditions.exists(c, c.type == 'Complete' && c.status == 'True')"})
	if err != nil {
		log.Fatal(err)
	}
	rows, err := evaluator.Table(context.Background(), kind.Shapes)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		if row.Mistake() == eval.FalseReady {
			fmt.Printf("%s is %s, and %s\n", row.Shape.Label, row.Shape.Class, row.Verdict)
		}
	}
	// Output: Complete=True JobFailed is terminal, and Current
}
