package walk_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/internal/walk"
)

var seedCount = flag.Int("seeds", 6, "how many repositories to generate")

// describe is all that the rules take from a walk, for one entry.
func describe(kind, name, failed, timeout string, wait bool, objects []string) string {
	slices.Sort(objects)
	return fmt.Sprintf("%s %s: %s; timeout %s, wait %t, on %v", kind, name, failed, timeout, wait, objects)
}

func plainChecks(plain *testrepo.Plain) []string {
	var checks []string
	for _, owner := range plain.Objects {
		entries, _, _ := unstructured.NestedSlice(owner.Object, "spec", "healthCheckExprs")
		wait, _, _ := unstructured.NestedBool(owner.Object, "spec", "wait")
		timeout, set, _ := unstructured.NestedString(owner.Object, "spec", "timeout")
		if timeout += "0s"; !set {
			timeout = map[string]string{"Kustomization": "9m30s", "HelmRelease": "5m0s"}[owner.GetKind()]
		}
		var objects []string
		for _, object := range plain.Applied[owner.GetName()] {
			if object.GetKind() == "ExternalSecret" && owner.GetKind() == "Kustomization" {
				objects = append(objects, object.GetNamespace()+"/"+object.GetName())
			}
		}
		for _, entry := range entries {
			checks = append(checks, describe(owner.GetKind(), owner.GetName(), entry.(map[string]any)["failed"].(string), timeout, wait, objects))
		}
	}
	return checks
}

func TestFastWalkAgreesWithPlainWalk(t *testing.T) {
	seeds, total := uint64(*seedCount), 0
	for seed := range seeds {
		files, dir := testrepo.Random(seed), t.TempDir()
		require.NoError(t, files.Write(dir))
		plain := testrepo.WalkPlainly(t.Context(), dir, testrepo.Cluster)
		require.Empty(t, plain.Failures, "seed %d", seed)

		result, err := walk.Walk(t.Context(), files.FS(), walk.Options{})
		require.NoError(t, err)
		var checks []string
		for _, owner := range result.Owners {
			var objects []string
			for _, object := range owner.Objects {
				objects = append(objects, object.Namespace+"/"+object.Name)
			}
			for _, entry := range owner.Entries {
				checks = append(checks, describe(owner.Kind, owner.Name, entry.Text("failed"), owner.Timeout.String(), owner.Wiring.Wait, objects))
				// The position holds the text that was built, up to any variable in it.
				at := entry.Field("failed").At(0)
				text, _, _ := strings.Cut(entry.Text("failed"), "Broken")
				assert.True(t, strings.HasPrefix(strings.Split(files[at.File], "\n")[at.Line-1][at.Column-1:], text), "seed %d: %v is not at %q", seed, at, text)
			}
			assert.Empty(t, owner.Unsure, "seed %d", seed)
		}
		assert.ElementsMatch(t, plainChecks(plain), checks, "seed %d", seed)
		assert.Empty(t, result.Broken, "seed %d", seed)
		total += len(checks)
	}
	assert.Greater(t, total, int(seeds), "the repositories hold too few checks to show anything")
}
