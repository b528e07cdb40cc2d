package fix

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
	"github.com/fluxhealth/flux-health/lint"
)

// encodings lists, by byte order mark, how to write a file back as it was saved.
var encodings = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// apply returns content with edits that do not overlap, or unchanged when it cannot be decoded and encoded again.
func apply(content []byte, edits []lint.Edit) []byte {
	saved := encoding.Nop
	for mark, marked := range encodings {
		if bytes.HasPrefix(content, []byte(mark)) {
			saved = marked
		}
	}
	text, err := saved.NewDecoder().Bytes(content)
	if err != nil {
		return content
	}
	source := yamldoc.NewSource("", text)
	var edited []byte
	done := 0
	for _, edit := range slices.SortedFunc(slices.Values(edits), func(a, b lint.Edit) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }) {
		start, end := source.Offset(edit.Line, edit.Column), source.Offset(edit.EndLine, edit.EndColumn)
		if start < done || end < start {
			return content
		}
		edited, done = append(append(edited, text[done:start]...), edit.Text...), end
	}
	if edited, err = saved.NewEncoder().Bytes(append(edited, text[done:]...)); err != nil {
		return content
	}
	return edited
}

// overlay is a tree in which some files have other content.
type overlay struct {
	below   fs.FS
	changed map[string][]byte
}

func (o overlay) Open(name string) (fs.File, error) {
	file, err := o.below.Open(name)
	if content, changed := o.changed[name]; changed && err == nil {
		return changedFile{file, bytes.NewReader(content)}, nil
	}
	return file, err
}

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(o.below, name) }
func (o overlay) ReadLink(name string) (string, error)       { return fs.ReadLink(o.below, name) }
func (o overlay) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(o.below, name) }

type changedFile struct {
	fs.File
	content io.Reader
}

func (f changedFile) Read(p []byte) (int, error) { return f.content.Read(p) }

// Write replaces each file in one step, so that a reader sees all of the old content or all of the new.
// No path or link can lead it outside root.
func (p *Plan) Write(root *os.Root) error {
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		if err := replace(root, name, p.Files[name]); err != nil {
			return err
		}
	}
	return nil
}

func replace(root *os.Root, name string, content []byte) error {
	info, err := root.Stat(name)
	if err != nil {
		return err
	}
	temporary := path.Join(path.Dir(name), ".flux-health-"+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	return nil
}
