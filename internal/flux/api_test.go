package flux_test

import (
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The docs and the advice in findings quote these defaults.
func TestDefaultTimeouts(t *testing.T) {
	every := func(interval time.Duration) kustomizev1.Kustomization {
		return kustomizev1.Kustomization{Spec: kustomizev1.KustomizationSpec{Interval: metav1.Duration{Duration: interval}}}
	}
	assert.Equal(t, 59*time.Minute+30*time.Second, every(time.Hour).GetTimeout())
	assert.Equal(t, 30*time.Second, every(10*time.Second).GetTimeout())
	assert.Equal(t, time.Hour, every(time.Hour).GetRetryInterval())
	assert.Equal(t, 5*time.Minute, (&helmv2.HelmRelease{}).GetTimeout().Duration)
}
