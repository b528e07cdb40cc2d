package lint

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/internal/walk"
	"github.com/fluxhealth/flux-health/internal/words"
	"github.com/fluxhealth/flux-health/shapes"
)

var invalidExpression = Rule{
	Name: "invalid-expression", Severity: Error, onOwner: findInvalidReadyExprs, onEntry: findInvalidClauses,
	Summary: "A clause or a readyExpr does not parse, or can never give a boolean",
}

func findInvalidReadyExprs(_ *run, owner *walk.Owner) []Finding {
	var findings []Finding
	for _, field := range owner.ReadyExprs {
		refusal, refused := errors.AsType[*eval.ClauseError](eval.CompileReady(field.Text()))
		if !refused {
			continue
		}
		findings = append(findings, Finding{
			Range: partSpan(field, celtree.Range{Start: refusal.Offset, End: refusal.Offset + 1}), About: "readyExpr", Expression: field.Text(),
			Summary: "readyExpr does not compile: " + refusal.Err.Error(), Impact: stalled(owner),
			Detail: "A readyExpr is type-checked, has only the variables self and dep, and must be of type bool.",
			Fix:    "start each path at dep or self, and compare it, as in dep.status.observedGeneration == dep.metadata.generation",
		})
	}
	return findings
}

func findInvalidClauses(s *subject) []Finding {
	var findings []Finding
	for _, clause := range eval.Clauses() {
		if s.check.Text(clause) == "" {
			continue // invalid-entry has it
		}
		for _, find := range []func(eval.Clause) *Finding{s.refusedClause, s.unknownFunction, s.unknownVariable, s.notBoolean} {
			if f := find(clause); f != nil {
				findings = append(findings, *f)
				break
			}
		}
	}
	return findings
}

func (s *subject) refusedClause(clause eval.Clause) *Finding {
	refusal, tree := s.program.refusal(clause), s.program.tree(clause)
	if refusal == nil {
		return nil
	}
	if errors.Is(refusal, eval.ErrLimit) {
		f := s.onClause(clause, fmt.Sprintf("%s cannot be analysed: it is %v", clause, refusal.Err))
		f.Detail, f.Fix = "The limit is flux-health's own; Flux would run this at every poll.", "simplify it"
		return &f
	}
	f := s.onClause(clause, fmt.Sprintf("%s does not parse: %v", clause, refusal.Err))
	f.Range, f.Fix = partSpan(s.field(clause), celtree.Range{Start: refusal.Offset, End: refusal.Offset + 1}), "correct the syntax here"
	if tree != nil && len(tree.RootGuards()) > 0 {
		var changes []change
		for _, guard := range tree.RootGuards() {
			changes = append(changes, change{guard, ""})
		}
		f.Detail = "has() cannot test a top-level key. No guard is needed: on an object with no status the clause errors, and Flux keeps waiting."
		f.Fix = "remove " + strings.TrimSpace(tree.Text[changes[0].at.Start:changes[0].at.End])
		f.Edits = edits(s.field(clause), changes...)
	} else if tree != nil && celtree.Locate(tree.Text) == nil && len(tree.Unknown) > 0 {
		f = *s.unknownFunction(clause)
	}
	f.Impact = stalled(s.owner)
	return &f
}

// alwaysErrors is the impact of a clause that parses and then cannot be evaluated.
func (s *subject) alwaysErrors() string {
	return "Wherever Flux reaches it, the clause errors and the verdict is Unknown. " + s.timesOut()
}

func (s *subject) unknownFunction(clause eval.Clause) *Finding {
	calls := s.program.tree(clause).Unknown
	if len(calls) == 0 {
		return nil
	}
	call := calls[0]
	f := s.onPart(clause, call.At, fmt.Sprintf("%s calls %s, which does not exist", clause, call.Name))
	f.Impact, f.Fix = s.alwaysErrors(), "use CEL's standard functions, or those of its strings, sets, encoders and optional libraries"
	switch near := nearest.To(call.Name, celtree.Names()); {
	case near.Word == call.Name:
		f.Summary = fmt.Sprintf("%s calls %s with %s, which it does not take", clause, call.Name, words.Count(call.Arguments, "argument"))
		f.Fix = "check the arguments; a macro takes one variable and a test, as in exists(c, c.type == 'Ready')"
	case near.Typo && !strings.Contains(near.Word, "."):
		f.Summary += "; did you mean " + near.Word + "?"
		f.Fix, f.Edits = "write "+near.Word, edits(s.field(clause), change{call.At, near.Word})
	}
	return &f
}

