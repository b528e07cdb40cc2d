package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// alert is an Alert that is in force, as notification-controller reads it.
type alert struct {
	Object
	// filters reports an inclusion list, even one whose patterns are all bad.
	filters            bool
	included, excluded []*regexp.Regexp
}

func readAlerts(c *Cluster) []alert {
	patterns := func(items []*yaml.Node) (all []*regexp.Regexp) {
		for _, item := range items {
			if pattern, err := regexp.Compile(item.Value); err == nil { // the controller passes over a bad one too
				all = append(all, pattern)
			}
		}
		return all
	}
	var alerts []alert
	for _, object := range c.objects[manifest.Alert] {
		// A Provider that is not in the repository may be applied by hand, with its address.
		provider, isHere := c.Find(object.Site, manifest.Provider, object.Namespace(), object.Text("spec", "providerRef", "name"))
		if object.Value("spec", "suspend") != true && (!isHere || takesFailures(provider.Object)) {
			included := object.List("spec", "inclusionList")
			alerts = append(alerts, alert{object, len(included) > 0, patterns(included), patterns(object.List("spec", "exclusionList"))})
		}
	}
	slices.SortFunc(alerts, func(a, b alert) int { return compareRefs(a.Ref(), b.Ref()) })
	return alerts
}

// takesFailures is false for a suspended Provider, and for one that comments on pull requests, which drops any other event.
func takesFailures(provider *manifest.Object) bool {
	return provider.Value("spec", "suspend") != true && !strings.HasSuffix(provider.Text("spec", "type"), "requestcomment")
}

// Failure is how a wait ends badly.
type Failure struct {
	// Object is the one that it ends on, and Others are those on which it could as well.
	Object manifest.Ref
	Others []manifest.Ref
	// TimedOut is false for a Failed verdict. ClauseErrs reports a timeout on a clause that cannot be evaluated.
	TimedOut, ClauseErrs bool
}

// Alerts lists those that forward the event of a failed wait.
func (o *Owner) Alerts(failure Failure) []manifest.Ref {
	if len(o.Cluster.alerts) == 0 {
		return nil
	}
	messages := o.eventMessages(failure)
	for _, failure.Object = range failure.Others {
		messages = append(messages, o.eventMessages(failure)...)
	}
	var reached []manifest.Ref
	for _, one := range o.Cluster.alerts {
		isBanned := o.Cluster.Flux.Notification.NoCrossNamespaceRefs && one.Namespace() != o.Namespace
		if one.Site == o.Site && !isBanned && slices.ContainsFunc(one.List("spec", "eventSources"), func(source *yaml.Node) bool { return one.selects(source, o) }) &&
			slices.ContainsFunc(messages, one.forwards) {
			reached = append(reached, one.Ref())
		}
	}
	return slices.Compact(reached)
}

// eventMessages are what the controller writes, which an Alert's lists are matched on. A HelmRelease has one for each action that waits.
func (o *Owner) eventMessages(failure Failure) []string {
	object := failure.Object.Kind + "/" + failure.Object.Name
	if failure.Object.Namespace != "" {
		object = failure.Object.Kind + "/" + failure.Object.Namespace + "/" + failure.Object.Name
	}
	// A wait ends a moment after it starts, or after its timeout.
	cause, after := fmt.Sprintf("failed early due to stalled resources: [%s status: 'Failed']", object), 25123456*time.Nanosecond
	if failure.TimedOut {
		status := "'InProgress'"
		if failure.ClauseErrs {
			status = "'Unknown': failed to evaluate the CEL expression"
		}
		cause, after = fmt.Sprintf("timeout waiting for: [%s status: %s]", object, status), o.Timeout+after
	}
	switch {
	case o.IsKustomization():
		return []string{fmt.Sprintf("health check failed after %s: %s", after, cause)}
	case o.Release == nil:
		return []string{"reconciliation failed: health check failed: " + cause}
	}
	typed := helmv2.HelmRelease{Spec: helmv2.HelmReleaseSpec{ReleaseName: o.Object.Text("spec", "releaseName"), TargetNamespace: o.Object.Text("spec", "targetNamespace")}}
	typed.Name, typed.Namespace = o.Name, o.Namespace
	chart := o.Cluster.chartOf(o.Site, o.Object)
	var messages []string
	for _, action := range []string{"install", "upgrade"} {
		if o.Release.WaitDisabled || !isOn(o.Object, "spec", action, "disableWait") { // hooks are waited for in any case
			messages = append(messages, fmt.Sprintf("Helm %s failed for release %s/%s with chart %s@%s: %s",
				action, typed.GetReleaseNamespace(), typed.GetReleaseName(), chart.Artifact, cmp.Or(chart.Version, "1.0.0"), cause))
		}
	}
	return messages
}

func (a alert) forwards(message string) bool {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(message) }
	return !slices.ContainsFunc(a.excluded, matches) && (!a.filters || slices.ContainsFunc(a.included, matches))
}

func (a alert) selects(source *yaml.Node, owner *Owner) bool {
	name := yamldoc.String(source, "name")
	if yamldoc.String(source, "kind") != owner.Kind || name != "*" && name != owner.Name ||
		cmp.Or(yamldoc.String(source, "namespace"), a.Namespace()) != owner.Namespace {
		return false
	}
	wanted := yamldoc.Get(source, "matchLabels")
	return wanted == nil || labels.SelectorFromValidatedSet(manifest.StringsOf(wanted)).Matches(labels.Set(owner.labels()))
}

// labels are the owner's own, with those that its parent adds as it applies it.
func (o *Owner) labels() map[string]string {
	all := o.Object.Strings("metadata", "labels")
	if o.Parent == nil {
		return all
	}
	prefix := manifest.Kustomization.Group
	if !o.Parent.IsKustomization() {
		prefix = "resourceset." + manifest.ResourceSet.Group
	}
	maps.Copy(all, o.Parent.Object.Strings("spec", "commonMetadata", "labels"))
	all[prefix+"/name"], all[prefix+"/namespace"] = o.Parent.Name, o.Parent.Namespace
	return all
}
