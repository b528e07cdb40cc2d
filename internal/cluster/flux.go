package cluster

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fluxhealth/flux-health/internal/flux"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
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

// Skip returns what keeps an object that a Kustomization applies out of its wait: true.
func (o *Owner) Skip(object *manifest.Object) flux.Skip {
	if !o.IsKustomization() || object.Get("metadata", "labels") == nil && object.Get("metadata", "annotations") == nil {
		return flux.Skip{}
	}
	return o.Cluster.Flux.Release().WaitSkips(object.Strings("metadata", "labels"), object.Strings("metadata", "annotations"))
}

// Skips reports an object that wait: true never judges.
func (o *Owner) Skips(object *manifest.Object) bool { return o.Skip(object).When == flux.Always }

const notificationController = "notification-controller"

// readFlux takes the built Deployments before any other sign, since a patch can outdate a label or a chart's default.
func readFlux(c *Cluster, declared *instance) Flux {
	var found Flux
	arguments := map[string][]string{}
	learn := func(selection flux.Selection, object *manifest.Object) {
		if selection.Known() && !found.Known() {
			found.Version = Version{selection, object.File()}
		} else if selection.Known() {
			found.Selection = found.Narrow(selection)
		}
	}
	controllers := []string{string(flux.KustomizeController), string(flux.HelmController), notificationController}
	for _, deployment := range c.atHome(manifest.Deployment) {
		for _, container := range deployment.List("spec", "template", "spec", "containers") {
			if name := deployment.Name(); slices.Contains(controllers, name) {
				labelled, _ := flux.Resolve(deployment.Text("metadata", "labels", "app.kubernetes.io/version")) // a label that is no version says nothing
				if selection := flux.ForImage(yamldoc.String(container, "image")); selection.Known() {
					learn(selection.Narrow(labelled), deployment)
				}
				arguments[name] = append(arguments[name], scalarsIn(yamldoc.Get(container, "args"))...)
			}
		}
	}
	if one := cmp.Or(builtInstance(c), declared); one != nil {
		selection, _ := flux.Resolve(one.text("distribution", "version")) // as above
		learn(selection, one.holder)
		for _, name := range controllers {
			arguments[name] = append(arguments[name], one.argumentsOf(name)...)
		}
	}
	for _, release := range c.atHome(manifest.HelmRelease) {
		if release.Text("spec", "chart", "spec", "chart") != "flux2" {
			continue
		}
		learn(flux.ForChart(release.Text("spec", "chart", "spec", "version")), release)
		for _, name := range controllers {
			key := strings.Replace(name, "-c", "C", 1)
			arguments[name] = append(arguments[name], scalarsIn(release.Get("spec", "values", key, "container", "additionalArgs"))...)
		}
	}
	// An argument that cannot be read, as with a variable in it, leaves the default.
	found.Kustomize, _ = flux.ParseArguments(arguments[string(flux.KustomizeController)])
	found.Helm, _ = flux.ParseArguments(arguments[string(flux.HelmController)])
	found.Notification, _ = flux.ParseArguments(arguments[notificationController])
	return found
}

// atHome lists the objects of a kind in the cluster itself, and not in one that it manages.
func (c *Cluster) atHome(kind schema.GroupKind) []*manifest.Object {
	var all []*manifest.Object
	for _, object := range c.objects[kind] {
		if object.Site == "" {
			all = append(all, object.Object)
		}
	}
	return all
}

// builtInstance returns the cluster's FluxInstance, or the values of the chart that makes it, as they are applied.
func builtInstance(c *Cluster) *instance {
	holders := c.atHome(manifest.FluxInstance)
	for _, kind := range []schema.GroupKind{manifest.HelmRelease, manifest.ConfigMap} {
		holders = append(holders, lists.Keep(c.atHome(kind), func(object *manifest.Object) bool {
			return object.Get("spec", "values", "instance") != nil || strings.Contains(object.Text("data", "values.yaml"), "distribution:")
		})...)
	}
	for _, holder := range holders {
		if found := instancesOf(holder); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

func scalarsIn(node *yaml.Node) []string {
	var texts []string
	yamldoc.Any(node, func(node *yaml.Node) bool {
		if node.Kind == yaml.ScalarNode {
			texts = append(texts, node.Value)
		}
		return false
	})
	return texts
}

// argumentsOf lists what an instance adds to a controller's arguments. The Deployments that it patches are not in the
// repository, so the values that its patches add are read, and the patches are not run.
func (i *instance) argumentsOf(controller string) []string {
	var arguments []string
	if manifest.ValueOf(yamldoc.Get(i.settings, "cluster", "multitenant")) == true {
		arguments = []string{"--no-cross-namespace-refs=true", "--default-service-account=default"}
	}
	for _, patch := range i.patches() {
		documents, _ := yamldoc.Parse([]byte(yamldoc.String(patch, "patch"))) // the operator refuses a patch that does not parse
		for _, document := range documents {
			if target := yamldoc.Get(patch, "target"); target != nil && selectsController(target, controller) ||
				target == nil && yamldoc.String(document, "metadata", "name") == controller {
				arguments = append(arguments, argumentsAddedBy(document)...)
			}
		}
	}
	return arguments
}

func argumentsAddedBy(patch *yaml.Node) []string {
	var arguments []string
	for _, container := range yamldoc.Items(yamldoc.Get(patch, "spec", "template", "spec", "containers")) {
		arguments = append(arguments, scalarsIn(yamldoc.Get(container, "args"))...)
	}
	for _, operation := range yamldoc.Items(patch) {
		pointer := yamldoc.String(operation, "path")
		if yamldoc.String(operation, "op") != "test" && (path.Base(pointer) == "args" || path.Base(path.Dir(pointer)) == "args") {
			arguments = append(arguments, scalarsIn(yamldoc.Get(operation, "value"))...)
		}
	}
	return arguments
}

func selectsController(target *yaml.Node, controller string) bool {
	selector, err := types.NewSelectorRegex(&types.Selector{ResId: resid.ResId{
		Gvk: resid.Gvk{Group: yamldoc.String(target, "group"), Kind: yamldoc.String(target, "kind")}, Name: yamldoc.String(target, "name"),
	}})
	if err != nil {
		return false
	}
	byLabel, err := labels.Parse(yamldoc.String(target, "labelSelector"))
	return err == nil && selector.MatchName(controller) && selector.MatchGvk(resid.Gvk{Group: manifest.Deployment.Group, Kind: manifest.Deployment.Kind}) &&
		byLabel.Matches(labels.Set{"app.kubernetes.io/part-of": "flux", "app.kubernetes.io/component": controller, "control-plane": "controller"})
}
