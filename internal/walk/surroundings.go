package walk

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
		case f.marks.has(markAlert), f.marks.has(markHelmRelease|markSource|markDeployment) && namesArtifact(f.text(), artifacts):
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

var artifactKey = regexp.MustCompile(`(chart|url|repository|image|name)"?: *["']?(\S*/)?$`)

// namesArtifact reports a line such as "chart: NAME", "url: oci://host/NAME" or "image: host/NAME:TAG".
func namesArtifact(text []byte, artifacts []string) bool {
	for _, artifact := range artifacts {
		for rest := text; ; {
			_, after, found := bytes.Cut(rest, []byte(artifact))
			if !found {
				break
			}
			before := text[:len(text)-len(after)-len(artifact)]
			key := before[bytes.LastIndexByte(before, '\n')+1:]
			endsName := len(after) == 0 || bytes.ContainsAny(after[:1], "\r\n\"' :@,}")
			if match := artifactKey.FindSubmatch(key); endsName && match != nil && (string(match[1]) != "name" || len(match[2]) > 0) {
				return true
			}
			rest = after
		}
	}
	return false
}

func (c *cluster) surroundings() *surroundings {
	if c.context != nil {
		return c.context
	}
	c.context = &surroundings{dependants: map[Ref][]Ref{}, installs: c.installs(), lockedDown: len(c.repo.marked(markLockdown)) > 0}
	for _, o := range slices.Concat(c.objects[kindKustomization], c.objects[kindHelmRelease]) {
		for _, item := range o.list("spec", "dependsOn") {
			on := Ref{o.kind.Kind, cmp.Or(yamldoc.String(item, "namespace"), o.ref().Namespace), yamldoc.String(item, "name")}
			c.context.dependants[on] = append(c.context.dependants[on], o.ref())
		}
	}
	return c.context
}

func (c *cluster) installs() []Install {
	artifacts := c.wantedArtifacts()
	var installs []Install
	add := func(o *object, artifact, version string) {
		wanted := slices.ContainsFunc(artifacts, func(name string) bool { return artifact == name || strings.HasSuffix(artifact, "/"+name) })
		if version, _, _ = strings.Cut(version, "@"); wanted && version != "" && o.origin() != nil {
			installs = append(installs, Install{Artifact: artifact, Version: version, File: o.origin().name()})
		}
	}
	// An image comes first, since a release may run another than its chart's own.
	for _, o := range slices.Concat(c.objects[kindHelmRelease], c.objects[kindDeployment]) {
		if !yamldoc.Any(o.node, func(node *yaml.Node) bool {
			return strings.Contains(node.Value, "/") && slices.ContainsFunc(artifacts, func(name string) bool { return strings.Contains(node.Value, name) })
		}) {
			continue
		}
		yamldoc.Visit(o.get("spec"), func(mapping *yaml.Node, _ []string) bool {
			add(o, yamldoc.String(mapping, "repository"), yamldoc.String(mapping, "tag"))
			image, _, _ := strings.Cut(yamldoc.String(mapping, "image"), "@")
			if colon := strings.LastIndexByte(image, ':'); colon > 0 {
				add(o, image[:colon], image[colon+1:])
			}
			return true
		})
	}
	images := len(installs)
	for _, o := range c.objects[kindHelmRelease] {
		add(o, o.text("spec", "chart", "spec", "chart"), o.text("spec", "chart", "spec", "version"))
	}
	for _, o := range c.objects[sourceKind("HelmChart")] {
		add(o, o.text("spec", "chart"), o.text("spec", "version"))
	}
	for _, o := range c.objects[sourceKind("OCIRepository")] {
		add(o, strings.TrimSuffix(o.text("spec", "url"), "/"), cmp.Or(o.text("spec", "ref", "semver"), o.text("spec", "ref", "tag")))
	}
	for i := range images {
		installs[i].Image = true
	}
	return installs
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
