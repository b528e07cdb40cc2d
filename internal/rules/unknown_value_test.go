package rules_test

import (
	"testing"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/lint"
)

func TestUnknownValue(t *testing.T) {
	checkRule(t, "unknown-value", map[string]ruleCase{
		"a typo": {
			files: testrepo.Checked(secret, "failed: status.conditions.exists(c, c.reason == 'SecretImutable')", current),
			level: lint.Warning, at: "'SecretImutable'", says: "did you mean 'SecretImmutable'?",
		},
		"too new": {files: testrepo.Checked(secret, narrow, current), options: pinned("external-secrets", "2.9.0"), level: lint.Warning, says: "It is written only from 2."},
		"a CRD's enum": {
			files: testrepo.Checked(widget, "current: status.phase == 'Ready'").With("crds/widgets.yaml", testrepo.WidgetCRD), level: lint.Warning, at: "'Ready'", says: "the CRD of Widget",
		},
		"a newer version than the catalogue has": {
			files: testrepo.Checked(secret, "failed: status.conditions.exists(c, c.reason == 'GivenUp')", current), options: pinned("external-secrets", "9.0.0"),
		},
		"both versions' spellings": {files: testrepo.Checked(dragonfly, "current: status.phase in ['Ready', 'ready']")},
		"no list of values":        {files: testrepo.Checked(widget, "current: status.phase == 'Ready'")},
	})
}
