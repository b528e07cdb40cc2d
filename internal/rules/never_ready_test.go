package rules_test

import (
	"testing"

	"github.com/fluxhealth/flux-health/internal/testrepo"
	"github.com/fluxhealth/flux-health/lint"
)

func TestNeverReady(t *testing.T) {
	const class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nvolumeBindingMode: WaitForFirstConsumer\n" +
		"metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}\n"
	claim := func(spec string) string { return object("v1/PersistentVolumeClaim", "data", spec) }
	local := claim("storageClassName: local")
	user := object(deployment, "web", "template: {spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]}}")
	checkRule(t, "never-ready", map[string]ruleCase{
		"a consumer that comes later": {
			files: described(kustomization("base", wait, class, local), kustomization("app", on("base"), user)), level: lint.Warning, at: "wait", says: "Deployment demo/web is applied only once",
		},
		"no consumer":            {files: described(kustomization("base", wait, class, local)), level: lint.Warning, says: "nothing in this cluster's files uses it"},
		"the default class":      {files: described(kustomization("base", wait, class, claim("accessModes: [ReadWriteOnce]"))), level: lint.Warning},
		"a consumer beside it":   {files: described(kustomization("base", wait, class, local, user))},
		"a consumer in parallel": {files: described(kustomization("base", wait, class, local), kustomization("app", "", user))},
		"a chart beside it":      {files: described(kustomization("base", wait, class, local, object(helmRelease, "shop", "")))},
		"a volume by name":       {files: described(kustomization("base", wait, class, claim("storageClassName: local, volumeName: disk")))},
		"another class":          {files: described(kustomization("base", wait, class, claim("storageClassName: fast")))},
		"another source":         {files: described(kustomization("base", wait, class, local)).With(elsewhereFile, elsewhere)},
		"a suspended child": {
			files: described(kustomization("base", wait, testrepo.Kustomization("child", "./apps/base", "suspend: true\n"))), level: lint.Warning, says: "is suspended",
		},
		"a suspended dependency": {
			files: described(kustomization("base", "suspend: true\n"), kustomization("app", on("base"))), level: lint.Warning, at: "base", says: "next commit",
		},
		"suspended together":  {files: described(kustomization("base", "suspend: true\n"), kustomization("app", "suspend: true\n"+on("base")))},
		"a suspended release": {files: described(kustomization("base", wait, object(helmRelease, "shop", "suspend: true")))},
	})
}
