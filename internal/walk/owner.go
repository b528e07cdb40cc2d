package walk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// The defaults of kustomize-controller and helm-controller.
const (
	shortestTimeout = 30 * time.Second
	helmTimeout     = 5 * time.Minute
)

// maxBlockNodes is room for some two hundred entries. Tracing them takes quadratic time.
const maxBlockNodes = 2000

// readOwner returns a Kustomization's or a HelmRelease's expressions, or nil when it has none of its own.
func (w *walker) readOwner(o *object) *Owner {
	if size := 0; yamldoc.Any(o.get("spec", blockKey), func(*yaml.Node) bool { size++; return size > maxBlockNodes }) {
		cause := fmt.Sprintf("its %s is over the limit of %d keys and values", blockKey, maxBlockNodes)
		w.result.Broken = append(w.result.Broken, Broken{At: o.fallbackPosition(), Owner: o.ref(), Cause: cause})
		return nil
	}
	t := newTracer(o, w.account)
	owner := &Owner{
		Ref: o.ref(), At: t.fallback, Labels: stringsOf(o.get("metadata", "labels")), Unsure: o.parent.unsure(),
		Timeout: o.timeout(), Misplaced: misplaced(o, t), APIVersion: o.text("apiVersion"),
	}
	setting := cmp.Or(o.text("spec", "timeout"), o.text("spec", "interval"))
	owner.TimeoutKnown = setting != "" && !isPlaceholder(setting) || setting == "" && o.kind == kindHelmRelease
	if block := o.get("spec", blockKey); block != nil {
		w.readBlock(owner, block, t)
	}
	for _, dependency := range o.list("spec", "dependsOn") {
		if text := yamldoc.Get(dependency, "readyExpr"); yamldoc.String(text) != "" {
			field := t.field([]string{"spec", "dependsOn", "#", "readyExpr"}, text)
			if !w.skipUnresolved(field) {
				owner.ReadyExprs = append(owner.ReadyExprs, field)
			}
		}
	}
	if len(owner.Entries)+len(owner.Misplaced)+len(owner.ReadyExprs) == 0 && !owner.NotAList {
		return nil
	}
	return owner
}

func (w *walker) readBlock(owner *Owner, block *yaml.Node, t *tracer) {
	items := yamldoc.Items(block)
	for _, item := range slices.Backward(items) {
		entry := t.entry(item)
		entry.Unresolved = slices.ContainsFunc(entry.Fields, w.skipUnresolved)
		if item.Kind == yaml.ScalarNode {
			entry.Unresolved = w.skipUnresolved(newField("an entry", item.Value, writtenField{}, entry.At))
		}
		owner.Entries = append(owner.Entries, entry)
	}
	slices.Reverse(owner.Entries)
	// Tracing the key of a block with entries would account for one that a later patch has replaced.
	accounted := t.accounted
	if len(items) > 0 {
		t.accounted = func(Position) {}
	}
	field := t.field([]string{"spec", blockKey}, block)
	owner.Block, t.accounted = field.KeyAt(), accounted
	switch {
	case len(items) > 0 || w.skipUnresolved(field):
	case block.Kind == yaml.SequenceNode || field.Value == nil:
		w.skip(owner.Block, "healthCheckExprs is empty; add an entry or remove the key")
	default:
		owner.NotAList = true
	}
}

func (w *walker) skipUnresolved(field *Field) bool {
	text := field.Text()
	switch {
	case !isPlaceholder(text):
		return false
	case strings.Contains(text, "ENC["):
		w.skip(field.Start(), field.Key+" is encrypted; lint the decrypted manifest from standard input")
	case reference.MatchString(text) && field.written.source != nil:
		name := reference.FindStringSubmatch(text)[1]
		w.skip(field.Start(), fmt.Sprintf("%s has the variable %s, which is encrypted or not set in the repository; give it with --var %[2]s=VALUE", field.Key, name))
	default:
		w.skip(field.Start(), field.Key+" has a template's placeholder; lint the rendered manifest from standard input")
	}
	return true
}

// freeForm are the fields of an owner under which any key is allowed.
var freeForm = []string{"values", "postBuild", "labels", "annotations", "matchLabels"}

func misplaced(o *object, t *tracer) []Misplaced {
	var (
		found []Misplaced
		visit func(node *yaml.Node, path []string)
	)
	visit = func(node *yaml.Node, path []string) {
		for _, pair := range yamldoc.Pairs(node) {
			below := append(slices.Clip(path), pair.Key.Value)
			switch key := pair.Key.Value; {
			case slices.Equal(below, entryPath[:2]) || slices.Contains(freeForm, key):
			case holdsExpression(pair.Key) && nearest.To(key, []string{blockKey}).Typo:
				found = append(found, Misplaced{Path: strings.ReplaceAll(strings.Join(below, "."), ".#", "[]"), Key: t.field(below, pair.Value)})
			default:
				visit(pair.Value, below)
			}
		}
		for _, item := range yamldoc.Items(node) {
			visit(item, append(slices.Clip(path), "#"))
		}
	}
	visit(o.node, nil)
	return found
}

