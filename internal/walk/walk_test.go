package walk_test

import (
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/internal/walk"
)

const root = testrepo.Cluster + "/root.yaml"

// owner is a Kustomization with one entry, whose failed is its text.
func owner(name, failed string) string {
	return testrepo.Kustomization(name, "./leaf", "wait: true\n"+testrepo.Block(failed))
}

func from(source, manifest string) string {
	return strings.Replace(manifest, "{kind: GitRepository, name: flux-system}", source, 1)
}

func source(kind, name, url string) string {
	return fmt.Sprintf("---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: %s\nmetadata: {name: %s, namespace: flux-system}\nspec: {url: '%s'}\n", kind, name, url)
}

func run(t *testing.T, files fs.FS, options walk.Options) *walk.Result {
	t.Helper()
	result, err := walk.Walk(t.Context(), files, options)
	require.NoError(t, err)
	return result
}

// checks gives each entry as CLUSTER OWNER FAILED FILE.
func checks(result *walk.Result) []string {
	var all []string
	for _, o := range result.Owners {
		for _, entry := range o.Entries {
			all = append(all, strings.TrimSpace(fmt.Sprint(o.Cluster, " ", o.Name, " ", entry.Text("failed"), " ", entry.Field("failed").Start().File)))
		}
	}
	return all
}

