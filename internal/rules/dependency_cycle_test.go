package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/internal/testrepo/linted"
	"github.com/fluxhealth/flux-health/lint"
)

func on(name string) string { return "dependsOn: [{name: " + name + "}]\n" }

func TestDependencyCycle(t *testing.T) {
	family := func(parent, child string) testrepo.Files {
		return described(kustomization("parent", parent, testrepo.Kustomization("child", "./apps/child", child))).With("apps/child/empty.yaml", "")
	}
	const listed = "healthChecks: [{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, name: parent, namespace: flux-system}]\n"
	checkRule(t, "dependency-cycle", map[string]ruleCase{
		"itself":                      {files: described(kustomization("a", on("a"))), level: lint.Error, at: "a}", says: "depends on itself"},
		"a parent that waits":         {files: family(wait, on("parent")), level: lint.Error, says: "which waits for Kustomization flux-system/child"},
		"a child that lists it":       {files: family(wait, listed), level: lint.Error},
		"a parent that does not wait": {files: family("", on("parent"))},
		"a parent on its own child":   {files: family(on("child"), ""), level: lint.Warning, says: "a new one never gets them"},
		"a readyExpr":                 {files: described(kustomization("a", "dependsOn: [{name: a, readyExpr: 'true'}]\n")), level: lint.Warning, says: "readyExpr"},
		"a suspended owner":           {files: described(kustomization("a", "suspend: true\n"+on("a"))), level: lint.Warning},
		"a diamond":                   {files: described(kustomization("a", ""), kustomization("b", on("a")), kustomization("c", "dependsOn: [{name: a}, {name: b}]\n"))},
		"a bootstrap that waits": {
			files: described(kustomization("a", "")).With(testrepo.Cluster+"/flux-system/gotk-sync.yaml", testrepo.Kustomization("flux-system", "./"+testrepo.Cluster, wait)),
		},
	})
}

func TestACycleIsReportedAtItsOwnItemsOnly(t *testing.T) {
	files := described(kustomization("a", on("b")), kustomization("b", on("a")), kustomization("behind", on("a")),
		kustomization("releases", "", object(helmRelease, "x", "dependsOn: [{name: y}]"), object(helmRelease, "y", "dependsOn: [{name: x}]")))
	found := linted.OfRule(linted.Run(t, files, lint.Options{}), "dependency-cycle")
	assert.ElementsMatch(t, []string{"a", "b", "x", "y"}, lists.Map(found, func(f lint.Finding) string { return f.Owner.Name }))
}
