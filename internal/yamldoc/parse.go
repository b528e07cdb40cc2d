// Package yamldoc reads YAML within limits, and keeps track of where its text stands.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// The limits on one file. docs/limits.md states them.
const (
	MaxBytes = 8 << 20
	MaxDepth = 200
	MaxNodes = 1_000_000
	// MaxAliasBytes bounds the text that aliases add, which a count of nodes misses when one long string is repeated.
	MaxAliasBytes = 2 << 20
)

// ErrLimit is wrapped by the error for input that is past a limit.
var ErrLimit = errors.New("limit")

// ErrTooLarge is the error for input over MaxBytes.
var ErrTooLarge = fmt.Errorf("over the file size %w of %d MiB", ErrLimit, MaxBytes>>20)

// Error is a fault at a line of a YAML file.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an Error at node.
func Errorf(node *yaml.Node, format string, args ...any) error {
	return &Error{Line: max(node.Line, 1), Err: fmt.Errorf(format, args...)}
}

// InFile puts a file's name before an error, as FILE:LINE where the line is known.
func InFile(name string, err error) error {
	if located, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("%s:%d: %w", name, located.Line, located.Err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Text reads r as UTF-8, or as what its byte order mark says, without the mark.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns the text of r, up to MaxBytes.
func Read(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(Text(r), MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	return data, err
}

// Parse returns the root of each document that is not empty. On an error, always an *Error,
// it also returns the documents before the fault.
func Parse(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	budget := expansion{open: map[*yaml.Node]bool{}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return roots, syntaxError(text, err)
		}
		root := document.Content[0]
		if err := budget.spend(root, 0, nil); err != nil {
			return roots, err
		}
		if root.Tag != "!!null" {
			roots = append(roots, root)
		}
	}
}

// expansion measures documents as they would be with every alias written out.
type expansion struct {
	nodes, aliasBytes int
	open              map[*yaml.Node]bool
}

func (e *expansion) spend(node *yaml.Node, depth int, outermostAlias *yaml.Node) error {
	e.nodes++
	blame := node
	if outermostAlias != nil {
		blame = outermostAlias
		e.aliasBytes += len(node.Value) + 8
	}
	switch {
	case depth > MaxDepth:
		return Errorf(blame, "nested past the YAML depth %w of %d levels", ErrLimit, MaxDepth)
	case e.aliasBytes > MaxAliasBytes:
		return Errorf(blame, "aliases expand past the alias expansion %w of %d MiB", ErrLimit, MaxAliasBytes>>20)
	case e.nodes > MaxNodes:
		return Errorf(blame, "over the %w of %d YAML nodes", ErrLimit, MaxNodes)
	case node.Kind == yaml.AliasNode && e.open[node.Alias]:
		return Errorf(node, "alias *%s is inside its own anchor", node.Value)
	case node.Kind == yaml.AliasNode:
		e.open[node.Alias] = true
		defer delete(e.open, node.Alias)
		return e.spend(node.Alias, depth, blame)
	}
	for _, child := range node.Content {
		if err := e.spend(child, depth+1, outermostAlias); err != nil {
			return err
		}
	}
	return nil
}

var (
	linePrefix     = regexp.MustCompile(`^line (\d+): `)
	unknownAnchor  = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7})( |\r?$)`)
	tabIndent      = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
)

// syntaxError moves the parser's complaint to the line that caused it, where the parser names another or none.
func syntaxError(text []byte, err error) *Error {
	located := locate(strings.TrimPrefix(err.Error(), "yaml: "))
	message := located.Err.Error()
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if at := conflictMarker.FindIndex(text); at != nil {
		return &Error{Line: lineAt(at[0]), Err: errors.New("an unresolved merge-conflict marker")}
	}
	if strings.Contains(message, "exceeded max depth") {
		located.Err = fmt.Errorf("nested past the YAML depth %w of %d levels", ErrLimit, MaxDepth)
	}
	if name := unknownAnchor.FindStringSubmatch(message); name != nil {
		alias := regexp.MustCompile(`(?m)^[^#\n]*\*` + regexp.QuoteMeta(name[1]) + `([\s,\]}]|$)`)
		if at := alias.FindIndex(text); at != nil {
			located.Line = lineAt(at[0])
		}
	}
	if strings.Contains(message, "tab character") || strings.Contains(message, "cannot start any token") {
		for _, at := range tabIndent.FindAllIndex(text, 100) {
			if line := lineAt(at[0]); line >= located.Line {
				return &Error{Line: line, Err: errors.New("a tab in the indentation, where YAML allows only spaces")}
			}
		}
	}
	return located
}

func locate(message string) *Error {
	line := 1
	if found := linePrefix.FindStringSubmatch(message); found != nil {
		line, _ = strconv.Atoi(found[1])
		message = message[len(found[0]):]
	}
	return &Error{Line: line, Err: errors.New(message)}
}
