package flux_test

import (
	"testing"
	"time"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/utils"
	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/flux"
)

func TestTheApplyWaitsAsTheBuiltInLibraryDoes(t *testing.T) {
	gatewayClass := schema.GroupKind{Group: "gateway.networking.k8s.io", Kind: "GatewayClass"}
	for _, kind := range append(flux.Kinds(), gatewayClass, schema.GroupKind{Group: "example.com", Kind: "Namespace"}) {
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(kind.WithVersion("v1"))
		assert.Equal(t, utils.IsClusterDefinition(object) || utils.IsClassDefinition(object), flux.BuiltIn().ApplyWaitsFor(kind), kind)
	}
	assert.Equal(t, ssa.DefaultApplyOptions().WaitTimeout, flux.BuiltIn().ApplyWaitTimeout(time.Hour))

	old := release(t, "2.6")
	assert.True(t, old.ApplyWaitsFor(gatewayClass))
	assert.False(t, old.ApplyWaitsFor(schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}))
	assert.Equal(t, time.Hour, old.ApplyWaitTimeout(time.Hour))
	assert.True(t, release(t, "2.10").ApplyWaitsFor(schema.GroupKind{Group: "storage.k8s.io", Kind: "CSIDriver"}))
}

func TestSkips(t *testing.T) {
	reconcile, apply := kustomizev1.GroupVersion.Group+"/reconcile", kustomizev1.GroupVersion.Group+"/ssa"
	for _, c := range []struct {
		metadata map[string]string
		when     flux.When
	}{
		{nil, flux.Never},
		{map[string]string{reconcile: kustomizev1.EnabledValue, apply: kustomizev1.MergeValue}, flux.Never},
		{map[string]string{reconcile: kustomizev1.DisabledValue}, flux.Always},
		{map[string]string{apply: kustomizev1.IgnoreValue}, flux.Always},
		{map[string]string{apply: "IGNORE"}, flux.Always},
		{map[string]string{apply: kustomizev1.IfNotPresentValue}, flux.OnceItExists},
		{map[string]string{apply: kustomizev1.IfNotPresentValue, reconcile: "Disabled"}, flux.Always},
	} {
		assert.Equal(t, c.when, flux.ApplySkips(c.metadata, nil).When, c.metadata)
		assert.Equal(t, c.when, release(t, "2.7").WaitSkips(nil, c.metadata).When, c.metadata)
		assert.Zero(t, release(t, "2.6").WaitSkips(nil, c.metadata), c.metadata)
	}
}
