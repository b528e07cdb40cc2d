package render

import (
	"errors"
	"regexp"
	"strings"

	"github.com/fluxhealth/flux-health/internal/tree"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// ProblemKind says what a problem means for the build that Flux would run.
type ProblemKind int

// The kinds of problem. Those up to Encrypted stop the build here.
const (
	// BadFile is a file that does not parse, or that a kustomization names and the source lacks. Flux fails for sure.
	BadFile ProblemKind = iota + 1
	// BuildFails comes from putting objects together, so a part that was not read could explain it.
	BuildFails
	// OverLimit is one of this program's own limits. Flux may well succeed.
	OverLimit
	// SubstitutionFails is a failure of postBuild substitution.
	SubstitutionFails
	// Encrypted is a failure that may come from text that Flux decrypts first.
	Encrypted
	// ResourceNotRead means that some objects are missing: they are remote, in another repository, or too large.
	ResourceNotRead
	// PatchNotRead is a patch, a component or a transformer that is missing likewise, so any object may differ.
	PatchNotRead
)

// Problem is a reason why a build fails, or why its objects may not be a cluster's.
type Problem struct {
	Kind ProblemKind
	// At is the zero Position where no file is to blame. Its Line is 0 where the whole file is.
	At yamldoc.Position
	// Cause never quotes a Secret.
	Cause string
}

// Fails reports that the problem stops the build.
func (p Problem) Fails() bool { return p.Kind != ResourceNotRead && p.Kind != PatchNotRead }

// SyntaxProblems says why a file cannot be read or parsed.
func SyntaxProblems(f *tree.File) []Problem {
	var problems []Problem
	for _, fault := range f.Faults() {
		problem := Problem{Kind: BadFile, At: f.Line(fault.Line), Cause: fault.Err.Error()}
		if isLimit(fault) {
			problem.Kind = OverLimit
		}
		// A password that starts with * reads as an alias.
		if _, namesIt := errors.AsType[yamldoc.UnknownAnchorError](fault); namesIt && f.NamesSecret() {
			problem.Cause = "an alias with no anchor; a value that starts with * needs quotes"
		}
		problems = append(problems, problem)
	}
	return problems
}

var (
	wrapping = regexp.MustCompile(`(?s)^.*(recursed (accumulation of|merging from) path '[^']*'|accumulating (resources|components)( from '[^']*')?|accumulateDirectory): `)
	// quotedContent is where a message starts to repeat the object or the text at fault.
	quotedContent = regexp.MustCompile("(?s)\\s*(in object |node contents|map\\[|[{`\n]|\\[patch: |patch: \"|illegal value|invalid literal source|utf8 bytes|is not a valid key).*$")
)

// shorten keeps the innermost cause of a kustomize error, up to where it could quote a value.
func shorten(err error) string {
	text := wrapping.ReplaceAllString(err.Error(), "")
	text = strings.Replace(text, "literal sources [", "a literal is not KEY=VALUE {", 1)
	text = quotedContent.ReplaceAllString(text, "")
	text = strings.Trim(strings.ReplaceAll(text, mount+"/", ""), `:'" `)
	const longest = 300
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}
