package fix

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Patch returns the changes as git diff would print them, with paths from the repository's root.
func Patch(changes []Change) string {
	var patch strings.Builder
	for _, change := range changes {
		old, now := quoted("a/"+change.Name), quoted("b/"+change.Name)
		fmt.Fprintf(&patch, "diff --git %s %s\n%s", old, now, udiff.Unified(old, now, string(change.Old), string(change.New)))
	}
	return patch.String()
}

// quoted writes a name with a space, a quote or a control character as a C string, which git apply and patch both read.
func quoted(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b == 0x7f {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	if escaped.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + escaped.String() + `"`
}
