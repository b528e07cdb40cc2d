package walk

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

const maxComments = 1000

var ourComment = regexp.MustCompile(`(?:^|\s)(#\s*flux-health\b.*?)\s*$`)

// comments works on lines and not on nodes, so that it finds those inside a patch too.
func (w *walker) comments() []Comment {
	var comments []Comment
	for _, f := range w.repo.marked(markComment) {
		if !f.marks.has(markLead|markHelmRelease) || w.ignored(f.path) || f.isTemplate() {
			continue
		}
		lines := strings.Split(string(f.text()), "\n")
		about, before := 0, len(comments)
		for i, line := range lines {
			found := ourComment.FindStringSubmatchIndex(line)
			if found == nil || isCommentOnly(line) && strings.TrimSpace(line[:found[2]]) != "" {
				continue // none, or one in text that is commented out
			}
			if len(comments)-before == maxComments {
				cause := fmt.Sprintf("over the limit of %d flux-health comments in a file", maxComments)
				w.result.Broken = append(w.result.Broken, Broken{At: f.line(i + 1), Cause: cause})
				break
			}
			for about = max(about, i); about < len(lines)-1 && isCommentOnly(lines[about]); {
				about++
			}
			at := Position{File: f.name(), Line: i + 1, Column: 1 + utf8.RuneCountInString(line[:found[2]])}
			comments = append(comments, Comment{At: at, Text: line[found[2]:found[3]], Line: about + 1})
		}
	}
	return comments
}

// isCommentOnly counts a lone dash too, since the entry then starts on the next line.
func isCommentOnly(line string) bool {
	rest := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "-"))
	return rest == "" || rest[0] == '#'
}
