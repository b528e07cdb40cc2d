package fix

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"slices"
)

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

// digest tells one overlay on a tree from another.
func (o overlay) digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(o.changed)) {
		hash.Write([]byte(name + "\x00"))
		hash.Write(o.changed[name])
	}
	return string(hash.Sum(nil))
}
