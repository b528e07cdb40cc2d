package rules_test

import (
	"testing"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/lint"
)

func TestMissingTarget(t *testing.T) {
	listing := func(item string, objects ...string) testrepo.Files {
		return described(kustomization("demo", "healthChecks:\n  - {"+item+"}\n", objects...))
	}
	const (
		release  = "apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, "
		aWidget  = "apiVersion: example.com/v1, kind: Widget, "
		database = "postgresql.cnpg.io/v1/Cluster"
		other    = "apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: other, namespace: demo"
	)
	shop, web := object(helmRelease, "shop", ""), object(deployment, "web", "")
	checkRule(t, "missing-target", map[string]ruleCase{
		"no namespace":         {files: listing(release+"name: shop", shop), level: lint.Error, says: "add namespace: demo"},
		"a needless namespace": {files: listing("apiVersion: v1, kind: Namespace, name: a, namespace: a"), level: lint.Error, says: "stays Unknown"},
		"a scope from a CRD": {
			files: listing(aWidget+"name: a", testrepo.WidgetCRD+"  scope: Namespaced\n"), level: lint.Error, says: "needs one",
		},
		"an object with a namespace is only a sign": {files: listing(aWidget+"name: a", object(widget, "a", "")), level: lint.Warning},
		"an object with none":                       {files: listing(aWidget+"name: a, namespace: demo", "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n"), level: lint.Error},
		"a scope that nothing tells":                {files: listing(aWidget + "name: a")},
		"the default group":                         {files: listing("kind: HelmRelease, name: shop, namespace: demo", shop), level: lint.Error, says: "assumes apps/v1"},
		"the default group is right":                {files: listing("kind: Deployment, name: web, namespace: demo", web)},
		"a Job in the core group":                   {files: listing("apiVersion: v1, kind: Job, name: a, namespace: demo"), level: lint.Error, at: "v1", says: "batch"},
		"a group with no version":                   {files: listing("apiVersion: example.com, kind: Widget, name: a, namespace: demo", object(widget, "a", "")), level: lint.Error, says: "no slash"},
		"a misspelt group": {
			files: listing("apiVersion: exmaple.com/v1, kind: Widget, name: a, namespace: demo", object(widget, "a", "")), level: lint.Error, says: "write apiVersion: example.com/v1",
		},
		"a version that is not served": {files: listing("apiVersion: apps/v9, kind: Deployment, name: web, namespace: demo", web)},
		"a kind in lower case":         {files: listing("kind: deployment, name: web, namespace: demo", web), level: lint.Error, at: "deployment", says: "while the Deployment is broken"},
		"a plural":                     {files: listing("kind: Deployments, name: web, namespace: demo", web), level: lint.Error, says: "did you mean Deployment?"},
		"a kind that is in lower case": {files: listing("apiVersion: acid.zalan.do/v1, kind: postgresql, name: a, namespace: demo")},
		"a wildcard":                   {files: listing("kind: Deployment, name: '*', namespace: demo", web), level: lint.Error, says: "no wildcard"},
		"a release elsewhere":          {files: listing(release+"name: shop, namespace: shop", shop), level: lint.Error, at: "shop}", says: "write namespace: demo"},
		"a release that was removed":   {files: listing(release+"name: cache, namespace: demo", shop), level: lint.Error, says: "no HelmRelease demo/cache"},
		"a near match beside another source": {
			files: listing(release+"name: shops, namespace: demo", shop).With(elsewhereFile, elsewhere), level: lint.Warning, says: "another source",
		},
		"no match beside another source": {files: listing(release+"name: cache, namespace: demo", shop).With(elsewhereFile, elsewhere)},
		"a chart that Flux makes":        {files: listing("apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, name: demo-shop, namespace: demo", shop)},
		"a copied name":                  {files: listing(other, object(database, "db", "")), level: lint.Error, says: "did you mean demo/db?"},
		"a chart may make it":            {files: listing(other, object(database, "db", ""), shop)},
		"an operator may make it":        {files: listing("kind: Deployment, name: made, namespace: demo", web, object(widget, "a", ""))},
		"a variable":                     {files: listing(release+"name: '${APP}', namespace: demo", shop)},
		"a list that is ignored":         {files: described(kustomization("demo", wait+"healthChecks: [{kind: Deployment, name: web}]\n", web))},
		"a suspended owner": {
			files: described(kustomization("demo", "suspend: true\nhealthChecks: [{kind: Deployment, name: web}]\n", web)), level: lint.Warning, says: "suspended",
		},
		"another cluster's object": {
			files: described(kustomization("demo", "kubeConfig: {secretRef: {name: edge}}\nhealthChecks: [{"+release+"name: cache, namespace: demo}]\n", shop)),
		},
	})
}
