package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/internal/walk"
)

var invalidEntry = Rule{
	Name: "invalid-entry", Severity: Error, onOwner: findInvalidBlocks, onEntry: findInvalidEntry,
	Summary: "The API server or Flux refuses the entry",
}

const (
	blockKey       = "healthCheckExprs"
	aboutDuplicate = "duplicate"
)

var (
	entryKeys = []string{"apiVersion", "kind", "inProgress", "failed", "current"}
	// blockVersions are the API versions that have the block. Their betas do not.
	blockVersions = map[string]string{"Kustomization": "kustomize.toolkit.fluxcd.io/v1", helmRelease: "helm.toolkit.fluxcd.io/v2"}
)

func findInvalidBlocks(_ *run, owner *walk.Owner) []Finding {
	var findings []Finding
	add := func(at Range, summary, fix string, edits []Edit) {
		findings = append(findings, Finding{Range: at, Summary: summary, About: summary, Impact: refused(owner), Fix: fix, Edits: edits})
	}
	for _, block := range owner.Misplaced {
		if block.Path == "spec."+block.Key.Key {
			add(keySpan(block.Key), fmt.Sprintf("unknown key %s; did you mean %s?", block.Key.Key, blockKey), "write "+blockKey, asEdits(block.Key.Rename(blockKey)))
		} else {
			add(keySpan(block.Key), "the block is at ."+block.Path+", not at .spec."+blockKey, "indent it so that it is directly under spec", nil)
		}
	}
	if owner.NotAList {
		add(point(owner.Block), blockKey+" is not a list", `start each entry with "- "`, nil)
	}
	if current := blockVersions[owner.Kind]; len(owner.Entries) > 0 && strings.HasPrefix(owner.APIVersion, current+"beta") {
		add(point(owner.Block), owner.APIVersion+" has no "+blockKey, "use apiVersion: "+current, nil)
	}
	return findings
}

func findInvalidEntry(s *subject) []Finding {
	var findings []Finding
	add := func(at Range, summary, fix string, edits []Edit) {
		findings = append(findings, Finding{Range: at, Summary: summary, About: s.about(summary), Impact: refused(s.owner), Fix: fix, Edits: edits})
	}
	if s.entry.NotAMapping {
		add(point(s.entry.At), "the entry is empty or is not a mapping", "remove it, or give it apiVersion, kind and current", nil)
		return findings
	}
	var meant []string
	for _, field := range s.entry.Fields {
		_, isString := field.Value.(string)
		switch near := nearest.To(field.Key, entryKeys); {
		case near.Word != field.Key && near.Typo && s.entry.Field(near.Word) == nil:
			meant = append(meant, near.Word)
			add(keySpan(field), fmt.Sprintf("unknown key %s; did you mean %s?", field.Key, near.Word), "write "+near.Word, asEdits(field.Rename(near.Word)))
		case near.Word != field.Key:
			add(keySpan(field), "unknown key "+field.Key, "remove it; an entry has only "+strings.Join(entryKeys, ", "), nil)
		case !isString && field.Value != nil:
			add(point(field.Start()), field.Key+" is not a string", "put the value in quotes", nil)
		}
	}
	for _, key := range []string{"apiVersion", "current"} {
		if field := s.entry.Field(key); !slices.Contains(meant, key) && (field == nil || field.Value == nil || field.Value == "") {
			add(point(s.entry.At), "the entry has no "+key, "add "+key+", which is required", nil)
			if field != nil && field.Value == "" {
				findings[len(findings)-1].Impact = stalled(s.owner)
			}
		}
	}
	if findings != nil {
		return findings
	}
	return s.duplicate()
}

func (s *subject) duplicate() []Finding {
	first := s.owner.Entries[slices.IndexFunc(s.owner.Entries, func(other *walk.Entry) bool { return other.GroupKind() == s.entry.GroupKind() })]
	if first == s.entry || first.Text("apiVersion") == "" {
		return nil
	}
	return []Finding{{
		Range: point(s.entry.At), About: s.about(aboutDuplicate), Impact: stalled(s.owner),
		Summary: "a second entry for " + s.about(),
		Detail:  fmt.Sprintf("Flux matches on group and kind, and ignores the version. The first is at %s:%d.", first.At.File, first.At.Line),
		Fix:     "keep one of the two",
	}}
}
