package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/lists"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/internal/walk"
)

var unusedSuppression = Rule{
	Name: "unused-suppression", Severity: Warning, onRun: findUnusedSuppressions,
	Summary: "A suppression comment is misspelt, has no reason, or suppresses nothing",
}

const suppressionForm = "# flux-health ignore RULE: reason"

var (
	suppressionSyntax = regexp.MustCompile(`^#\s*flux-health\s+ignore\s+([\w-]+(?:\s*,\s*[\w-]+)*)\s*(?::\s*(.*))?$`)
	firstWord         = regexp.MustCompile(`^#\s*flux-health[\s:-]+(\w+)`)
)

// isAttempt tells a suppression that went wrong from a remark that starts with the tool's name.
func isAttempt(comment string) bool {
	word := firstWord.FindStringSubmatch(comment)
	return word != nil && nearest.To(word[1], []string{"ignore", "disable", "skip", "nolint", "allow", "suppress", "off"}).Typo
}

// suppression is one rule named in one comment.
type suppression struct {
	walk.Comment
	// rule is "" in a comment that does not parse.
	rule, reason string
	used         bool
}

type suppressions struct {
	all    []*suppression
	byFile map[string][]*suppression
}

func readSuppressions(comments []walk.Comment) *suppressions {
	read := &suppressions{byFile: map[string][]*suppression{}}
	for _, comment := range comments {
		found := suppressionSyntax.FindStringSubmatch(comment.Text)
		if found == nil {
			if isAttempt(comment.Text) {
				read.all = append(read.all, &suppression{Comment: comment})
			}
			continue
		}
		for rule := range strings.SplitSeq(found[1], ",") {
			one := &suppression{Comment: comment, rule: strings.TrimSpace(rule), reason: found[2]}
			read.all, read.byFile[comment.At.File] = append(read.all, one), append(read.byFile[comment.At.File], one)
		}
	}
	return read
}

// filter drops the findings that a comment on their line, their clause, their entry or its block suppresses.
func (all *suppressions) filter(findings []Finding, s *subject) []Finding {
	return lists.Without(findings, func(f Finding) bool {
		places := []Range{{File: f.File, Line: f.Line, EndLine: f.Line}}
		if s != nil {
			places = append(places, entryPlaces(s.owner, s.entry)...)
			if field := s.field(f.clause); field != nil {
				places = append(places, span(field.KeyAt(), field.After(len(field.Text()))))
			}
		}
		return all.use(places, func(one *suppression) bool { return one.rule == f.Rule })
	})
}

// excuse counts the comments on an entry that could not be analysed as used.
func (all *suppressions) excuse(owner *walk.Owner, entry *walk.Entry) {
	places := entryPlaces(owner, entry)
	for _, field := range entry.Fields {
		places = append(places, span(field.KeyAt(), field.After(len(field.Text()))))
	}
	all.use(places, func(*suppression) bool { return true })
}

func entryPlaces(owner *walk.Owner, entry *walk.Entry) []Range {
	places := []Range{point(owner.Block), point(entry.At)}
	for _, key := range []string{"apiVersion", "kind"} {
		if field := entry.Field(key); field != nil {
			places = append(places, point(field.KeyAt()))
		}
	}
	return places
}

func (all *suppressions) use(places []Range, fits func(*suppression) bool) (found bool) {
	for _, place := range places {
		for _, one := range all.byFile[place.File] {
			if place.Line <= one.Line && one.Line <= place.EndLine && fits(one) {
				one.used, found = true, true
			}
		}
	}
	return found
}

func findUnusedSuppressions(r *run) []Finding {
	var findings []Finding
	for _, one := range r.suppressions.all {
		f := Finding{About: one.Text, Range: span(one.At, walk.Position{Line: one.At.Line, Column: one.At.Column + len([]rune(one.Text))})}
		switch _, err := findRule(r.rules, one.rule); {
		case one.rule == "":
			f.Summary, f.Fix = "this is not a suppression that flux-health reads", "write "+suppressionForm
		case err != nil:
			f.Summary, f.Fix = err.Error(), "correct the name; flux-health explain lists the rules"
		case !one.used && !r.leftOut(one.At.File):
			f.Summary, f.Fix = "there is no "+one.rule+" finding here to suppress", "remove the comment, or put it on or above the entry or the clause"
		case strings.TrimSpace(one.reason) == "":
			f.Summary, f.Fix = "the suppression gives no reason", "write # flux-health ignore "+one.rule+": and why"
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}

// leftOut reports a file in which something was not analysed, or not as a cluster has it, so that a finding may be missing.
func (r *run) leftOut(file string) bool {
	return slices.ContainsFunc(r.walked.Skipped, func(s walk.Skipped) bool { return s.Path == file }) ||
		slices.ContainsFunc(r.walked.Broken, func(b walk.Broken) bool { return b.At.File == file }) ||
		slices.ContainsFunc(r.walked.Owners, func(o *walk.Owner) bool { return o.Unsure != "" && o.At.File == file && o.Cluster != "" })
}
