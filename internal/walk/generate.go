package walk

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/fluxhealth/flux-health/internal/lists"
)

// generatorFields are the fields of a Kustomization's spec that Flux's generator reads.
var generatorFields = []string{
	"targetNamespace", "namePrefix", "nameSuffix", "patches", "patchesStrategicMerge", "patchesJson6902", "components", "images",
}

// generate asks Flux's generator what a spec adds to a folder's kustomization. The generator reads only the disk,
// with no limits, and the tree may be a git revision; so it is shown an empty path, and the folder is added here.
func generate(spec map[string]any) (_ types.Kustomization, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the generator panicked: %v", cause)
		}
	}()
	var added types.Kustomization
	owner := unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	manifest, _, _, err := fluxkustomize.NewGenerator("", owner).GenerateManifest(os.DevNull)
	if err != nil {
		return added, err
	}
	err = yaml.Unmarshal(manifest, &added)
	if spec["targetNamespace"] == nil {
		added.Namespace = "" // the generator's stand-in for an empty folder
	}
	return added, err
}

//nolint:staticcheck // older Kustomizations have the deprecated fields
func addTo(spec *types.Kustomization, added types.Kustomization) {
	spec.Namespace = cmp.Or(added.Namespace, spec.Namespace)
	spec.NamePrefix = cmp.Or(added.NamePrefix, spec.NamePrefix)
	spec.NameSuffix = cmp.Or(added.NameSuffix, spec.NameSuffix)
	spec.Patches = slices.Concat(spec.Patches, added.Patches)
	spec.PatchesStrategicMerge = slices.Concat(spec.PatchesStrategicMerge, added.PatchesStrategicMerge)
	spec.PatchesJson6902 = slices.Concat(spec.PatchesJson6902, added.PatchesJson6902)
	spec.Components = slices.Concat(spec.Components, added.Components)
	spec.Images = slices.Concat(spec.Images, added.Images)
}

// components lists a Kustomization's components, less the missing ones where it says to ignore those.
func (u *unit) components() []string {
	return lists.Keep(u.object.writtenComponents(), func(component string) bool {
		_, err := u.view.find(path.Join(u.dir, component))
		return err == nil || !u.object.isTrue("spec", "ignoreMissingComponents")
	})
}
