package rules_test

import (
	"testing"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/lint"
)

func TestMissingDependency(t *testing.T) {
	depending := func(item string, objects ...string) testrepo.Files {
		return described(kustomization("database", "", objects...), kustomization("shop", "dependsOn:\n  - {"+item+"}\n"))
	}
	const template = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: {{ .Values.name }}\n"
	checkRule(t, "missing-dependency", map[string]ruleCase{
		"a typo":            {files: depending("name: databse"), level: lint.Error, at: "databse", says: "did you mean flux-system/database?"},
		"another namespace": {files: depending("name: database, namespace: data"), level: lint.Error, at: "data}", says: "write namespace: flux-system"},
		"a release's name":  {files: depending("name: postgres", object(helmRelease, "postgres", "")), level: lint.Error, says: "depend on Kustomization flux-system/database"},
		"nothing like it":   {files: depending("name: queue"), level: lint.Error, says: "back for ever"},
		"a file that is left out": {
			files: depending("name: queue").With("old/queue.yaml", testrepo.Kustomization("queue", "./apps/queue", "")), level: lint.Error, says: "old/queue.yaml has one",
		},
		"a release": {
			files: described(kustomization("shop", "", object(helmRelease, "shop", "dependsOn: [{name: cache}]"))), level: lint.Error, says: "no HelmRelease demo/cache",
		},
		"a typo beside another source":   {files: depending("name: databse").With(elsewhereFile, elsewhere), level: lint.Warning, says: "another source"},
		"no match beside another source": {files: depending("name: queue").With(elsewhereFile, elsewhere)},
		"a bootstrap file":               {files: depending("name: queue").With("bootstrap/queue.yaml", testrepo.Kustomization("queue", "./apps/queue", ""))},
		"a chart of this repository":     {files: depending("name: queue").With("chart/Chart.yaml", "name: apps\n", "chart/templates/ks.yaml", template)},
		"a chart's values": {
			files: depending("name: queue", object(helmRelease, "raw", "values: {objects: [{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {}}]}")),
		},
		"a variable":  {files: depending("name: '${BASE}'")},
		"it is there": {files: depending("name: database")},
	})
}
