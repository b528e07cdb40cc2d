package flux_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fluxhealth/flux-health/internal/flux"
)

var scopes = map[bool]flux.Scope{true: flux.Namespaced, false: flux.ClusterScoped}

// clientScopes reads client-go's typed clients: that of a namespaced kind is asked for with a namespace.
func clientScopes(t *testing.T) map[schema.GroupKind]flux.Scope {
	t.Helper()
	found := map[schema.GroupKind]flux.Scope{}
	for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		for resource := range group.Type.Out(0).Methods() {
			if group.Name == "Discovery" || resource.Name == "RESTClient" {
				continue
			}
			if create, canCreate := resource.Type.Out(0).MethodByName("Create"); canCreate {
				kinds, _, err := scheme.Scheme.ObjectKinds(reflect.New(create.Type.Out(0).Elem()).Interface().(runtime.Object))
				require.NoError(t, err)
				found[kinds[0].GroupKind()] = scopes[resource.Type.NumIn() == 1]
			}
		}
	}
	return found
}

func TestKubernetesKindsAreThoseOfClientGoAndKustomize(t *testing.T) {
	want := clientScopes(t)
	for _, kind := range flux.Kinds() {
		for _, version := range []string{"v1", "v1beta1"} {
			apiVersion, _ := kind.WithVersion(version).ToAPIVersionAndKind()
			if namespaced, isKnown := openapi.IsNamespaceScoped(yaml.TypeMeta{APIVersion: apiVersion, Kind: kind.Kind}); isKnown {
				assert.Equal(t, scopes[namespaced], flux.ScopeOf(kind), kind)
				want[kind] = scopes[namespaced]
			}
		}
	}
	for kind, scope := range want {
		assert.Equal(t, scope, flux.ScopeOf(kind), kind)
	}
	var inNeither []string
	for _, kind := range flux.Kinds() {
		if flux.ProjectOf(kind.Group) == flux.Kubernetes && want[kind] == flux.UnknownScope {
			inNeither = append(inNeither, kind.String())
		}
	}
	assert.Equal(t, []string{"Binding", "PodSecurityPolicy.extensions", "Eviction.policy"}, inNeither, "removed, or only ever posted")
}

func TestKindsOutsideTheTable(t *testing.T) {
	assert.Equal(t, flux.UnknownScope, flux.ScopeOf(schema.GroupKind{Group: "apps", Kind: "deployment"}))
	assert.NotContains(t, flux.KindsIn(""), "Job")
	assert.Equal(t, []string{"CronJob", "Job"}, flux.KindsIn("batch"))
	assert.Empty(t, flux.KindsIn("cert-manager.io"))
	assert.Empty(t, flux.ProjectOf("cert-manager.io"))
	assert.Equal(t, flux.Flux, flux.ProjectOf("helm.toolkit.fluxcd.io"))
	assert.Equal(t, flux.FluxOperator, flux.ProjectOf("fluxcd.controlplane.io"))
}
