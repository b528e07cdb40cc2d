package walk

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// surroundings is what a cluster has around its checks.
type surroundings struct {
	dependants map[Ref][]Ref
	installs   []Install
	// lockedDown reports a default service account, under which every Kustomization impersonates.
	lockedDown bool
}

// wantedArtifacts names the charts and images of the operators whose kinds the cluster checks.
func (c *cluster) wantedArtifacts() []string {
	var names []string
	seen := map[schema.GroupKind]bool{}
	for _, o := range c.owners {
		for _, entry := range o.list("spec", blockKey) {
			if kind := kindOf(entry); !seen[kind] && c.options.Artifacts != nil {
				seen[kind], names = true, append(names, c.options.Artifacts(kind)...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// seekContext asks for the builds that hold Alerts, dependent releases, listed objects and the operators' versions.
func (c *cluster) seekContext() bool {
	if len(c.owners) == 0 {
		return false
	}
	artifacts := c.wantedArtifacts()
	var releases []string
	listedKinds := map[string]bool{}
	for _, o := range c.owners {
		if o.kind == kindHelmRelease {
			releases = append(releases, o.name())
		}
		for _, item := range o.list("spec", "healthChecks") {
			kind := kindOf(item)
			judged := slices.ContainsFunc(o.list("spec", blockKey), func(entry *yaml.Node) bool { return kindOf(entry).Group == kind.Group })
			if judged && !o.isTrue("spec", "wait") && c.find(kind, yamldoc.String(item, "namespace"), yamldoc.String(item, "name")) == nil {
				listedKinds[kind.Kind] = true
			}
		}
	}
	return c.seek("context", func(f *file) bool {
		switch {
		case f.marks.has(markAlert), f.mayInstall(artifacts):
			return true
		case len(releases) > 0 && f.marks.has(markHelmRelease) && bytes.Contains(f.text(), []byte("dependsOn")):
			return slices.ContainsFunc(releases, func(name string) bool { return bytes.Contains(f.text(), []byte(name)) })
		}
		for kind := range listedKinds {
			if isYAML(f.path) && bytes.Contains(f.text(), []byte("\nkind: "+kind)) {
				return true
			}
		}
		return false
	})
}

func (c *cluster) surroundings() *surroundings {
	if c.context != nil {
		return c.context
	}
	c.context = &surroundings{dependants: map[Ref][]Ref{}, installs: installsAmong(c.objects, c.wantedArtifacts()), lockedDown: len(c.repo.marked(markLockdown)) > 0}
	for _, o := range slices.Concat(c.objects[kindKustomization], c.objects[kindHelmRelease]) {
		for _, item := range o.list("spec", "dependsOn") {
			on := Ref{o.kind.Kind, cmp.Or(yamldoc.String(item, "namespace"), o.ref().Namespace), yamldoc.String(item, "name")}
			c.context.dependants[on] = append(c.context.dependants[on], o.ref())
		}
	}
	return c.context
}

// alertsFor lists the Alerts that forward the event of a failed health check.
func (c *cluster) alertsFor(owner *Owner) []Ref {
	message := "health check failed after 5s: failed early due to stalled resources"
	if owner.Kind == kindHelmRelease.Kind {
		message = fmt.Sprintf("Helm upgrade failed for release %s/%s", owner.Namespace, owner.Name)
	}
	matches := func(pattern *yaml.Node) bool {
		matched, _ := regexp.MatchString(pattern.Value, message) // notification-controller passes over a bad pattern too
		return matched
	}
	var alerts []Ref
	for _, alert := range c.objects[kindAlert] {
		if !slices.ContainsFunc(alert.list("spec", "eventSources"), func(source *yaml.Node) bool { return selects(source, alert, owner) }) {
			continue
		}
		included := alert.list("spec", "inclusionList")
		if !alert.isTrue("spec", "suspend") && !slices.ContainsFunc(alert.list("spec", "exclusionList"), matches) &&
			(len(included) == 0 || slices.ContainsFunc(included, matches)) {
			alerts = append(alerts, alert.ref())
		}
	}
	return alerts
}

func selects(source *yaml.Node, alert *object, owner *Owner) bool {
	name := yamldoc.String(source, "name")
	if yamldoc.String(source, "kind") != owner.Kind || name != "*" && name != owner.Name ||
		cmp.Or(yamldoc.String(source, "namespace"), alert.ref().Namespace) != owner.Namespace {
		return false
	}
	for key, value := range stringsOf(yamldoc.Get(source, "matchLabels")) {
		if owner.Labels[key] != value {
			return false
		}
	}
	return true
}