var (
	commonRoots = []string{"apiVersion", "kind", "metadata", "spec", "status"}
	// objectNames are what other CEL environments call the object.
	objectNames = []string{"self", "object", "obj", "this", "resource", "dep", "oldSelf"}
	// statusFields never stand at the top of an object.
	statusFields = []string{"conditions", "phase", "observedGeneration", "generation"}
)

func (s *subject) unknownVariable(clause eval.Clause) *Finding {
	tree := s.program.tree(clause)
	i := slices.IndexFunc(tree.Roots, s.cannotBeKey)
	if i < 0 {
		return nil
	}
	root := tree.Roots[i]
	f := s.onPart(clause, root.At, fmt.Sprintf("%s uses %s, which is not a variable", clause, root.Name))
	f.Detail, f.Impact = "The variables are the object's top-level keys, such as status, spec and metadata.", s.alwaysErrors()
	replace := func(text string, extra int) {
		var changes []change
		for _, use := range tree.Roots {
			if use.Name == root.Name && (extra == 0 || strings.HasPrefix(tree.Text[use.At.End:], ".")) {
				changes = append(changes, change{celtree.Range{Start: use.At.Start, End: use.At.End + extra}, text})
			}
		}
		// has(self.status) would become has(status), which does not parse.
		mended, err := celtree.Parse(changed(tree.Text, changes...))
		if err == nil && celtree.Locate(mended.Text) == nil {
			f.Edits = edits(s.field(clause), changes...)
		}
	}
	switch near := nearest.To(root.Name, commonRoots); {
	case slices.Contains(objectNames, root.Name):
		f.Fix = "remove " + root.Name + ". from the start of each path"
		replace("", 1)
	case near.Typo:
		f.Fix = "write " + near.Word
		replace(near.Word, 0)
	case unicode.IsUpper(rune(root.Name[0])):
		f.Fix = "if it is meant as text, write '" + root.Name + "' in quotes"
	case root.InLoop && len(tree.Loops) > 0:
		f.Fix = "use the variable that the macro declares, " + tree.Loops[0].Variable
	default:
		f.Fix = "write the whole path, as in status." + root.Name
	}
	return &f
}

// cannotBeKey reports a name that the checked objects surely lack. Outside the catalogue, a kind may have any top-level key.
func (s *subject) cannotBeKey(root celtree.Root) bool {
	known := len(s.kinds) > 0
	for _, k := range s.kinds {
		hasKey := func(object map[string]any) bool { return object[root.Name] != nil }
		if k.schema.types[root.Name] != "" || slices.ContainsFunc(k.objects, func(o walk.Object) bool { return hasKey(o.Manifest) }) ||
			k.kind != nil && slices.ContainsFunc(k.shapes, func(shape *shapes.Shape) bool { return hasKey(shape.Object) }) {
			return false
		}
		known = known && (k.kind != nil || k.schema.closed["status"])
	}
	return !slices.Contains(commonRoots, root.Name) && (known || slices.Contains(objectNames, root.Name) || slices.Contains(statusFields, root.Name) ||
		nearest.To(root.Name, commonRoots).Typo || unicode.IsUpper(rune(root.Name[0])) || root.InLoop && len(root.Name) <= len("cond") && root.Name != "data")
}

func (s *subject) notBoolean(clause eval.Clause) *Finding {
	tree := s.program.tree(clause)
	gives := tree.Gives()
	if gives == "" && tree.Path != "" && len(s.kinds) == 1 {
		if fieldType := s.kinds[0].schema.types[tree.Path]; fieldType != shapes.Boolean && fieldType != shapes.Any {
			gives = string(fieldType)
		}
	}
	if gives == "" {
		return nil
	}
	f := s.onClause(clause, fmt.Sprintf("%s gives a value of type %s, never a boolean", clause, gives))
	f.Impact, f.Fix = s.alwaysErrors(), "compare it with a value"
	if gives == "list" {
		f.Fix = "ask whether an item matches, with exists(...)"
	}
	return &f
}
