package walk

import (
	"errors"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

var kustomizationNames = konfig.RecognizedKustomizationFileNames()

func isKustomizationFile(name string) bool {
	return slices.Contains(kustomizationNames, path.Base(name))
}

// kustomizationFile is a kustomization.yaml as kustomize decodes it.
type kustomizationFile struct {
	spec types.Kustomization
	// err stops every build. strictErr stops all but one that starts here, since Flux rewrites that file leniently.
	err, strictErr error
}

func (f *file) parseKustomization() *kustomizationFile {
	content := f.content()
	if limit := f.pastLimit(); limit != nil {
		return &kustomizationFile{err: limit}
	}
	parsed := &kustomizationFile{}
	if parsed.strictErr = parsed.spec.Unmarshal(content); parsed.strictErr != nil {
		parsed.spec = types.Kustomization{}
		parsed.err = yaml.Unmarshal(content, &parsed.spec)
	} else {
		parsed.strictErr = parsed.spec.CheckEmpty()
	}
	parsed.spec.FixKustomization()
	parsed.err = errors.Join(f.err, parsed.err)
	return parsed
}

// worksObjectByObject reports that no step of a kustomization looks at two objects together,
// so that its resources can be built in separate runs.
func worksObjectByObject(spec *types.Kustomization) bool {
	//nolint:staticcheck // repositories still use the deprecated fields
	together := len(spec.Replacements) + len(spec.PatchesStrategicMerge) + len(spec.Replicas) + len(spec.ConfigMapGenerator) +
		len(spec.SecretGenerator) + len(spec.Generators) + len(spec.Transformers) + len(spec.Validators)
	return together == 0 && !slices.ContainsFunc(spec.Patches, func(patch types.Patch) bool { return patch.Target == nil })
}

// reachesUpward reports settings that a kustomization passes to those that include it, and that relate objects to each other.
func reachesUpward(spec *types.Kustomization) bool {
	return len(spec.Vars)+len(spec.Configurations)+len(spec.Crds) > 0 //nolint:staticcheck // as above
}
