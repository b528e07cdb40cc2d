package main

import (
	"context"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"github.com/fluxcd/pkg/apis/kustomize"
	fluxcel "github.com/fluxcd/pkg/runtime/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
)

var (
	widget = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}
	job    = schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"}
	always = kustomize.HealthCheckExpressions{Current: "true"}
)

// features tries those that lie in fluxcd/pkg/runtime. The others lie in the controllers, or in fluxcd/pkg/ssa,
// whose older versions would each need a Kubernetes of their own compiled.
func features() map[string]bool {
	entry := kustomize.CustomHealthCheck{APIVersion: "example.com/v1", Kind: "Widget", HealthCheckExpressions: always}
	_, duplicateErr := entryReader(entry, entry)
	entry.Kind = ""
	_, generationErr := must(fluxcel.NewStatusEvaluator(&always)).Evaluate(context.Background(),
		object(widget, `{"metadata": {"generation": 2}, "status": {"observedGeneration": "2"}}`))
	found := map[string]bool{
		"duplicate-entry-stalls":      duplicateErr != nil,
		"optional-kind":               must(entryReader(entry)).Supports(widget.GroupKind()),
		"lenient-observed-generation": generationErr == nil,
	}
	if reader := jobReader(); reader != nil {
		seen := must(reader.ReadStatusForObject(context.Background(), nil, object(job, `{"spec": {"suspend": true}}`)))
		found["suspended-job-is-current"] = seen.Status == status.CurrentStatus
	}
	return found
}

func object(kind schema.GroupVersionKind, fields string) *unstructured.Unstructured {
	made := &unstructured.Unstructured{}
	check(json.Unmarshal([]byte(fields), &made.Object))
	made.SetGroupVersionKind(kind)
	made.SetName("demo")
	made.SetNamespace("demo")
	return made
}
