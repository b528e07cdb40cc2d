package shapes_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/fluxhealth/flux-health/shapes"
)

// placeOf gives a kind's family and scope, or "" for a kind that the catalogue lacks.
func placeOf(t *testing.T, catalogue *shapes.Catalogue, name string) string {
	t.Helper()
	groupKind := schema.ParseGroupKind(name)
	kind, err := catalogue.Kind(groupKind)
	require.Equal(t, err == nil, catalogue.Has(groupKind), name)
	if err != nil {
		require.ErrorIs(t, err, shapes.ErrNotCatalogued)
		return ""
	}
	require.Equal(t, groupKind, kind.GroupKind())
	if kind.Family == nil {
		return "its own file"
	}
	return strings.TrimSpace(kind.Family.Name + " " + string(kind.Scope))
}

func TestMembersByGroup(t *testing.T) {
	for name, want := range map[string]string{
		"Instance.rds.aws.upbound.io":                "crossplane-managed-resource Cluster",
		"Instance.rds.aws.m.upbound.io":              "crossplane-managed-resource Namespaced",
		"Release.helm.m.crossplane.io":               "crossplane-managed-resource Namespaced",
		"Object.kubernetes.crossplane.io":            "crossplane-managed-resource",
		"IdentityProviderConfig.eks.aws.upbound.io":  "crossplane-managed-resource Cluster",
		"Role.iam.aws.crossplane.io":                 "its own file",
		"ProviderConfig.aws.upbound.io":              "",
		"ClusterProviderConfig.aws.m.upbound.io":     "",
		"Operation.ops.crossplane.io":                "",
		"ControlPlane.spaces.upbound.io":             "",
		"bucket.s3.aws.upbound.io":                   "",
		".s3.aws.upbound.io":                         "",
		"Table.dynamodb.services.k8s.aws":            "ack-resource Namespaced",
		"FieldExport.services.k8s.aws":               "",
		"SQLInstance.sql.cnrm.cloud.google.com":      "config-connector-resource Namespaced",
		"ConfigConnector.core.cnrm.cloud.google.com": "",
		"Bucket.notupbound.io":                       "",
	} {
		assert.Equal(t, want, placeOf(t, shapes.Builtin(), name), name)
	}
}

func definitions(t *testing.T, text string) []map[string]any {
	t.Helper()
	var objects []map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &objects))
	return objects
}

const xrds = `
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  spec: {group: db.aws.crossplane.io, names: {kind: XStore}, claimNames: {kind: Store}, versions: [{name: v1alpha3}]}
- {apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, spec: {group: example.com, names: {kind: App}}}
- {apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, spec: {group: example.com, names: {kind: Zone}, scope: Cluster}}
- {apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, spec: {group: 7, names: [Broken]}}
- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Plain}}}
`

