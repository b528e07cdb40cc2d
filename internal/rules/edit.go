package rules

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/cluster"
	"github.com/fluxhealth/flux-health/internal/judge"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/manifest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Edit puts Text in the place of a Range.
type Edit struct {
	Range
	Text string

	// changes is the text whose meaning it changes, and user one of those who read that text.
	changes sharedText
	user    textUser
}

// sharedText is a clause, an owner, or an owner's dealings with one kind. An anchor, a base or a patch can give it many users.
type sharedText struct {
	at   cluster.Position
	kind schema.GroupKind
}

type textUser struct {
	cluster string
	owner   manifest.Ref
	entry   cluster.Position
	clause  eval.Clause
}

// textUsers counts the users of each text.
type textUsers map[sharedText]int

func (u textUsers) add(o owner) {
	u[sharedText{at: o.At}]++
	kinds := slices.Concat(o.WaitedKinds(), lists.Map(o.Applied, (*manifest.Object).Kind))
	for _, kind := range lists.Distinct(kinds) {
		if o.Cluster.Catalogue.Has(kind) {
			u[sharedText{o.At, kind}]++
		}
	}
	for _, one := range o.AllExpressions() {
		for _, clause := range eval.Clauses() {
			if field := one.Field(clause); field != nil && one.Idle == judge.Runs {
				u[sharedText{at: field.Start()}]++
			}
		}
	}
}

// dropContested takes the edits from each finding that would change some text for a user who did not ask for that very edit.
func (u textUsers) dropContested(findings []Finding) {
	u.dropAmong(findings, func(f *Finding) *[]Edit { return &f.Edits })
	u.dropAmong(findings, func(f *Finding) *[]Edit { return &f.AllEdits })
	for i, f := range findings {
		if f.AllEdits == nil {
			findings[i].AllEdits = f.Edits
		}
	}
}

func (u textUsers) dropAmong(findings []Finding, editsOf func(*Finding) *[]Edit) {
	anyUser := func(edit Edit) Edit {
		edit.user = textUser{}
		return edit
	}
	for dropped := true; dropped; {
		askers := map[Edit]map[textUser]bool{}
		for i := range findings {
			for _, edit := range *editsOf(&findings[i]) {
				if askers[anyUser(edit)] == nil {
					askers[anyUser(edit)] = map[textUser]bool{}
				}
				askers[anyUser(edit)][edit.user] = true
			}
		}
		dropped = false
		for i := range findings {
			if edits := editsOf(&findings[i]); slices.ContainsFunc(*edits, func(edit Edit) bool { return len(askers[anyUser(edit)]) < u[edit.changes] }) {
				*edits, dropped = nil, true
			}
		}
	}
}

// editing returns what turns an edit of the owner's own text into a finding's edits. With a kind, it concerns only those who deal with that.
func (o owner) editing(kind schema.GroupKind) func(yamldoc.Edit, bool) []Edit {
	return func(edit yamldoc.Edit, ok bool) []Edit {
		if !ok || edit.From.File != o.At.File {
			return nil
		}
		return []Edit{{span(edit.From, edit.To), edit.Text, sharedText{o.At, kind}, textUser{cluster: o.Cluster.Name, owner: o.Ref}}}
	}
}

func (o owner) edits(edit yamldoc.Edit, ok bool) []Edit {
	return o.editing(schema.GroupKind{})(edit, ok)
}

// forAnyUser is for an edit of what the API server refuses, which is wrong whoever reads it.
func forAnyUser(edit yamldoc.Edit, ok bool) []Edit {
	if !ok {
		return nil
	}
	return []Edit{{Range: span(edit.From, edit.To), Text: edit.Text}}
}
