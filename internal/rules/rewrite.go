package rules

import (
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/eval"
	"github.com/fluxhealth/flux-health/internal/celtree"
	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// rewrite is one way to fix an entry's expressions. It is offered only if the rules bear it out on the entry that it gives.
type rewrite struct {
	changes []change
	// advice takes the place of the finding's Fix, unless it is "".
	advice string
	// certain lets --fix apply it. Otherwise it takes --fix-all.
	certain bool
	// lengthensWait marks one after which some fault waits out the timeout that did not before.
	lengthensWait bool
}

// change is new text for a part of a clause. A clause that is left with no text is removed.
type change struct {
	clause eval.Clause
	at     celtree.Range
	text   string
}

// whole returns the change that gives a clause other text.
func (e entry) whole(clause eval.Clause, text string) change {
	return change{clause, celtree.Range{End: len(strings.TrimRight(e.Check.Text(clause), " \n"))}, text}
}

// applied returns a check with changes that do not overlap.
func applied(check eval.Check, changes []change) eval.Check {
	for _, c := range slices.SortedFunc(slices.Values(changes), func(a, b change) int { return b.at.Start - a.at.Start }) {
		text := check.Text(c.clause)
		if text = text[:c.at.Start] + c.text + text[c.at.End:]; strings.TrimSpace(text) == "" {
			text = ""
		}
		check = check.With(c.clause, text)
	}
	return check
}

// maxChain bounds a chain in which each fix uncovers a finding for the next.
const maxChain = 3

// chooseFix gives a finding the edits of its first rewrite that holds, for each of the two flags.
func (c *Checker) chooseFix(e entry, f *Finding, before []Finding) {
	if f.Severity == Off {
		return
	}
	advised := false
	for _, certainOnly := range []bool{true, false} {
		chosen, found := c.firstThatHolds(e, *f, before, certainOnly, maxChain)
		if !found {
			continue
		}
		if chosen.advice != "" && !advised {
			f.Fix, advised = chosen.advice, true
		}
		if edits := e.editsFor(chosen); certainOnly {
			f.Edits = edits
		} else if edits != nil && chosen.lengthensWait {
			f.AllEdits = e.owner.withBoundedWait(edits)
		} else {
			f.AllEdits = edits
		}
	}
	if f.tentative && f.Rule == flapProne.Name {
		f.Edits, f.AllEdits = nil, nil
	}
}

func (c *Checker) firstThatHolds(e entry, f Finding, before []Finding, certainOnly bool, depth int) (rewrite, bool) {
	for _, candidate := range f.rewrites {
		isCertain := candidate.certain && (!candidate.lengthensWait || f.Severity == Error && !e.owner.waitIsLong())
		if (isCertain || !certainOnly) && depth > 0 && c.holds(e, f, candidate, before, certainOnly, depth) {
			return candidate, true
		}
	}
	return rewrite{}, false
}

// holds reports that a rewrite clears its finding, and leaves no new one that the same flag would not go on to fix.
func (c *Checker) holds(e entry, fixed Finding, candidate rewrite, before []Finding, certainOnly bool, depth int) bool {
	check := applied(e.Check, candidate.changes)
	if check == e.Check {
		return false
	}
	trial := entry{e.With(check), e.owner}
	after := c.visible(trial)
	wasThere := func(f Finding) bool {
		return slices.ContainsFunc(before, func(old Finding) bool {
			return old.Rule == f.Rule && old.About == f.About && old.Severity.AtLeast(f.Severity)
		})
	}
	for _, f := range after {
		switch {
		case f.Rule == fixed.Rule && f.About == fixed.About:
			return false
		case wasThere(f) || f.Severity == Off || f.Rule == deadClause.Name && f.clause == fixed.clause && fixed.Rule == flapProne.Name:
			// The last is a test of the user's own that stays, and that was no more needed before.
		default:
			// Only what kept an entry from being judged at all can have hidden a graver finding.
			hid := fixed.Rule == invalidExpression.Name || fixed.Rule == unknownField.Name
			if _, isFixable := c.firstThatHolds(trial, f, slices.Concat(before, after), certainOnly, depth-1); !isFixable && (!hid || f.Severity != Note) || !hid && f.Severity != Note {
				return false
			}
		}
	}
	return true
}

// editsFor returns none when one of the changes cannot be made in the text.
func (e entry) editsFor(chosen rewrite) []Edit {
	var edits []Edit
	result := applied(e.Check, chosen.changes)
	for _, changes := range lists.GroupBy(chosen.changes, func(c change) eval.Clause { return c.clause }) {
		clause := changes[0].clause
		field, user := e.Field(clause), textUser{e.owner.Cluster.Name, e.owner.Ref, e.At, clause}
		shared := field
		if shared == nil {
			shared, user.clause = e.Field(eval.CurrentClause), eval.CurrentClause
		}
		add := func(edit yamldoc.Edit, ok bool) bool {
			edits = append(edits, Edit{span(edit.From, edit.To), edit.Text, sharedText{at: shared.Start()}, user})
			return ok
		}
		switch {
		case field == nil && (e.Item == nil || !add(e.Item.Set(string(clause), result.Text(clause)))):
			return nil
		case field == nil:
		case result.Text(clause) == "":
			if !add(field.Remove()) {
				return nil
			}
		case slices.ContainsFunc(changes, func(c change) bool { return !add(field.Replace(c.at.Start, c.at.End, c.text)) }):
			return nil
		}
	}
	return edits
}
