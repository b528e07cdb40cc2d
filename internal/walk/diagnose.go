package walk

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/hasher"
	"sigs.k8s.io/kustomize/api/resource"
)

// diagnose finds the file behind a failed build. kustomize names no line, and may print a whole Secret.
func (b *build) diagnose(err error) []fault {
	var faults []fault
	files := b.top.manifests()
	for _, f := range files {
		faults = append(faults, f.faults()...)
	}
	b.top.each(func(f *folder) {
		for _, input := range f.inputs {
			if strings.Contains(err.Error(), input.path) || isPatchOf(f, input) {
				faults = append(faults, input.syntaxFaults()...)
			}
		}
	})
	if len(faults) > 0 {
		return faults
	}
	whole := fault{cause: shorten(err), ofWhole: true}
	// The innermost folder that the error names is the one whose kustomization failed.
	deepest := -1
	b.top.each(func(f *folder) {
		if at := strings.LastIndex(err.Error(), mount+"/"+f.dir+"'"); at > deepest && f.file != nil {
			whole.at, deepest = f.file.line(1), at
		}
	})
	return []fault{whole}
}

func isPatchOf(f *folder, input *file) bool {
	return slices.ContainsFunc(f.patchPaths(), func(text string) bool { return input.repo.file(f.dir+"/"+text) == input })
}

func (f *folder) patchPaths() []string {
	var paths []string
	for _, patch := range slices.Concat(f.spec.Patches, f.spec.PatchesJson6902) { //nolint:staticcheck // still in use
		paths = append(paths, patch.Path)
	}
	for _, patch := range f.spec.PatchesStrategicMerge { //nolint:staticcheck // still in use
		paths = append(paths, string(patch))
	}
	return paths
}

func (f *file) syntaxFaults() []fault {
	var faults []fault
	for _, found := range f.parsed().faults {
		faults = append(faults, fault{at: f.line(found.Line), cause: found.Err.Error()})
	}
	return faults
}

// faults says why kustomize cannot read the file as objects.
func (f *file) faults() (faults []fault) {
	if faults = f.syntaxFaults(); faults != nil {
		return faults
	}
	defer func() {
		if recover() != nil {
			faults = []fault{{at: f.line(1), cause: "kustomize panics on this file"}}
		}
	}()
	_, err := resource.NewFactory(&hasher.Hasher{}).SliceFromBytes(f.content())
	switch {
	case err == nil:
		return nil
	case f.utf16:
		return []fault{{at: f.line(1), cause: "the file is UTF-16, which kustomize cannot read here; save it as UTF-8"}}
	}
	return []fault{{at: f.line(1), cause: "not a Kubernetes object: " + shorten(err)}}
}

var (
	wrapping = regexp.MustCompile(`(?s)^.*(recursed (accumulation of|merging from) path '[^']*'|accumulating (resources|components)( from '[^']*')?|accumulateDirectory): `)
	// quotedContent is where a message starts to repeat the object or the text at fault.
	quotedContent = regexp.MustCompile("(?s)\\s*(in object |node contents|map\\[|[{`\n]|\\[patch: |patch: \"|illegal value|invalid literal source|is not a valid key).*$")
)

// shorten keeps the innermost cause of a kustomize error, up to where it could quote a value.
func shorten(err error) string {
	text := wrapping.ReplaceAllString(err.Error(), "")
	text = quotedContent.ReplaceAllString(text, "")
	text = strings.Trim(strings.ReplaceAll(text, mount+"/", ""), `:'" `)
	const longest = 300
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}
