package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/lint"
)

const (
	secret    = "external-secrets.io/v1/ExternalSecret"
	mariadb   = "k8s.mariadb.com/v1alpha1/MariaDB"
	backup    = "k8s.mariadb.com/v1alpha1/Backup"
	dragonfly = "dragonflydb.io/v1alpha1/Dragonfly"
	widget    = "example.com/v1/Widget"

	waits   = "wait: true\nhealthCheckExprs:\n"
	current = "current: " + testrepo.Ready
	broad   = "failed: " + testrepo.NotReady
	narrow  = "failed: status.conditions.exists(c, c.type == 'Ready' && c.reason in ['SecretOwnedByOther', 'SecretImmutable'])"
)

const widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status:
              type: object
              properties:
                phase: {type: string, enum: [Pending, Running, Broken]}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

func run(t *testing.T, files testrepo.Files, options lint.Options) *lint.Report {
	t.Helper()
	report, err := lint.Run(t.Context(), files.FS(), options)
	require.NoError(t, err)
	return report
}

func ofRule(report *lint.Report, rule string) []lint.Finding {
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f lint.Finding) bool { return f.Rule != rule })
}

// outline gives each finding without its place or its words.
func outline(report *lint.Report) []string {
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Shapes))
	}
	slices.Sort(lines)
	return lines
}

// textAt returns a file's line from a finding's column on.
func textAt(files testrepo.Files, f lint.Finding) string {
	return string([]rune(strings.Split(files[f.File], "\n")[f.Line-1])[f.Column-1:])
}