func (o *object) timeout() time.Duration {
	timeout, err := time.ParseDuration(o.text("spec", "timeout"))
	switch {
	case o.kind == kindHelmRelease && err != nil:
		return helmTimeout
	case o.kind == kindHelmRelease:
		return timeout
	case err != nil:
		interval, _ := time.ParseDuration(o.text("spec", "interval")) // with none, the shortest timeout holds
		timeout = interval - shortestTimeout
	}
	return max(timeout, shortestTimeout)
}

// wire fills in what decides whether an owner's entries run, and the objects that they would judge.
// u is the owner's own unit, if it has one.
func (c *cluster) wire(owner *Owner, o *object, u *unit) {
	wiring := &owner.Wiring
	for _, keys := range [][]string{{"wait"}, {"healthChecks"}, {"waitStrategy"}, {"install", "disableWait"}, {"upgrade", "disableWait"}} {
		if yamldoc.Any(o.get(append([]string{"spec"}, keys...)...), func(node *yaml.Node) bool {
			return isPlaceholder(node.Value) && !isNameOf(node, o.list("spec", "healthChecks"))
		}) {
			owner.Unsure = cmp.Or(owner.Unsure, "its wiring has a variable that is not known")
		}
	}
	if o.kind == kindHelmRelease {
		wiring.LegacyWait = o.text("spec", "waitStrategy", "name") == "legacy"
		wiring.WaitDisabled = o.isTrue("spec", "install", "disableWait") && o.isTrue("spec", "upgrade", "disableWait")
		return
	}
	// Flux reads a built object as YAML 1.1, in which these words are booleans too.
	wiring.Wait = slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(o.text("spec", "wait")))
	if _, document := o.document(); document != nil {
		written, isBool := yamldoc.Value(yamldoc.Get(document, "spec", "wait")).(bool)
		wiring.WaitPatched = written != wiring.Wait && (isBool || yamldoc.Get(document, "spec", "wait") == nil)
	}
	wiring.Impersonates = o.text("spec", "serviceAccountName") != "" || o.get("spec", "kubeConfig") != nil || c.surroundings().lockedDown
	applied := u.wireApplied(wiring)
	for _, item := range o.list("spec", "healthChecks") {
		kind := kindOf(item)
		listed := Object{Group: kind.Group, Ref: Ref{kind.Kind, yamldoc.String(item, "namespace"), yamldoc.String(item, "name")}}
		if found := c.find(kind, listed.Namespace, listed.Name); found != nil && owner.names(kind.Group) {
			listed = found.describe()
		}
		wiring.Listed = append(wiring.Listed, listed)
	}
	if !wiring.Wait {
		owner.Objects = lists.Keep(wiring.Listed, func(listed Object) bool { return owner.names(listed.Group) })
	}
	for _, own := range applied {
		isListed := slices.ContainsFunc(wiring.Listed, func(listed Object) bool { return listed.GroupKind() == own.kind })
		if owner.names(own.kind.Group) && (wiring.Wait || !isListed) {
			owner.Objects = append(owner.Objects, own.describe())
		}
	}
}

// isNameOf reports the name or namespace of a listed object, on which no entry's running depends.
func isNameOf(node *yaml.Node, listed []*yaml.Node) bool {
	return slices.ContainsFunc(listed, func(item *yaml.Node) bool {
		return yamldoc.Get(item, "name") == node || yamldoc.Get(item, "namespace") == node
	})
}

func (u *unit) wireApplied(wiring *Wiring) []*object {
	if u == nil || !u.applied {
		return nil
	}
	wiring.Complete = len(u.gaps)+len(u.faults) == 0 && !u.guessed
	for _, o := range u.objects {
		if isPlaceholder(o.kind.Group + o.kind.Kind) {
			o.kind = kindOf(o.get())
			wiring.Complete = wiring.Complete && !isPlaceholder(o.kind.Group+o.kind.Kind)
		}
		if !slices.Contains(wiring.Applied, o.kind) {
			wiring.Applied = append(wiring.Applied, o.kind)
		}
	}
	return u.objects
}

// names reports that one of the owner's entries is for a group.
func (o *Owner) names(group string) bool {
	return slices.ContainsFunc(o.Entries, func(entry *Entry) bool { return entry.GroupKind().Group == group })
}

func (o *object) describe() Object {
	described := Object{Ref: o.ref(), Group: o.kind.Group}
	if o.kind != kindSecret {
		described.Manifest, _ = yamldoc.Value(o.get()).(map[string]any)
	}
	return described
}
