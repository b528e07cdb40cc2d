package walk

import (
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

var (
	kindKustomization = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	kindHelmRelease   = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	kindAlert         = schema.GroupKind{Group: "notification.toolkit.fluxcd.io", Kind: "Alert"}
	kindGenerator     = schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
	kindFluxInstance  = schema.GroupKind{Group: "fluxcd.controlplane.io", Kind: "FluxInstance"}
	kindDeployment    = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	kindSecret        = schema.GroupKind{Kind: "Secret"}
)

func sourceKind(kind string) schema.GroupKind {
	return schema.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: kind}
}

// object is a Kubernetes object in a cluster. Its variables are substituted only when a field that has one is read.
type object struct {
	kind schema.GroupKind
	node *yaml.Node
	// It is either built, or read from a file as it is written, and node is then a part of written.
	built   builtObject
	file    *file
	written *yamldoc.Source
	// namespace stands in for the one that a build would have given it.
	namespace string
	// parent is what applies it, if that is known.
	parent *unit

	unpatched bool
	// substituted maps node, or a part of it, to what its variables make of it.
	substituted map[*yaml.Node]*yaml.Node
}

// origin returns the file that the object comes from, or nil when that is not known.
func (o *object) origin() *file {
	if o.file == nil && o.written == nil {
		o.file = o.built.origin()
	}
	return o.file
}

func kindOf(node *yaml.Node) schema.GroupKind {
	return schema.FromAPIVersionAndKind(yamldoc.String(node, "apiVersion"), yamldoc.String(node, "kind")).GroupKind()
}

func isOwner(kind schema.GroupKind) bool { return kind == kindKustomization || kind == kindHelmRelease }

// writtenObjects reads a file without kustomize.
func writtenObjects(f *file) []*object {
	var objects []*object
	for _, node := range f.objects() {
		objects = append(objects, &object{kind: kindOf(node), node: node, file: f, written: f.parsed().source})
	}
	return objects
}

func hasVariable(node *yaml.Node) bool { return strings.Contains(node.Value, "$") }

// get returns the node at a path as the cluster would have it, or nil.
func (o *object) get(keys ...string) *yaml.Node {
	if o.unpatched && o.built.run.build.deferred.touches(keys) {
		o.patch()
	}
	if whole := o.substituted[o.node]; whole != nil {
		return yamldoc.Get(whole, keys...)
	}
	found := yamldoc.Get(o.node, keys...)
	if o.parent == nil || o.parent.variables == nil || !yamldoc.Any(found, hasVariable) {
		return found
	}
	if o.substituted == nil {
		o.substituted = map[*yaml.Node]*yaml.Node{}
	}
	if o.substituted[found] == nil {
		o.substituted[found] = o.parent.substitute(o, found)
	}
	return o.substituted[found]
}

func (o *object) patch() {
	o.unpatched = false
	if patched, err := o.built.run.build.deferred.apply(o.node); err != nil {
		o.parent.faults = append(o.parent.faults, fault{cause: shorten(err), ofWhole: true})
	} else {
		o.node = patched
	}
}

func (o *object) text(keys ...string) string { return yamldoc.String(o.get(keys...)) }

func (o *object) list(keys ...string) []*yaml.Node { return yamldoc.Items(o.get(keys...)) }

func (o *object) isTrue(keys ...string) bool { return yamldoc.Value(o.get(keys...)) == true }

func (o *object) name() string { return o.text("metadata", "name") }

func (o *object) ref() Ref {
	ref := Ref{Kind: o.kind.Kind, Namespace: o.namespace, Name: o.name()}
	if ref.Namespace == "" {
		ref.Namespace = o.text("metadata", "namespace")
	}
	return ref
}

// is matches a name and a namespace, where a namespace that is not known matches any.
func (o *object) is(namespace, name string) bool {
	if o.name() != name {
		return false
	}
	own := o.ref().Namespace
	return own == namespace || own == "" || namespace == ""
}

func stringsOf(mapping *yaml.Node) map[string]string {
	values := map[string]string{}
	for _, pair := range yamldoc.Pairs(mapping) {
		values[pair.Key.Value] = yamldoc.String(pair.Value)
	}
	return values
}

// isPlaceholder reports text that a template, a variable, encryption or a broken alias still stands in.
func isPlaceholder(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "{{") || strings.Contains(text, "ENC[") || strings.HasPrefix(text, yamldoc.UnknownAlias) ||
		strings.Contains(text, "<<") && strings.Contains(text, ">>")
}
