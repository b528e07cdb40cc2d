package checkout

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// streamFrom is the size from which a blob gets a git process of its own, so that it is never in memory whole.
const streamFrom = 4 << 20

// Revision is the tree of a commit, read from git's objects. Neither the work tree nor the index is touched.
type Revision struct {
	entries  map[string]*entry
	children map[string][]fs.DirEntry
	stream   func(blob string) *exec.Cmd

	mutex    sync.Mutex
	batch    *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// At opens a commit. Close the result.
func (c *Checkout) At(ctx context.Context, commit string) (*Revision, error) {
	listing, err := c.git(ctx, "ls-tree", "-r", "-t", "-z", "-l", "--full-tree", commit)
	if err != nil {
		return nil, fmt.Errorf("%w; in a partial clone, fetch without --filter", err)
	}
	r := &Revision{
		entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}, children: map[string][]fs.DirEntry{},
		batch:  c.command(ctx, "cat-file", "--batch"),
		stream: func(blob string) *exec.Cmd { return c.command(ctx, "cat-file", "blob", blob) },
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		description, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(description); len(fields) == 4 && fs.ValidPath(name) {
			e := &entry{name: path.Base(name), mode: modes[fields[0]], blob: fields[2]}
			if e.size, err = strconv.ParseInt(fields[3], 10, 64); err != nil && !e.IsDir() {
				return nil, fmt.Errorf("the content of %s at %.7s is not in this clone; fetch without --filter", name, commit)
			}
			r.entries[name], r.children[path.Dir(name)] = e, append(r.children[path.Dir(name)], fs.FileInfoToDirEntry(e))
		}
	}
	if r.requests, err = r.batch.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := r.batch.StdoutPipe()
	if err != nil {
		return nil, err
	}
	r.replies = bufio.NewReader(replies)
	return r, r.batch.Start()
}

// modes has git's folders, submodules and links. Any other mode is a file's.
var modes = map[string]fs.FileMode{"040000": fs.ModeDir, "160000": fs.ModeDir, "120000": fs.ModeSymlink}

// Close ends the git process.
func (r *Revision) Close() error { return errors.Join(r.requests.Close(), r.batch.Wait()) }

// Lstat implements fs.ReadLinkFS.
func (r *Revision) Lstat(name string) (fs.FileInfo, error) {
	if e := r.entries[name]; e != nil {
		return e, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// ReadLink implements fs.ReadLinkFS.
func (r *Revision) ReadLink(name string) (string, error) {
	target, err := fs.ReadFile(r, name)
	return string(target), err
}

// ReadDir implements fs.ReadDirFS.
func (r *Revision) ReadDir(name string) ([]fs.DirEntry, error) {
	_, err := r.Lstat(name)
	return slices.SortedFunc(slices.Values(r.children[name]), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }), err
}

// Open implements fs.FS. It does not follow a link: that reads as its target's name.
func (r *Revision) Open(name string) (fs.File, error) {
	if _, err := r.Lstat(name); err != nil {
		return nil, err
	}
	opened := &openFile{entry: r.entries[name]}
	if opened.size >= streamFrom {
		opened.process = r.stream(opened.blob)
		var err error
		if opened.Reader, err = opened.process.StdoutPipe(); err != nil {
			return nil, err
		}
		return opened, opened.process.Start()
	}
	content, err := r.read(opened.entry)
	opened.Reader = bytes.NewReader(content)
	return opened, err
}

func (r *Revision) read(e *entry) ([]byte, error) {
	if e.IsDir() {
		return nil, nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, err := fmt.Fprintln(r.requests, e.blob); err != nil {
		return nil, err
	}
	if header, err := r.replies.ReadString('\n'); err != nil || !strings.Contains(header, " blob ") {
		return nil, fmt.Errorf("git cannot read the object %s", e.blob)
	}
	content := make([]byte, e.size+1) // a newline follows it
	_, err := io.ReadFull(r.replies, content)
	return content[:e.size], err
}

type openFile struct {
	io.Reader
	*entry
	process *exec.Cmd
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.entry, nil }

func (f *openFile) Close() error {
	if f.process != nil {
		_ = f.process.Process.Kill() // it has ended, or the reader wants no more
		_ = f.process.Wait()
	}
	return nil
}

// entry implements fs.FileInfo.
type entry struct {
	name, blob string
	mode       fs.FileMode
	size       int64
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }
