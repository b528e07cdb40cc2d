package direct

import (
	_ "embed"
	"errors"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"
	k8syaml "sigs.k8s.io/yaml"
)

//go:embed fieldspecs.txt
var builtinTable string

// nameReference is a field in which objects of one kind name those of another.
type nameReference struct {
	target, referrer resid.Gvk
	path             string
}

// fieldSpecs are the fields that kustomize's transformers change by default.
type fieldSpecs struct {
	// fields is by transformer, and references by the kind that refers.
	fields     map[string]types.FsSlice
	references map[string][]nameReference
}

var builtin = sync.OnceValue(func() fieldSpecs {
	specs := fieldSpecs{map[string]types.FsSlice{}, map[string][]nameReference{}}
	gvk := func(text string) resid.Gvk {
		parts := strings.Split(text, ",")
		return resid.Gvk{Group: parts[0], Version: parts[1], Kind: parts[2]}
	}
	for line := range strings.Lines(builtinTable) {
		switch columns := strings.Fields(line); columns[0] {
		case "#":
		case "nameReference":
			reference := nameReference{target: gvk(columns[3]), referrer: gvk(columns[1]), path: columns[2]}
			specs.references[reference.referrer.Kind] = append(specs.references[reference.referrer.Kind], reference)
		default:
			field := types.FieldSpec{Gvk: gvk(columns[1]), Path: columns[2], CreateIfNotPresent: columns[3] == "true"}
			specs.fields[columns[0]] = append(specs.fields[columns[0]], field)
		}
	}
	return specs
})

// configuration reads an item of configurations. One that adds fields to any other transformer is left to kustomize.
func (r *Renderer) configuration(f *Folder, path string) ([]nameReference, error) {
	text, err := f.load(path)
	if err != nil {
		return nil, err
	}
	return remember(&r.configurations, string(text), func() (references []nameReference, err error) {
		var config struct {
			NameReference []struct {
				resid.Gvk
				FieldSpecs types.FsSlice
			}
			VarReference types.FsSlice // of use only to vars, which are left to kustomize
		}
		if err := k8syaml.UnmarshalStrict(text, &config); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(config.VarReference, func(field types.FieldSpec) bool { return field.CreateIfNotPresent }) {
			return nil, errors.New("a field that may conflict with a built-in one")
		}
		for _, target := range config.NameReference {
			for _, field := range target.FieldSpecs {
				if field.Kind == "" || field.CreateIfNotPresent || slices.ContainsFunc(utils.PathSplitter(field.Path, "/"), isSpecialStep) {
					return nil, errors.New("an odd name reference")
				}
				references = append(references, nameReference{target.Gvk, field.Gvk, field.Path})
			}
		}
		return references, nil
	})
}

// isSpecialStep reports a step of a path that kustomize takes for more than a key.
func isSpecialStep(step string) bool {
	return strings.Trim(step, "+-0123456789") == "" || strings.ContainsAny(step, "[]* ")
}

// addReferences passes over one that an earlier one covers, as kustomize does.
func (a *accumulation) addReferences(references []nameReference) {
	for _, reference := range references {
		covers := func(known nameReference) bool {
			return known.path == reference.path && known.target.Equals(reference.target) && known.referrer.IsSelected(&reference.referrer)
		}
		if !slices.ContainsFunc(a.references, covers) && !slices.ContainsFunc(builtin().references[reference.referrer.Kind], covers) {
			a.references = append(a.references, reference)
		}
	}
}
