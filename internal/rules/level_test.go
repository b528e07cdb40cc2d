package rules_test

import (
	"testing"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/lint"
)

func TestLevelFollowsWhetherAClusterHasTheFile(t *testing.T) {
	flapping := testrepo.Kustomization("old", "./apps/old", waits+testrepo.Entry(secret, broad, current))
	stray := func(name string) testrepo.Files {
		return described(kustomization("demo", "")).With(name, flapping, "apps/old/secret.yaml", object(secret, "a", ""))
	}
	unknownPath := testrepo.Kustomization("more", "./apps/${NAME}", "")
	checkRule(t, "flap-prone", map[string]ruleCase{
		"in no cluster":                        {files: stray("unused/ks.yaml"), level: lint.Note, says: "No cluster includes this file"},
		"a path that was not followed":         {files: stray("unused/ks.yaml").With(testrepo.Cluster+"/more.yaml", unknownPath), level: lint.Warning, says: "not known whether"},
		"another source may lead back":         {files: stray("unused/ks.yaml").With(elsewhereFile, elsewhere), level: lint.Warning},
		"but not to an archive":                {files: stray(".archive/ks.yaml").With(elsewhereFile, elsewhere), level: lint.Note},
		"a folder that looks like a cluster":   {files: stray("clusters/edge/ks.yaml"), level: lint.Error, says: "fails Kustomization"},
		"an archive is no inferred cluster":    {files: testrepo.Files{"archive/app/ks.yaml": flapping}, level: lint.Warning},
		"a repository of one Kustomization":    {files: testrepo.Files{"app/ks.yaml": flapping}, level: lint.Error},
		"a level by path":                      {files: stray("clusters/edge/ks.yaml"), level: lint.Note, options: lint.Options{PathLevels: []lint.PathLevels{{Paths: []string{"clusters/edge"}, Levels: map[string]lint.Severity{"flap-prone": lint.Note}}}}},
		"a state of a cluster's first set-up":  {files: testrepo.Demo(waits+testrepo.Entry("cert-manager.io/v1/ClusterIssuer", broad, current), object("cert-manager.io/v1/ClusterIssuer", "a", "acme: {server: 'https://example.invalid', solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: a}}}}]}")), level: lint.Warning},
		"a version older than the catalogue's": {files: testrepo.Checked(secret, broad, current), options: pinned("external-secrets", "0.1.0"), level: lint.Error, says: "older than the catalogue"},
		"a newer version has a final reason":   {files: testrepo.Checked(secret, broad, current), options: pinned("external-secrets", "2.9.0"), level: lint.Error, says: "allows a narrow failed"},
	})
}

func TestFluxReleases(t *testing.T) {
	release := func(spec string) testrepo.Files {
		return testrepo.Demo("", testrepo.Release("app")+testrepo.Indent(2, spec))
	}
	block := "healthCheckExprs:\n" + testrepo.Entry(secret, current)
	twice := testrepo.Demo(waits+testrepo.Entry(secret, current)+testrepo.Entry(secret, current), testrepo.Object(secret, ""))
	checkRule(t, "invalid-entry", map[string]ruleCase{
		"a release's block on 2.7": {files: release(block), options: onFlux("2.7"), level: lint.Error, says: "before Flux 2.8"},
		"a release's block on 2.8": {files: release(block), options: onFlux("2.8")},
		"a block on 2.4":           {files: testrepo.Checked(secret, current), options: onFlux("2.4.0"), level: lint.Error, says: "before Flux 2.5"},
		"a readyExpr on 2.6":       {files: testrepo.Demo("dependsOn: [{name: a, readyExpr: 'true'}]\n"), options: onFlux("2.6"), level: lint.Error, says: "before Flux 2.7"},
		"a second entry on 2.7":    {files: twice, options: onFlux("2.7"), level: lint.Warning, says: "uses only the first"},
		"wait in quotes":           {files: testrepo.Demo("wait: \"true\"\n"), level: lint.Error, at: `"true"`, says: "not a boolean"},
		"disableWait: yes":         {files: release("install: {disableWait: yes}\n"), level: lint.Error, at: "yes"},
		"a clause in the list":     {files: testrepo.Demo("healthChecks: [{kind: Deployment, name: a, namespace: a, current: 'true'}]\n"), level: lint.Error, says: "move the expressions"},
		"an item with no name":     {files: testrepo.Demo("healthChecks: [{kind: Deployment}]\n"), level: lint.Error, says: "needs a kind and a name"},
	})
	quoted := testrepo.Checked(widget, "current: metadata.labels.`a-b` == 'x'")
	plainOrValue := testrepo.Checked(widget, "current: status.phase.orValue('') == 'Ready'")
	checkRule(t, "invalid-expression", map[string]ruleCase{
		"back quotes on 2.9":        {files: quoted, options: onFlux("2.9"), level: lint.Error, says: "stalls"},
		"back quotes on any":        {files: quoted, level: lint.Warning, says: "--flux-version"},
		"back quotes on 2.10":       {files: quoted, options: onFlux("2.10")},
		"an upgrade hazard on any":  {files: plainOrValue, level: lint.Warning, says: "2.10"},
		"an upgrade hazard on 2.9":  {files: plainOrValue, options: onFlux("2.9")},
		"an upgrade hazard on 2.10": {files: plainOrValue, options: onFlux("2.10"), level: lint.Error},
	})
}
