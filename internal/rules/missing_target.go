package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/cluster"
	"github.com/fluxhealth/flux-health/internal/flux"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/shapes"
)

var missingTarget = Rule{
	Name: "missing-target", Severity: Error, onOwner: findMissingTargets,
	Summary: "An item of healthChecks can never be found or judged",
}

func findMissingTargets(o owner) []Finding {
	var findings []Finding
	for _, item := range o.ListInEffect() {
		if item.Kind == "" || item.Name == "" || manifest.IsPlaceholder(item.APIVersion+item.Kind) {
			continue
		}
		for _, find := range []func(cluster.Reference) *Finding{o.wrongKind, o.wrongScope, o.wildcardName, o.absentTarget} {
			if f := find(item); f != nil {
				findings = append(findings, o.unlessSure(*f))
				break
			}
		}
	}
	return findings
}

func (o owner) wrongKind(item cluster.Reference) *Finding {
	kind := item.GroupKind()
	if flux.ScopeOf(kind) != flux.UnknownScope || len(o.Cluster.Objects(kind)) > 0 || slices.Contains(o.Cluster.Catalogue.InGroup(kind.Group), kind) ||
		len(o.Cluster.Definitions(kind)) > 0 {
		return nil
	}
	known := slices.Concat(o.Cluster.Kinds(), flux.Kinds(), o.Cluster.Catalogue.Kinds())
	slices.SortFunc(known, func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) })
	// A kind of which the cluster has an object by this name comes first, as the likeliest to be meant.
	isHere := func(other schema.GroupKind) bool {
		_, found := o.Cluster.Find(o.Target, other, "", item.Name)
		return found
	}
	known = lists.PutFirst(slices.Compact(known), isHere)
	isClosed := flux.ProjectOf(kind.Group) != ""
	for _, other := range known {
		if other.Group == kind.Group && (strings.EqualFold(other.Kind, kind.Kind) || (isClosed || isHere(other)) && nearest.To(kind.Kind, []string{other.Kind}).Typo) {
			return o.misspeltKind(item, other)
		}
	}
	for _, other := range known {
		if strings.EqualFold(other.Kind, kind.Kind) && (isClosed || isNearGroup(kind.Group, other.Group) || isHere(other) && !o.Cluster.Catalogue.Has(kind)) {
			return o.wrongGroup(item, other, isClosed || isNearGroup(kind.Group, other.Group) && isHere(other))
		}
	}
	if !isClosed {
		return nil
	}
	f := o.wrongGroup(item, schema.GroupKind{}, kind.Group == "" || kind.Group == manifest.Deployment.Group)
	f.Fix = "write the object's own apiVersion, as GROUP/VERSION"
	return f
}

func (o owner) misspeltKind(item cluster.Reference, meant schema.GroupKind) *Finding {
	f, text := o.onItem(listKey, item, "kind")
	f.Summary, f.Fix = fmt.Sprintf("%s has no kind %s; did you mean %s?", groupName(meant.Group), item.Kind, meant.Kind), "write kind: "+meant.Kind
	f.Impact = o.timesOut(item.Ref)
	o.correctItem(&f, item, text, "kind", meant.Kind)
	if strings.EqualFold(item.Kind, meant.Kind) {
		f.Edits = f.AllEdits
	}
	if item.Kind == strings.ToLower(meant.Kind) {
		f.Summary = fmt.Sprintf("the kind %s is in lower case, so Flux does not judge it as a %s", item.Kind, meant.Kind)
		f.Detail = fmt.Sprintf("Flux finds the object, but neither its rules for a %s nor an entry match that spelling.", meant.Kind)
		f.Impact = fmt.Sprintf("%s can report Ready while the %s is broken.", o.Ref, meant.Kind)
	}
	return &f
}

func (o owner) wrongGroup(item cluster.Reference, meant schema.GroupKind, isSure bool) *Finding {
	f, text := o.onItem(listKey, item, "apiVersion")
	f.Summary = fmt.Sprintf("%s has no kind %s", groupName(item.GroupKind().Group), item.Kind)
	f.Impact, f.Fix, f.tentative = o.timesOut(item.Ref), "write apiVersion as GROUP/VERSION, with the group "+meant.Group, !isSure
	switch {
	case text.Text("apiVersion") == "":
		f.Detail = "The item has no apiVersion, so Flux assumes apps/v1."
	case !strings.Contains(item.APIVersion, "/") && item.APIVersion != "v1":
		f.Detail = fmt.Sprintf("With no slash in it, Flux takes %s for a version of the core group.", item.APIVersion)
	}
	if meant.Kind != "" && meant.Group == "" {
		f.Fix = "write apiVersion: v1"
	}
	if object, isHere := o.Cluster.Find(o.Target, meant, "", item.Name); isHere {
		f.Fix = "write apiVersion: " + object.APIVersion()
		o.correctItem(&f, item, text, "apiVersion", object.APIVersion())
	}
	return &f
}

