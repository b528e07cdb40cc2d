package cluster

import (
	"maps"
	"path"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/flux"
	"github.com/fluxhealth/flux-health/internal/manifest"
)

// Version is the Flux releases that a cluster may run, and where that was said. With nothing said, it allows all.
type Version struct {
	flux.Selection
	From string
}

// Flux is how a cluster runs Flux.
type Flux struct {
	Version
	// Kustomize, Helm and Notification are what the controllers' arguments say.
	Kustomize, Helm, Notification flux.Arguments
}

// GateOn reports a feature gate in the controller that reconciles an owner.
func (o *Owner) GateOn(gate flux.Gate) bool {
	runs := o.Cluster.Flux
	if o.Release != nil {
		return runs.Release().GateOn(flux.HelmController, gate, runs.Helm)
	}
	return o.IsKustomization() && runs.Release().GateOn(flux.KustomizeController, gate, runs.Kustomize)
}

// Lacks reports a feature that the release which reconciles the owner surely does not have.
func (o *Owner) Lacks(feature flux.Feature) bool {
	return o.Site == "" && o.Cluster.Flux.NoneHas(feature)
}

// Skip returns what keeps an object that a Kustomization applies out of its wait: true.
func (o *Owner) Skip(object *manifest.Object) flux.Skip {
	if !o.IsKustomization() || object.Get("metadata", "labels") == nil && object.Get("metadata", "annotations") == nil && o.Object.Get("spec", "commonMetadata") == nil {
		return flux.Skip{}
	}
	withCommon := func(key string) map[string]string { // the controller sets those before it applies
		all := object.Strings("metadata", key)
		maps.Copy(all, o.Object.Strings("spec", "commonMetadata", key))
		return all
	}
	return o.Cluster.Flux.Release().WaitSkips(withCommon("labels"), withCommon("annotations"))
}

// Skips reports an object that wait: true never judges.
func (o *Owner) Skips(object *manifest.Object) bool { return o.Skip(object).When == flux.Always }

const notificationController flux.Controller = "notification-controller"

// controllers are in the order in which their images say most about a wait.
var controllers = []flux.Controller{flux.KustomizeController, flux.HelmController, notificationController}

// readFlux takes the built Deployments before any other sign, since a patch can outdate a label or a chart's default.
// declared is the instance that names the entry point, and bases are the remote bases that hold Flux.
func readFlux(c *Cluster, declared *instance, bases []installation) Flux {
	installers := slices.Concat(instancesInstalled(c, declared), chartsInstalled(c), artifactsInstalled(c), bases)
	if len(installers) == 0 { // an installer leaves the stamps of an earlier bootstrap behind
		installers = []installation{{Version: stampedVersion(c)}}
	}
	var found Flux
	arguments := map[flux.Controller][]string{}
	for _, one := range slices.Concat(deploymentsInstalled(c), installers) {
		if found.Known() {
			found.Selection = found.Narrow(one.Selection)
		} else if one.Known() {
			found.Version = one.Version
		}
		for controller, more := range one.arguments {
			arguments[controller] = append(arguments[controller], more...)
		}
	}
	// An argument that cannot be read, as with a variable in it, leaves the default.
	found.Kustomize, _ = flux.ParseArguments(arguments[flux.KustomizeController])
	found.Helm, _ = flux.ParseArguments(arguments[flux.HelmController])
	found.Notification, _ = flux.ParseArguments(arguments[notificationController])
	return found
}

// versionIn reads a version or a range. Text that is neither, such as latest or a variable, says nothing.
func versionIn(file, text string) Version {
	selection, _ := flux.Resolve(text)
	return Version{selection, file}
}

var versionHeader = regexp.MustCompile(`\A(?:(?:---|#.*)?\r?\n)*?# Flux Version: (\S+)`)

// stampedVersion reads the label, or else the header, that flux bootstrap and flux install write.
func stampedVersion(c *Cluster) Version {
	for _, object := range slices.Concat(c.atHome(manifest.Deployment), c.atHome(schema.GroupKind{Kind: "Namespace"})) {
		isController := object.Kind() == manifest.Deployment && slices.Contains(controllers, flux.Controller(object.Name()))
		if !isController && path.Base(object.File()) != "gotk-components.yaml" {
			continue
		}
		labels := object.Strings("metadata", "labels")
		if labelled := versionIn(object.File(), labels["app.kubernetes.io/version"]); labelled.Known() && labels["app.kubernetes.io/part-of"] == "flux" {
			return labelled
		}
		if file := c.files.file(object.File()); file != nil {
			if found := versionHeader.FindSubmatch(file.Text()); found != nil {
				return versionIn(object.File(), string(found[1]))
			}
		}
	}
	return Version{}
}

// atHome lists the objects of a kind in the cluster itself, and not in one that it manages.
func (c *Cluster) atHome(kind schema.GroupKind) []*manifest.Object {
	return atSite(c.objects[kind], "")
}
