package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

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
		if object.Value("spec", "suspend") != true && (!isHere || provider.Value("spec", "suspend") != true) {
			included := object.List("spec", "inclusionList")
			alerts = append(alerts, alert{object, len(included) > 0, patterns(included), patterns(object.List("spec", "exclusionList"))})
		}
	}
	slices.SortFunc(alerts, func(a, b alert) int { return compareRefs(a.Ref(), b.Ref()) })
	return alerts
}

// Failure is how a wait ends badly.
type Failure struct {
	// Object is the one that it ends on.
	Object manifest.Ref
	// TimedOut is false for a Failed verdict.
	TimedOut bool
}

// Alerts lists those that forward the event of a failed wait.
func (o *Owner) Alerts(failure Failure) []manifest.Ref {
	if len(o.Cluster.alerts) == 0 {
		return nil
	}
	message := o.eventMessage(failure)
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(message) }
	var reached []manifest.Ref
	for _, one := range o.Cluster.alerts {
		isBanned := o.Cluster.Flux.Notification.NoCrossNamespaceRefs && one.Namespace() != o.Namespace
		if one.Site == o.Site && !isBanned && slices.ContainsFunc(one.List("spec", "eventSources"), func(source *yaml.Node) bool { return one.selects(source, o) }) &&
			!slices.ContainsFunc(one.excluded, matches) && (!one.filters || slices.ContainsFunc(one.included, matches)) {
			reached = append(reached, one.Ref())
		}
	}
	return slices.Compact(reached)
}

// eventMessage is what the controller writes, which an Alert's lists are matched on.
func (o *Owner) eventMessage(failure Failure) string {
	object := failure.Object.Kind + "/" + failure.Object.Name
	if failure.Object.Namespace != "" {
		object = failure.Object.Kind + "/" + failure.Object.Namespace + "/" + failure.Object.Name
	}
	cause, after := fmt.Sprintf("failed early due to stalled resources: [%s status: 'Failed']", object), "25.1ms"
	if failure.TimedOut {
		cause, after = fmt.Sprintf("timeout waiting for: [%s status: 'InProgress']", object), o.Timeout.String()
	}
	if o.Release == nil {
		return fmt.Sprintf("health check failed after %s: %s", after, cause)
	}
	chart := cmp.Or(o.Object.Text("spec", "chart", "spec", "chart"), o.Object.Text("spec", "chartRef", "name"))
	return fmt.Sprintf("Helm upgrade failed for release %s/%s with chart %s@%s: %s", cmp.Or(o.Object.Text("spec", "targetNamespace"), o.Namespace),
		cmp.Or(o.Object.Text("spec", "releaseName"), o.Name), chart, cmp.Or(o.Object.Text("spec", "chart", "spec", "version"), "1.0.0"), cause)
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