// scopeOf says whether a kind has a namespace. An object that names one in its own file is only a sign of that.
func (o owner) scopeOf(kind schema.GroupKind) (scope shapes.Scope, isSure bool) {
	if known := flux.ScopeOf(kind); known != flux.UnknownScope {
		return shapes.Scope(known), true
	}
	if known := o.Cluster.SchemaOf(kind).Scope; known != "" {
		return known, true
	}
	objects := o.Cluster.Objects(kind)
	if slices.ContainsFunc(objects, func(object cluster.Object) bool { return object.Namespace() == "" }) {
		// Flux refuses a namespaced object with no namespace, so one that is applied as it was built has none.
		return shapes.ClusterScoped, !slices.ContainsFunc(objects, func(object cluster.Object) bool {
			return object.Namespace() != "" || object.AppliedBy == nil || !object.AppliedBy.Complete || object.AppliedBy.Doubt != ""
		})
	}
	if slices.ContainsFunc(objects, func(object cluster.Object) bool {
		written := object.Origin().Document
		return written != nil && manifest.New(written, nil).Namespace() != ""
	}) {
		return shapes.Namespaced, false
	}
	return "", false
}

func (o owner) wrongScope(item cluster.Reference) *Finding {
	scope, isSure := o.scopeOf(item.GroupKind())
	switch {
	case scope == shapes.ClusterScoped && item.Namespace != "" && isSure:
		f, text := o.onItem(listKey, item, "namespace")
		f.Summary, f.Fix = fmt.Sprintf("%s has no namespace, so this item stays Unknown", item.Kind), "remove namespace"
		f.Detail = "Flux finds the object, but files its status under a name with no namespace, and goes on waiting for this one."
		f.Impact = o.timesOut(item.Ref)
		o.correctItem(&f, item, text, "namespace", "")
		return &f
	case scope == shapes.Namespaced && item.Namespace == "":
		f, text := o.onItem(listKey, item, "")
		f.Summary, f.Fix, f.tentative = fmt.Sprintf("the item names no namespace, and %s needs one", item.Kind), "add the object's namespace", !isSure
		f.Detail = "Flux fills in none, not even from targetNamespace."
		f.Impact = fmt.Sprintf("Every health check ends at once with an error, which %s.", o.fallout(cluster.Failure{Object: item.Ref}))
		if meant := o.namesakes(item); len(meant) == 1 && isSure {
			f.Fix = "add namespace: " + meant[0].Namespace
			o.correctItem(&f, item, text, "namespace", meant[0].Namespace)
		}
		return &f
	}
	return nil
}

// namesakes lists the objects of an item's kind and name, in any namespace: the owner's own, or else the cluster's.
func (o owner) namesakes(item cluster.Reference) []manifest.Ref {
	all := lists.Keep(o.Cluster.Objects(item.GroupKind()), func(object cluster.Object) bool {
		return object.Site == o.Target && object.Name() == item.Name && object.Namespace() != "" && !manifest.IsPlaceholder(object.Namespace())
	})
	if own := lists.Keep(all, func(object cluster.Object) bool { return object.AppliedBy == o.walked() }); len(own) > 0 {
		all = own
	}
	return lists.Distinct(lists.Map(all, cluster.Object.Ref))
}

func (o owner) wildcardName(item cluster.Reference) *Finding {
	if !strings.Contains(item.Name+item.Namespace, "*") || item.Unresolved() {
		return nil
	}
	f, _ := o.onItem(listKey, item, "name")
	f.Summary, f.Detail = "healthChecks takes no wildcard", fmt.Sprintf("Flux looks for an object that is called %s.", keyOf(item.Ref))
	f.Impact, f.Fix = o.timesOut(item.Ref), "name each object, or use wait: true for all that the Kustomization applies"
	return &f
}

