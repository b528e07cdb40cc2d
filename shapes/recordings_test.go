package shapes_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/shapes"
)

const recordings = "../fixtures/testdata/recordings"

var recordedVersions = map[string]string{"external-secrets": "2.9.0", "mariadb-operator": "26.6.0"}

func readRecording(t *testing.T, name string) []map[string]any {
	t.Helper()
	file, err := os.Open(name)
	require.NoError(t, err)
	defer file.Close()
	objects, err := eval.Decode(file)
	require.NoError(t, err)
	return objects
}

var particulars = regexp.MustCompile(`"[^"]*"|\d+`)

// stateOf is a status's keys and conditions, without the names, addresses and times that differ between two runs.
func stateOf(object map[string]any) string {
	status, _ := object["status"].(map[string]any)
	state := fmt.Sprint(slices.Sorted(maps.Keys(status)))
	conditions, _ := status["conditions"].([]any)
	for _, item := range conditions {
		c := item.(map[string]any)
		state += fmt.Sprintf("; %v=%v %v: %s", c["type"], c["status"], c["reason"], particulars.ReplaceAllString(fmt.Sprint(c["message"]), ""))
	}
	return state
}

func TestEveryRecordedStateIsAShape(t *testing.T) {
	names, err := filepath.Glob(recordings + "/*/*/*.yaml")
	require.NoError(t, err)
	require.Len(t, names, 105)
	for _, name := range names {
		for _, object := range readRecording(t, name) {
			kind, err := shapes.Builtin().Kind((&unstructured.Unstructured{Object: object}).GroupVersionKind().GroupKind())
			require.NoError(t, err)
			kind, err = kind.At(recordedVersions[kind.Operator.Name])
			require.NoError(t, err)
			state := stateOf(object)
			assert.True(t, slices.ContainsFunc(kind.Shapes, func(shape *shapes.Shape) bool { return stateOf(shape.Object) == state }), "%s: no shape has %s", name, state)
		}
	}
}

func TestEveryRecordedShapeIsInItsRecording(t *testing.T) {
	checked := 0
	for _, kind := range allKinds(t) {
		for _, shape := range kind.Shapes {
			i := slices.IndexFunc(shape.Evidence, func(evidence shapes.Evidence) bool { return evidence.Grade == "recorded" })
			if i < 0 {
				continue
			}
			checked++
			assert.True(t, slices.ContainsFunc(readRecording(t, filepath.Join(recordings, shape.Evidence[i].Text)), func(object map[string]any) bool {
				return reflect.DeepEqual(object["status"], shape.Object["status"])
			}), "%s does not have the status of %s", shape.Evidence[i].Text, shape.ID)
		}
	}
	assert.Positive(t, checked)
}