func TestMembersByDefinition(t *testing.T) {
	assert.Equal(t, []schema.GroupKind{{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"}}, shapes.Builtin().Definers())
	view := shapes.Builtin().WithDefinitions(definitions(t, xrds))
	for name, want := range map[string]string{
		"XStore.db.aws.crossplane.io": "crossplane-composite Cluster",
		"Store.db.aws.crossplane.io":  "crossplane-claim Namespaced",
		"App.example.com":             "crossplane-composite Namespaced",
		"Zone.example.com":            "crossplane-composite Cluster",
		"Plain.example.com":           "",
	} {
		assert.Equal(t, want, placeOf(t, view, name), name)
	}
	assert.Empty(t, placeOf(t, shapes.Builtin(), "App.example.com"), "the view changed the catalogue")
	assert.Same(t, view, view.WithDefinitions(definitions(t, xrds)[3:]))
	assert.Equal(t, []schema.GroupKind{{Group: "example.com", Kind: "App"}, {Group: "example.com", Kind: "Zone"}}, view.InGroup("example.com"))

	kind, err := view.Find("xstore")
	require.NoError(t, err)
	assert.Equal(t, "crossplane/XStore/no-status", kind.Shapes[0].ID)
	for _, story := range kind.Stories {
		for _, step := range story.Steps {
			assert.Contains(t, kind.Shapes, step.Shape)
			assert.Equal(t, "db.aws.crossplane.io/v1alpha3", step.Shape.Object["apiVersion"])
			assert.Equal(t, "XStore", step.Shape.Object["kind"])
		}
	}
}

func TestAMemberIsMadeOnce(t *testing.T) {
	objects := definitions(t, xrds)
	for _, name := range []string{"App.example.com", "Queue.sqs.aws.upbound.io"} {
		var group errgroup.Group
		kinds := make([]*shapes.Kind, 8)
		for i := range kinds {
			group.Go(func() (err error) {
				kinds[i], err = shapes.Builtin().WithDefinitions(objects).Kind(schema.ParseGroupKind(name))
				return err
			})
		}
		require.NoError(t, group.Wait())
		for _, kind := range kinds {
			assert.Same(t, kinds[0], kind)
		}
	}
}

const ownShape = "shapes: [{id: ours, class: healthy, meaning: Seen here., evidence: [{reported: us}], object: {status: {up: true}}}]\n"

func TestOwnFileForAMember(t *testing.T) {
	builtin, err := shapes.Builtin().Find("Queue.sqs.aws.upbound.io")
	require.NoError(t, err)
	for operator, count := range map[string]int{"crossplane-runtime": len(builtin.Shapes) + 1, "our-provider": 1} {
		catalogue, err := with("version: 1\noperator: " + operator + "\napiVersion: sqs.aws.upbound.io/v1beta1\nkind: Queue\n" + ownShape)
		require.NoError(t, err)
		kind, err := catalogue.Find("Queue.sqs.aws.upbound.io")
		require.NoError(t, err)
		assert.Len(t, kind.Shapes, count)
		sibling, err := catalogue.Find("Topic.sns.aws.upbound.io")
		require.NoError(t, err)
		assert.False(t, sibling.Shows("status.up"))
	}
}

func TestOwnFileOlderThanTheCataloguesStands(t *testing.T) {
	const rest = "\napiVersion: bitnami.com/v1alpha1\nkind: SealedSecret\n" + ownShape
	catalogue, err := with("version: 1\noperator: bitnami.com" + rest)
	require.NoError(t, err)
	kind, err := catalogue.Find("SealedSecret")
	require.NoError(t, err)
	assert.Len(t, kind.Shapes, 1)

	_, err = with("version: 1\noperator: sealed-secret" + rest)
	assert.ErrorContains(t, err, "catalogued under the operator sealed-secrets")
}

func TestOwnFamily(t *testing.T) {
	const head = "version: 1\noperator: crossplane-runtime\napiVersion: a.example.com/v1\nkind: Widget\n"
	catalogue, err := with(head + "family: {name: crossplane-managed-resource, members: {groups: [{pattern: '*.example.com'}], exceptKinds: [Login]}}\n")
	require.NoError(t, err)
	assert.Equal(t, "crossplane-managed-resource", placeOf(t, catalogue, "Gadget.b.example.com"))
	assert.Equal(t, "crossplane-managed-resource Cluster", placeOf(t, catalogue, "Queue.sqs.aws.upbound.io"))
	assert.Empty(t, placeOf(t, catalogue, "Login.b.example.com"))
	assert.Empty(t, placeOf(t, shapes.Builtin(), "Gadget.b.example.com"))

	for family, says := range map[string]string{
		"{name: Ours}": "lower-case",
		"{name: ours}": "needs members",
		"{name: ours, members: {groups: [{pattern: '[a'}]}}":           "not a pattern",
		"{name: ours, members: {groups: [{pattern: a, scope: wide}]}}": "the scope is",
		"{name: ours, members: {definitions: [{by: Plan.a.b}]}}":       "needs by, group and kind",
		"{name: crossplane-claim}":                                     "under the operator crossplane",
	} {
		_, err := with(head + "family: " + family + "\n" + ownShape)
		assert.ErrorContains(t, err, says)
	}
}

func TestNearGroup(t *testing.T) {
	for group, want := range map[string]string{
		"certmanager.io": "cert-manager.io", "cert-manager.io": "", "example.com": "", "pkg2.crossplane.io": "", "": "",
	} {
		assert.Equal(t, want, shapes.Builtin().NearGroup(group), group)
	}
}

func TestUnknownKindPointsToImport(t *testing.T) {
	for name, nearest := range map[string]string{
		"Widget":                     "",
		"Backups.example.com":        "",
		"Certifcate":                 "Certificate",
		"Certificate.certmanager.io": "Certificate.cert-manager.io",
	} {
		_, err := shapes.Builtin().Find(name)
		require.ErrorContains(t, err, "shapes import")
		if nearest == "" {
			assert.NotContains(t, err.Error(), "nearest")
		} else {
			require.ErrorContains(t, err, "the nearest kind is "+nearest+". ")
		}
	}
	for _, name := range []string{"queues.sqs.aws.upbound.io", "Object"} {
		_, err := shapes.Builtin().Find(name)
		assert.ErrorContains(t, err, "write KIND.GROUP")
	}
}