func (o owner) absentTarget(item cluster.Reference) *Finding {
	kind := item.GroupKind()
	if _, isHere := o.Cluster.Find(o.Target, kind, item.Namespace, item.Name); isHere || item.Unresolved() || o.Cluster.Standing != cluster.Deployed ||
		slices.ContainsFunc(o.Cluster.Objects(kind), func(object cluster.Object) bool { return mayBe(object.Ref(), item.Ref) }) {
		return nil
	}
	if scope, _ := o.scopeOf(kind); scope == shapes.ClusterScoped && len(o.namesakes(item)) > 0 {
		return nil
	}
	meant, key := o.nearTarget(item)
	unsure := o.whyUnsureOfAbsence(item, o.Target)
	if flux.ProjectOf(kind.Group) != flux.Flux {
		if meant = o.onlyCandidate(item); meant.Name == "" || unsure != "" {
			return nil
		}
		if key = "name"; meant.Name == item.Name {
			key = "namespace"
		}
	} else if isMadeByFlux(item) {
		return nil
	}
	f, text := o.onItem(listKey, item, key)
	if unsure != "" && meant.Name == "" {
		skipped := notAnalysed(text.At, fmt.Sprintf("%s is not in this cluster's files, and may come from elsewhere, as %s", item.Ref, unsure))
		skipped.places, skipped.About = f.places, "unseen target"
		return &skipped
	}
	f.Summary, f.Impact, f.Fix = fmt.Sprintf("this cluster has no %s", item.Ref), o.timesOut(item.Ref), "remove the item, or apply the object"
	if meant.Name != "" {
		value := map[string]string{"name": meant.Name, "namespace": meant.Namespace}[key]
		f.Summary, f.Fix = fmt.Sprintf("%s; did you mean %s?", f.Summary, keyOf(meant)), fmt.Sprintf("write %s: %s", key, value)
		if meant.Name == item.Name || meant.Namespace == item.Namespace {
			o.correctItem(&f, item, text, key, value)
		}
	}
	if f.Detail = "With prune: false, an object left from an earlier commit would still pass."; unsure != "" {
		f.hedge(fmt.Sprintf("It may come from elsewhere, as %s. If it does not, %s", unsure, o.timesOut(item.Ref)))
		f.AllEdits = nil
	}
	return &f
}

// isMadeByFlux reports an object that a controller or the bootstrap makes, with no manifest.
func isMadeByFlux(item cluster.Reference) bool {
	return item.Kind == "HelmChart" || item.Kind == "ExternalArtifact" || item.Name == "flux-system" || item.Name == item.Namespace && item.Kind == "GitRepository"
}

// nearTarget returns the one object that an item only just misses, and the key that would have to change.
func (o owner) nearTarget(item cluster.Reference) (manifest.Ref, string) {
	if meant := o.namesakes(item); len(meant) == 1 {
		return meant[0], "namespace"
	}
	var names []string
	for _, object := range o.Cluster.Objects(item.GroupKind()) {
		if object.Site == o.Target && object.Namespace() == item.Namespace {
			names = append(names, object.Name())
		}
	}
	if near := nearest.To(item.Name, names); near.Typo {
		return manifest.Ref{Kind: item.Kind, Namespace: item.Namespace, Name: near.Word}, "name"
	}
	return manifest.Ref{}, "name"
}

// onlyCandidate is for a kind that a chart or an operator may make. It returns the owner's own unlisted object
// of that kind, but only where nothing is there to make another.
func (o owner) onlyCandidate(item cluster.Reference) manifest.Ref {
	for _, kind := range o.Cluster.Kinds() {
		mayMake := kind == manifest.HelmRelease || kind != item.GroupKind() && flux.ProjectOf(kind.Group) == ""
		if mayMake && slices.ContainsFunc(o.Cluster.Objects(kind), func(object cluster.Object) bool {
			return object.AppliedBy == o.walked() || object.Namespace() == "" || item.Namespace == "" ||
				object.Namespace() == item.Namespace || object.Text("spec", "targetNamespace") == item.Namespace
		}) {
			return manifest.Ref{}
		}
	}
	unlisted := lists.Keep(o.Applied, func(object *manifest.Object) bool {
		return object.Kind() == item.GroupKind() && (object.Name() == item.Name || object.Namespace() == item.Namespace) &&
			!slices.ContainsFunc(o.Listed, func(listed cluster.Reference) bool { return listed.Ref == object.Ref() })
	})
	if len(unlisted) != 1 || strings.HasPrefix(item.Namespace, "kube-") || item.Namespace == "flux-system" && flux.ProjectOf(item.GroupKind().Group) != "" {
		return manifest.Ref{}
	}
	return unlisted[0].Ref()
}
