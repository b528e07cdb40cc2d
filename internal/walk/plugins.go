package walk

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// plugins keeps the generators, transformers or validators whose configuration names only local files.
func (l filler) plugins(entries []string) []string {
	var kept []string
	for _, text := range entries {
		entry, configs, ok := l.pluginConfigs(text)
		if ok && !slices.ContainsFunc(configs, l.lostPlugin) {
			kept = append(kept, entry)
		}
	}
	return kept
}

// pluginConfigs returns what to give kustomize in the place of an entry, and the configuration that it will find there.
func (l filler) pluginConfigs(text string) (entry string, configs []*yaml.Node, ok bool) {
	if isInline(text) {
		configs, _ = yamldoc.Parse([]byte(text))
		return text, configs, len(configs) > 0 && !l.lostInline(text)
	}
	resolved, found := l.local(text, true)
	if !found {
		return "", nil, false
	}
	if l.isDir(resolved) {
		if entry = l.builtConfigs(text, resolved); entry == "" {
			return "", nil, false
		}
		return l.pluginConfigs(entry)
	}
	f := l.files[resolved]()
	if faults := f.syntaxFaults(); len(faults) > 0 {
		l.folder.faults = append(l.folder.faults, faults[0])
		return "", nil, false
	}
	l.folder.inputs = append(l.folder.inputs, f)
	return withoutRemoteLook(text), f.objects(), true
}

// builtConfigs builds a folder of configuration, or returns "". Its kustomization could put an address in the result,
// so kustomize gets that result, once it has been looked at, and never the folder.
func (l filler) builtConfigs(text, dir string) string {
	top := l.subfolder(text, dir)
	if top == nil {
		return ""
	}
	files := top.allFiles()
	l.folder.inputs = append(l.folder.inputs, files...)
	complete := !top.bad && top.weight <= shardWeight && !top.ownSchema &&
		!slices.ContainsFunc(files, func(f *file) bool { return bytes.Contains(f.text(), []byte("local-config")) }) // a build drops those
	top.each(func(f *folder) { complete = complete && len(f.gaps) == 0 })
	if complete {
		if built, err := quickBuild((&shardRun{build: &build{view: l.view, top: top}}).files(false)); err == nil {
			if configs, err := built.AsYaml(); err == nil && len(configs) > 0 {
				return string(configs)
			}
		}
	}
	l.folder.gaps = append(l.folder.gaps, gap{l.where(text), text + " could not be built, so its plugins were not run; list their files directly", true})
	return ""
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
