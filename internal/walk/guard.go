package walk

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// kustomize fetches URLs and runs git by itself, with no setting to stop it. So it never sees a kustomization
// as written: it gets one from which this file has taken every path that is not in the repository.

var (
	urlScheme   = regexp.MustCompile(`(?i)^(git::)?(https?:|[a-z][a-z0-9+.-]*://)`)
	gitShortcut = regexp.MustCompile(`(?i)^(git::|gh:|[a-z][a-z0-9-]*@|github\.com[/:])`)
	credentials = regexp.MustCompile(`//[^/@]*@|([?&](?:\w*token|key|sig\w*)=)[^&]*`)
)

func isURL(text string) bool { return strings.Contains(text, ":") && urlScheme.MatchString(text) }

func looksRemote(text string) bool {
	return !strings.HasPrefix(text, ".") && (isURL(text) || gitShortcut.MatchString(text))
}

// withoutRemoteLook keeps kustomize from taking a local file such as user@host.yaml for a git address.
func withoutRemoteLook(text string) string {
	if looksRemote(text) {
		return "./" + text
	}
	return text
}

func withoutCredentials(address string) string {
	return credentials.ReplaceAllStringFunc(address, func(found string) string {
		if name, _, isQuery := strings.Cut(found, "="); isQuery && !strings.HasPrefix(found, "//") {
			return name + "=..."
		}
		return "//"
	})
}

// guard drops what is not local from every field of spec that names a file, bar resources and components.
//
//nolint:staticcheck // repositories still use the deprecated fields
func (l filler) guard(spec *types.Kustomization) {
	lostPatch := func(patch types.Patch) bool { return l.lostInline(patch.Patch) || l.lost(patch.Path, true) }
	spec.Patches = lists.Without(spec.Patches, lostPatch)
	spec.PatchesJson6902 = lists.Without(spec.PatchesJson6902, lostPatch)
	spec.PatchesStrategicMerge = lists.Without(spec.PatchesStrategicMerge, func(patch types.PatchStrategicMerge) bool {
		if isInline(string(patch)) {
			return l.lostInline(string(patch))
		}
		return l.lost(string(patch), true)
	})
	spec.Replacements = lists.Without(spec.Replacements, func(replacement types.ReplacementField) bool { return l.lost(replacement.Path, true) })
	spec.Crds = lists.Without(spec.Crds, func(text string) bool { return l.lost(text, false) })
	spec.Configurations = lists.Without(spec.Configurations, func(text string) bool { return l.lost(text, false) })
	if l.lost(spec.OpenAPI["path"], false) {
		spec.OpenAPI = nil
	}
	spec.ConfigMapGenerator = lists.Without(spec.ConfigMapGenerator, func(args types.ConfigMapArgs) bool { return l.lostSources(args.KvPairSources) })
	spec.SecretGenerator = lists.Without(spec.SecretGenerator, func(args types.SecretArgs) bool { return l.lostSources(args.KvPairSources) })
	spec.Generators, spec.Transformers, spec.Validators = l.plugins(spec.Generators), l.plugins(spec.Transformers), l.plugins(spec.Validators)
	if len(spec.HelmCharts)+len(spec.HelmChartInflationGenerator) > 0 {
		l.fail("helmCharts", "is not supported: Flux builds with Helm turned off")
	}
}

// isInline tells YAML from a path, in the fields that take either.
func isInline(text string) bool {
	return !looksRemote(text) && (strings.Contains(text, "\n") || strings.HasPrefix(text, "{"))
}

// lost records the file that a path names as an input, or reports that there is none.
func (l filler) lost(text string, transforms bool) bool {
	if text == "" {
		return false
	}
	resolved, found := l.local(text, transforms)
	if found && !l.isDir(resolved) {
		l.folder.inputs = append(l.folder.inputs, l.files[resolved]())
	}
	return !found
}

func (l filler) lostInline(text string) bool {
	if len(text) < smallFile && !mayHaveAliases([]byte(text)) {
		return false
	}
	_, err := yamldoc.Parse([]byte(text))
	if limit, isFault := errors.AsType[*yamldoc.Error](err); isFault && errors.Is(limit, yamldoc.ErrLimit) {
		l.folder.faults = append(l.folder.faults, fault{at: l.where(text), cause: "in a patch: " + limit.Err.Error()})
		return true
	}
	return false
}

func (l filler) lostSources(sources types.KvPairSources) bool {
	return slices.ContainsFunc(sources.EnvSources, func(text string) bool { return l.lost(text, false) }) ||
		slices.ContainsFunc(sources.FileSources, func(text string) bool { return l.lost(withoutKey(text), false) })
}

// withoutKey returns the path in a generator's KEY=PATH.
func withoutKey(source string) string {
	if _, name, keyed := strings.Cut(source, "="); keyed && !isURL(source) {
		return name
	}
	return source
}
