package cluster

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/flux"
	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/render"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// installation is what one way of installing Flux says of its release and of its controllers' arguments.
type installation struct {
	Version
	arguments map[flux.Controller][]string
}

func newInstallation(version Version, argumentsOf func(flux.Controller) []string) installation {
	one := installation{version, map[flux.Controller][]string{}}
	for _, controller := range controllers {
		one.arguments[controller] = argumentsOf(controller)
	}
	return one
}

func patchedInstallation(version Version, patches []*yaml.Node) installation {
	return newInstallation(version, func(controller flux.Controller) []string { return patchedArguments(patches, controller) })
}

func deploymentsInstalled(c *Cluster) []installation {
	var all []installation
	deployments := c.atHome(manifest.Deployment)
	for _, controller := range controllers {
		for _, deployment := range deployments {
			if deployment.Name() != string(controller) {
				continue
			}
			for _, container := range deployment.List("spec", "template", "spec", "containers") {
				all = append(all, installation{
					Version{flux.ForImage(yamldoc.String(container, "image")), deployment.File()},
					map[flux.Controller][]string{controller: scalarsIn(yamldoc.Get(container, "args"))},
				})
			}
		}
	}
	return all
}

// mayInstallFlux spares the look at the chart and the values of nearly every HelmRelease.
func mayInstallFlux(release *manifest.Object) bool {
	return strings.Contains(release.Name()+release.Text("spec", "chartRef", "name")+release.Text("spec", "chart", "spec", "chart"), "flux") ||
		release.Get("spec", "values", "instance") != nil
}

// instancesInstalled prefers a FluxInstance as the cluster applies it to the one that is written.
func instancesInstalled(c *Cluster, declared *instance) []installation {
	var found []settings
	for _, object := range c.atHome(manifest.FluxInstance) {
		found = append(found, settings{{object.Get("spec"), object.File()}})
	}
	for _, release := range c.atHome(manifest.HelmRelease) {
		if mayInstallFlux(release) {
			found = append(found, c.valuesOf(release).below("instance"))
		}
	}
	if declared != nil {
		found = append(found, settings{{declared.settings, declared.holder.File()}})
	}
	for _, spec := range found {
		if spec.get("distribution") == nil && spec.get("sync") == nil {
			continue
		}
		return []installation{newInstallation(versionIn(spec.text("distribution", "version")), func(controller flux.Controller) []string {
			return append(lockdownArguments(spec.get("cluster", "multitenant")), patchedArguments(yamldoc.Items(spec.get("kustomize", "patches")), controller)...)
		})}
	}
	return nil
}

// chartsInstalled reads the releases of the community chart flux2.
func chartsInstalled(c *Cluster) []installation {
	var all []installation
	for _, release := range c.atHome(manifest.HelmRelease) {
		if !mayInstallFlux(release) {
			continue
		}
		chart := c.chartOf("", release)
		if chart.Artifact != "flux2" {
			continue
		}
		values, version := c.valuesOf(release), Version{flux.ForChart(chart.Version), chart.File}
		if file, tag := values.text("kustomizeController", "tag"); tag != "" {
			version = Version{flux.ForTag(flux.KustomizeController, tag), file}
		}
		all = append(all, newInstallation(version, func(controller flux.Controller) []string {
			key := strings.Replace(string(controller), "-c", "C", 1)
			return append(lockdownArguments(values.get("multitenancy", "enabled")), scalarsIn(values.get(key, "container", "additionalArgs"))...)
		}))
	}
	return all
}

// artifactsInstalled reads the Kustomizations that apply the artifact in which Flux publishes its manifests.
func artifactsInstalled(c *Cluster) []installation {
	var all []installation
	for _, source := range c.atHome(manifest.Source("OCIRepository")) {
		if !strings.HasSuffix(source.Text("spec", "url"), "/flux-manifests") {
			continue
		}
		for _, kustomization := range c.atHome(manifest.Kustomization) {
			if used := sourceOf(kustomization); used.Kind == source.Kind().Kind && isNamed(source, used.Namespace, used.Name) && kustomization.Get("spec", "kubeConfig") == nil {
				all = append(all, patchedInstallation(versionIn(source.File(), tagOf(source)), kustomization.List("spec", "patches")))
			}
		}
	}
	return all
}

// fluxBase matches the address of Flux's own manifests, as a release's file or as a folder of its repository.
var fluxBase = regexp.MustCompile(`github\.com[/:]fluxcd/flux2(?:\.git)?/+(?:releases/(?:download/([^/]+)|latest/download)/install\.yaml|manifests/install\b(?:.*[?&](?:ref|version)=([^&]+))?)`)

// basesInstalled reads the kustomization files that have Flux as a remote base, which a build notes as not read.
func basesInstalled(q *queue) []installation {
	var all []installation
	for _, t := range q.tasks {
		for _, problem := range t.problems {
			file := q.locator.files.file(problem.At.File)
			if problem.Kind != render.ResourceNotRead || t.target() != "" || file == nil || !file.IsKustomization() {
				continue
			}
			for _, root := range file.Roots() {
				for _, base := range slices.Concat(yamldoc.Items(yamldoc.Get(root, "resources")), yamldoc.Items(yamldoc.Get(root, "bases"))) {
					if found := fluxBase.FindStringSubmatch(base.Value); found != nil {
						all = append(all, patchedInstallation(versionIn(file.Name(), cmp.Or(found[1], found[2])), yamldoc.Items(yamldoc.Get(root, "patches"))))
					}
				}
			}
		}
	}
	return all
}
