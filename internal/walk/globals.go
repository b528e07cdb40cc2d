package walk

import (
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

var (
	// schemaLock guards kustomize's global OpenAPI schema. Runs that leave it alone share the lock.
	schemaLock sync.RWMutex
	// walks counts those under way, of which the last puts the schema back.
	walks int
)

// withoutBuiltinSchema spares each walk the parse of the Kubernetes schema, which only tells a patch how to merge
// the lists of built-in kinds. It returns the function to call when the walk ends.
func withoutBuiltinSchema() (restore func()) {
	schemaLock.Lock()
	defer schemaLock.Unlock()
	walks++
	useSmallSchema()
	jsonpatch.AccumulatedCopySizeLimit = yamldoc.MaxAliasBytes // each copy operation can double an object
	return func() {
		schemaLock.Lock()
		defer schemaLock.Unlock()
		if walks--; walks == 0 {
			openapi.ResetOpenAPI()
		}
	}
}

// useSmallSchema loads it at once: kustomize would load it on first use, while other runs read it with no lock.
func useSmallSchema() {
	openapi.ResetOpenAPI()
	openapi.SuppressBuiltInSchemaUse()
	openapi.Schema()
}
