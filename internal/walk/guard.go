package walk

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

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
	spec.Patches = without(spec.Patches, lostPatch)
	spec.PatchesJson6902 = without(spec.PatchesJson6902, lostPatch)
	spec.PatchesStrategicMerge = without(spec.PatchesStrategicMerge, func(patch types.PatchStrategicMerge) bool {
		if isInline(string(patch)) {
			return l.lostInline(string(patch))
		}
		return l.lost(string(patch), true)
	})
	spec.Replacements = without(spec.Replacements, func(replacement types.ReplacementField) bool { return l.lost(replacement.Path, true) })
	spec.Crds = without(spec.Crds, func(text string) bool { return l.lost(text, false) })
	spec.Configurations = without(spec.Configurations, func(text string) bool { return l.lost(text, false) })
	if l.lost(spec.OpenAPI["path"], false) {
		spec.OpenAPI = nil
	}
	spec.ConfigMapGenerator = without(spec.ConfigMapGenerator, func(args types.ConfigMapArgs) bool { return l.lostSources(args.KvPairSources) })
	spec.SecretGenerator = without(spec.SecretGenerator, func(args types.SecretArgs) bool { return l.lostSources(args.KvPairSources) })
	spec.Generators, spec.Transformers, spec.Validators = l.plugins(spec.Generators), l.plugins(spec.Transformers), l.plugins(spec.Validators)
	if len(spec.HelmCharts)+len(spec.HelmChartInflationGenerator) > 0 {
		l.fail("helmCharts", "is not supported: Flux builds with Helm turned off")
	}
}

func without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), drop)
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
	real, found := l.local(text, transforms)
	if found && !l.isDir(real) {
		l.folder.inputs = append(l.folder.inputs, l.files[real]())
	}
	return !found
}

func (l filler) lostInline(text string) bool {
	if len(text) < smallFile && !mayHaveAliases([]byte(text)) {
		return false
	}
	_, err := yamldoc.Parse([]byte(text))
	if limit, isFault := errors.AsType[*yamldoc.Error](err); isFault && errors.Is(limit, yamldoc.ErrLimit) {
		l.folder.faults = append(l.folder.faults, fault{l.where(text), "in a patch: " + limit.Err.Error()})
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

// plugins keeps the generators, transformers or validators whose configuration names only local files.
func (l filler) plugins(entries []string) []string {
	var kept []string
	for _, text := range entries {
		configs, ok := l.pluginConfigs(text)
		if ok && !slices.ContainsFunc(configs, l.lostPlugin) {
			kept = append(kept, withoutRemoteLook(text))
		}
	}
	return kept
}

func (l filler) pluginConfigs(text string) ([]*yaml.Node, bool) {
	if isInline(text) {
		roots, _ := yamldoc.Parse([]byte(text))
		return roots, len(roots) > 0 && !l.lostInline(text)
	}
	real, found := l.local(text, true)
	if !found {
		return nil, false
	}
	var files []*file
	if !l.isDir(real) {
		files = []*file{l.files[real]()}
	} else if configs := l.subfolder(text, real); configs == nil {
		return nil, false
	} else if files = configs.manifests(); len(configs.allFiles()) > len(files)+1 || !onlyLists(&configs.spec) {
		// A kustomization that rewrites the configuration could put an address in it.
		l.folder.gaps = append(l.folder.gaps, gap{l.where(text), text + " builds the configuration of a plugin, which is not run; list its files directly", true})
		return nil, false
	}
	var roots []*yaml.Node
	for _, f := range files {
		if faults := f.parsed().faults; len(faults) > 0 {
			l.folder.faults = append(l.folder.faults, fault{f.line(faults[0].Line), faults[0].Err.Error()})
			return nil, false
		}
		l.folder.inputs, roots = append(l.folder.inputs, f), append(roots, f.objects()...)
	}
	return roots, true
}

func onlyLists(spec *types.Kustomization) bool {
	rest := *spec
	rest.Resources, rest.MetaData, rest.Components = nil, nil, nil
	return len(spec.Components) == 0 && rest.CheckEmpty() != nil
}

// lostPlugin looks at the fields in which the built-in plugins take a path or a patch. Their names match in any case.
func (l filler) lostPlugin(config *yaml.Node) bool {
	lost := false
	yamldoc.Visit(config, func(mapping *yaml.Node, keys []string) bool {
		for _, pair := range yamldoc.Pairs(mapping) {
			for _, node := range append(yamldoc.Items(pair.Value), pair.Value) {
				switch key := strings.ToLower(strings.ToUpper(pair.Key.Value)); {
				case key == "patch" || key == "patches" || key == "jsonop":
					lost = lost || l.lostInline(node.Value)
				case isURL(withoutKey(node.Value)) && slices.Contains([]string{"path", "paths", "files", "envs", "env", "targetfilepath"}, key):
					lost = l.lost(withoutKey(node.Value), true) || lost
				case key == "path" && len(keys) == 0 && node.Kind == yaml.ScalarNode:
					lost = l.lost(node.Value, true) || lost
				}
			}
		}
		return true
	})
	return lost
}
