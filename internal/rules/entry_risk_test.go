package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/internal/testrepo/linted"
	"github.com/fluxhealth/flux-health/lint"
)

func TestNoFixAddsAnEntryThatMayHoldAWorkingObject(t *testing.T) {
	const (
		policy    = "cilium.io/v2/CiliumNetworkPolicy"
		backup    = "postgresql.cnpg.io/v1/ScheduledBackup"
		dashboard = "grafana.integreatly.org/v1beta1/GrafanaDashboard"
		canary    = "flagger.app/v1beta1/Canary"
	)
	pinned := func(operator, version string) lint.Options {
		return lint.Options{Versions: map[string]lint.Pin{operator: {Version: version}}}
	}
	for name, c := range map[string]struct {
		kind, spec, timeout string
		options             lint.Options
		risk                string
	}{
		"an assumed version":    {kind: policy, timeout: "5m", risk: "never passes a working CiliumNetworkPolicy before 1.16.0"},
		"a known version":       {kind: policy, timeout: "5m", options: pinned("cilium", "1.18.0")},
		"a version too old":     {kind: dashboard, timeout: "5m", options: pinned("grafana-operator", "5.6.0"), risk: "not proved for a version before 5.18.0"},
		"a suspended object":    {kind: backup, spec: "suspend: true", timeout: "5m", risk: "paused on purpose (created-suspended)"},
		"one that is not":       {kind: backup, spec: "suspend: false", timeout: "5m"},
		"a long analysis":       {kind: canary, timeout: "5m", risk: "waits through the whole release"},
		"time for the analysis": {kind: canary, timeout: "10m"},
	} {
		t.Run(name, func(t *testing.T) {
			files := described(kustomization("base", wait+"timeout: "+c.timeout+"\n", object(c.kind, "a", c.spec)))
			found := linted.OfRule(linted.Run(t, files, c.options), "missing-check")
			require.Len(t, found, 1)
			assert.Contains(t, found[0].Detail, c.risk)
			assert.Equal(t, c.risk == "", found[0].AllEdits != nil, found[0].Detail)
		})
	}
}

func TestOnlyTheAnnotationThatPausesAnObjectHoldsBackTheFix(t *testing.T) {
	for annotation, isFixed := range map[string]bool{"cnpg.io/hibernation: 'on'": false, "cnpg.io/skipEmptyWalArchiveCheck: enabled": true} {
		database := "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db, namespace: demo, annotations: {" + annotation + "}}\nspec: {instances: 1}\n"
		files := described(kustomization("base", wait+"timeout: 10m\n", database))
		found := linted.OfRule(linted.Run(t, files, lint.Options{Versions: map[string]lint.Pin{"cloudnative-pg": {Version: "1.29.0"}}}), "missing-check")
		require.Len(t, found, 1)
		assert.Equal(t, isFixed, found[0].AllEdits != nil, found[0].Detail)
	}
}
