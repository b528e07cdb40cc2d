package walk

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// schemas reads the CRDs of the kinds that entries name, and parses no other.
func (w *walker) schemas() map[schema.GroupKind][]map[string]any {
	wanted := map[schema.GroupKind]bool{}
	for _, owner := range w.result.Owners {
		for _, entry := range owner.Entries {
			wanted[entry.GroupKind()] = true
		}
		for _, object := range owner.Objects {
			wanted[object.GroupKind()] = wanted[object.GroupKind()] || wanted[schema.GroupKind{Group: object.Group}]
		}
	}
	schemas := map[schema.GroupKind][]map[string]any{}
	for _, f := range w.repo.marked(markCRD) {
		// Even a CRD that was cut down keeps its name, which ends in its group.
		var kinds []schema.GroupKind
		text := f.text()
		for kind, isWanted := range wanted {
			if isWanted && kind.Kind != "" && kind.Group != "" && namesCRD(text, kind) {
				kinds = append(kinds, kind)
			}
		}
		if len(kinds) > 0 && !w.ignored(f.path) {
			f.readSchemas(kinds, schemas)
		}
	}
	return schemas
}

// namesCRD looks for PLURAL.GROUP, where the plural starts as the kind does.
func namesCRD(text []byte, kind schema.GroupKind) bool {
	stem := []byte(strings.ToLower(kind.Kind[:(len(kind.Kind)+1)/2]))
	for rest := text; ; {
		before, after, found := bytes.Cut(rest, []byte("."+kind.Group))
		if !found {
			return false
		}
		if bytes.HasPrefix(before[bytes.LastIndexAny(before, ` "'`)+1:], stem) {
			return true
		}
		rest = after
	}
}

func (f *file) readSchemas(kinds []schema.GroupKind, into map[schema.GroupKind][]map[string]any) {
	opened, err := f.repo.fsys.Open(f.path)
	if err != nil {
		return // the sweep has listed it
	}
	defer opened.Close()
	_ = eachDocument(yamldoc.Text(opened), func(d *document) { // what was read before an error still counts
		header := d.header
		if d.kind != "CustomResourceDefinition" || !bytes.Contains(header, []byte("name:")) {
			header = d.text
		}
		if d.overflow || !bytes.Contains(d.text, []byte("openAPIV3Schema")) ||
			!slices.ContainsFunc(kinds, func(kind schema.GroupKind) bool { return namesCRD(header, kind) }) {
			return
		}
		roots, _ := yamldoc.Parse(d.text) // a CRD in a template does not parse, and gives no schema
		for _, root := range roots {
			for _, crd := range appendObjects(nil, root) {
				addSchemas(crd, kinds, into)
			}
		}
	})
}

func addSchemas(crd *yaml.Node, kinds []schema.GroupKind, into map[schema.GroupKind][]map[string]any) {
	kind := schema.GroupKind{Group: yamldoc.String(crd, "spec", "group"), Kind: yamldoc.String(crd, "spec", "names", "kind")}
	if kindOf(crd).Kind != "CustomResourceDefinition" || !slices.Contains(kinds, kind) {
		return
	}
	for _, version := range yamldoc.Items(yamldoc.Get(crd, "spec", "versions")) {
		if found, ok := yamldoc.Value(yamldoc.Get(version, "schema", "openAPIV3Schema")).(map[string]any); ok {
			into[kind] = append(into[kind], found)
		}
	}
}