func TestLayouts(t *testing.T) {
	leaf := testrepo.Files{"leaf/secret.yaml": testrepo.ExternalSecret("a")}
	apps := leaf.With(root, testrepo.Kustomization("apps", "./apps", ""), "apps/a.yaml", owner("a", "x"))
	const found = "clusters/home a x apps/a.yaml"
	const vars = "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}\n"
	holder := func(value string) string {
		return "---\napiVersion: v1\nkind: Secret\nmetadata: {name: vars, namespace: flux-system}\nstringData: {V: '" + value + "'}\n"
	}
	for name, c := range map[string]struct {
		files   testrepo.Files
		options walk.Options
		want    []string
		skipped string
	}{
		"a leading slash": {files: apps.With(root, testrepo.Kustomization("apps", "/apps", "")), want: []string{found}},
		"a cycle":         {files: apps.With("apps/back.yaml", testrepo.Kustomization("back", "./"+testrepo.Cluster, "")), want: []string{found}},
		"a FluxInstance": {
			files: leaf.With("any/where/a.yaml", owner("a", "x"),
				"bootstrap/flux.yaml", "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {name: flux}\nspec: {sync: {path: any}}\n"),
			want: []string{"any a x any/where/a.yaml"},
		},
		"a FluxInstance in Helm values": {
			files: leaf.With("any/where/a.yaml", owner("a", "x"), "bootstrap/values.yaml", "instance:\n  sync:\n    path: any\n"),
			want:  []string{"any a x any/where/a.yaml"},
		},
		"given roots": {
			files: apps.With("clusters/away/b.yaml", owner("b", "y")), options: walk.Options{Roots: []string{testrepo.Cluster}},
			want: []string{found}, skipped: "none of the given roots",
		},
		"a JSON patch of one clause": {
			files: apps.With(root, testrepo.Kustomization("apps", "./apps",
				"patches:\n  - target: {kind: Kustomization}\n    patch: |\n      - {op: replace, path: /spec/healthCheckExprs/0/failed, value: patched}\n")),
			want: []string{"clusters/home a patched " + root},
		},
		"a patch that aims at nothing": {
			files: apps.With("apps/kustomization.yaml", "resources: [a.yaml]\npatches:\n"+testrepo.Patch("Kustomization", ", name: b", testrepo.Block("y"))),
			want:  []string{found}, skipped: "check the patch's target",
		},
		".sourceignore": {
			files: apps.With("apps/old/b.yaml", owner("b", "y"), "apps/.sourceignore", "old/\n"), want: []string{found}, skipped: "Flux never sees",
		},
		"a variable from a Secret": {
			files: apps.With(root, testrepo.Kustomization("apps", "./apps", vars)+holder("x"), "apps/a.yaml", owner("a", "${V}")), want: []string{found},
		},
		"an encrypted variable": {
			files: apps.With(root, testrepo.Kustomization("apps", "./apps", vars)+holder("ENC[AES256_GCM,data:a]"), "apps/a.yaml", owner("a", "${V}")),
			want:  []string{"clusters/home a ${V} apps/a.yaml"}, skipped: "--var V=VALUE",
		},
		"a given variable": {
			files:   apps.With(root, testrepo.Kustomization("apps", "./apps", vars), "apps/a.yaml", owner("a", "${V}")),
			options: walk.Options{Variables: map[string]string{"V": "x"}}, want: []string{found},
		},
		"a given variable in an entry point": {
			files: leaf.With(root, owner("a", "${V}")), options: walk.Options{Variables: map[string]string{"V": "x"}}, want: []string{"clusters/home a x " + root},
		},
		"an unused overlay on a cluster's file": {
			files: apps.With("old/kustomization.yaml", "resources: [../apps/a.yaml, b.yaml]\n", "old/b.yaml", owner("b", "y")), want: []string{found, "b y old/b.yaml"},
		},
		"another repository": {
			files: apps.With(root, from("{kind: GitRepository, name: other}", apps[root])+source("GitRepository", "other", "https://example.invalid/them/other")),
			want:  []string{"a x apps/a.yaml"},
		},
		"this repository by another name": {
			files:   apps.With(root, from("{kind: GitRepository, name: other}", apps[root])+source("GitRepository", "other", "https://example.invalid/us/ours")),
			options: walk.Options{Addresses: []string{"git@example.invalid:us/ours.git"}}, want: []string{found},
		},
		"a source beside the repository": {
			files:   leaf.With(root, from("{kind: GitRepository, name: other}", apps[root])),
			options: walk.Options{Sources: map[string]walk.Source{"other": {Dir: "../other", FS: testrepo.Files{"apps/a.yaml": owner("a", "x")}.FS()}}},
			want:    []string{"clusters/home a x ../other/apps/a.yaml"},
		},
		"an artifact rooted at a sub-folder": {
			files: testrepo.Files{"k8s/" + root: from("{kind: OCIRepository, name: flux-system}", apps[root]), "k8s/apps/a.yaml": testrepo.Release("a") + testrepo.Indent(2, testrepo.Block("x"))},
			want:  []string{"k8s/clusters/home a x k8s/apps/a.yaml"},
		},
		"an ExternalArtifact": {
			files: apps.With(root, from("{kind: ExternalArtifact, name: part}", testrepo.Kustomization("apps", "./", ""))+
				"---\napiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\nmetadata: {name: g, namespace: flux-system}\nspec:\n"+
				"  sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n  artifacts: [{name: part, copy: [{from: '@repo/apps/**', to: '@artifact/'}]}]\n"),
			want: []string{found},
		},
		"an ExternalArtifact whose copy lands below the path": {
			files: apps.With(root, from("{kind: ExternalArtifact, name: part}", apps[root])+
				"---\napiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\nmetadata: {name: g, namespace: flux-system}\nspec:\n"+
				"  sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n  artifacts: [{name: part, copy: [{from: '@repo/apps/', to: '@artifact/apps/'}]}]\n"),
			want: []string{found},
		},
		"a transformer that a kustomization rewrites": {
			files: apps.With("apps/kustomization.yaml", "resources: [a.yaml]\ntransformers: [rename]\n",
				"apps/rename/kustomization.yaml", "resources: [prefix.yaml]\npatches: [{target: {name: p}, patch: '- {op: replace, path: /prefix, value: new-}'}]\n",
				"apps/rename/prefix.yaml", "apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: p}\nprefix: old-\nfieldSpecs: [{path: metadata/name}]\n"),
			want: []string{"clusters/home new-a x apps/a.yaml"},
		},
		"a ResourceSet": {
			files: testrepo.Files{"set.yaml": "apiVersion: fluxcd.controlplane.io/v1\nkind: ResourceSet\nmetadata: {name: s}\nspec:\n  resourcesTemplate: |\n" + testrepo.Indent(4, owner("a", "x"))},
			want:  []string{"a x set.yaml"},
		},
		"a template by its name": {files: testrepo.Files{"a.yaml.j2": owner("a", "x")}, skipped: "it is in a template"},
		"a chart's values":       {files: testrepo.Files{"values.yaml": "app:\n" + testrepo.Indent(2, testrepo.Block("x"))}, skipped: "from standard input"},
	} {
		t.Run(name, func(t *testing.T) {
			result := run(t, c.files.FS(), c.options)
			assert.Equal(t, c.want, checks(result))
			assert.Empty(t, result.Broken)
			if c.skipped == "" {
				assert.Empty(t, result.Skipped)
			} else {
				assert.Contains(t, fmt.Sprint(result.Skipped), c.skipped)
			}
		})
	}
}

