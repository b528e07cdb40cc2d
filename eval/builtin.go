package eval

import (
	"context"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	kstatusreaders "github.com/fluxcd/cli-utils/pkg/kstatus/polling/statusreaders"
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"github.com/fluxcd/pkg/runtime/statusreaders"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Neither reader asks a cluster about an object that it is handed, so they need no mapper and no client.
var (
	jobReader     = statusreaders.NewCustomJobStatusReader(nil)
	kstatusReader = kstatusreaders.NewGenericStatusReader(nil, status.Compute)
)

// Builtin returns the verdict that Flux gives an object which no entry covers: that of its own reader for a Job,
// and else that of kstatus. In a cluster a workload can also fail through its Pods, which one object does not show.
func Builtin(object map[string]any) Result {
	if jobReader.Supports((&unstructured.Unstructured{Object: object}).GroupVersionKind().GroupKind()) {
		return read(jobReader, object)
	}
	return Kstatus(object)
}

// Kstatus is Builtin without the Job reader, as in helm-controller under disableWaitForJobs. A Job that has started is Current.
func Kstatus(object map[string]any) Result { return read(kstatusReader, object) }

func read(reader engine.StatusReader, object map[string]any) Result {
	result := Result{InProgress: Unset, Failed: Unset, Current: Unset, Verdict: Unknown}
	switch seen, err := reader.ReadStatusForObject(context.Background(), nil, &unstructured.Unstructured{Object: object}); {
	case err != nil:
		result.Error = err.Error()
	case seen.Error != nil:
		result.Error = seen.Error.Error()
	case seen.Status == status.CurrentStatus || seen.Status == status.FailedStatus:
		result.Verdict = Verdict(seen.Status)
	default:
		result.Verdict = InProgress // Terminating keeps the wait going too
	}
	return result
}