func TestNoPathIsTheRootAndNotTheOwnersFolder(t *testing.T) {
	result := run(t, testrepo.Files{
		"flux/a.yaml": strings.Replace(owner("a", "x"), "  path: ./leaf\n", "", 1), "kustomization.yaml": "resources: [secret.yaml]\n", "secret.yaml": testrepo.ExternalSecret("a"),
	}.FS(), walk.Options{})
	require.Len(t, result.Owners, 1)
	assert.Len(t, result.Owners[0].Objects, 1)
}

func TestLinksWithinTheRepository(t *testing.T) {
	files := testrepo.Files{root: testrepo.Kustomization("apps", "./link", ""), "real/a.yaml": owner("a", "x"), "leaf/secret.yaml": testrepo.ExternalSecret("a")}.FS()
	files["link"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("real")}
	files["real/loop"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("loop")}
	assert.Equal(t, []string{"clusters/home a x real/a.yaml"}, checks(run(t, files, walk.Options{})))
}

func TestSurroundings(t *testing.T) {
	alert := func(name, spec string) string {
		return "---\napiVersion: notification.toolkit.fluxcd.io/v1beta3\nkind: Alert\nmetadata: {name: " + name + ", namespace: flux-system}\nspec: {" + spec + "}\n"
	}
	const all = "eventSources: [{kind: Kustomization, name: '*'}]"
	files := testrepo.Files{
		root: owner("a", "x") + "---\n" + testrepo.Kustomization("b", "./more", "dependsOn: [{name: a}]\n"),
		"more/all.yaml": alert("yes-all", all) + alert("suspended", all+", suspend: true") + alert("excluded", all+", exclusionList: ['^health check']") +
			alert("another", "eventSources: [{kind: Kustomization, name: b}]") +
			"---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: eso}\nspec:\n  chart:\n    spec:\n      chart: external-secrets\n      version: 2.9.x\n",
		"leaf/secret.yaml": testrepo.ExternalSecret("a"),
	}
	result := run(t, files.FS(), walk.Options{Artifacts: func(schema.GroupKind) []string { return []string{"external-secrets"} }})
	require.Len(t, result.Owners, 1)
	found := result.Owners[0]
	assert.Equal(t, "[Kustomization flux-system/b] [Alert flux-system/yes-all] 9m30s", fmt.Sprint(found.Dependants, found.Alerts, found.Timeout))
	assert.Equal(t, []walk.Install{{Artifact: "external-secrets", Version: "2.9.x", File: "more/all.yaml"}}, found.Installs)
	assert.True(t, found.Wiring.Complete)
}

func TestOnlyBuildsThatBearOnACheckRun(t *testing.T) {
	var leaves atomic.Int32
	run(t, testrepo.Wide(60, 20).FS(), walk.Options{Watch: func(dir string) func() {
		if strings.HasSuffix(dir, "/app") {
			leaves.Add(1)
		}
		return func() {}
	}})
	assert.EqualValues(t, 3, leaves.Load())
}

func TestKustomizePanicIsABrokenBuild(t *testing.T) {
	odd := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: [a]}\n"
	result := run(t, testrepo.Files{root: owner("a", "x"), "leaf/odd.yaml": odd}.FS(), walk.Options{})
	require.Len(t, result.Broken, 1)
	assert.Contains(t, result.Broken[0].Cause, "panic")
	assert.Len(t, result.Owners, 1)
}
