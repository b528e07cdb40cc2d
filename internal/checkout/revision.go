package checkout

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// Revision is the tree of a commit, read from git's objects. Neither the work tree nor the index is touched.
type Revision struct {
	entries  map[string]*entry
	children map[string][]fs.DirEntry

	// mutex is held while a file is open, since git answers for one at a time.
	mutex    sync.Mutex
	batch    *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	// lacking is the error for the first file that was wanted and could not be had.
	lacking error
}

// At opens a commit. Close the result.
func (c *Checkout) At(ctx context.Context, commit string) (*Revision, error) {
	listing, err := c.git(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", commit)
	if err != nil {
		return nil, fmt.Errorf("%w; in a partial clone, fetch without --filter", err)
	}
	r := &Revision{
		entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}, children: map[string][]fs.DirEntry{},
		batch: c.command(ctx, "cat-file", "--batch"),
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		description, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(description); len(fields) == 3 && fs.ValidPath(name) {
			e := &entry{name: path.Base(name), mode: modes[fields[0]], blob: fields[2]}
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

// Close ends the git process. It fails if a file could not be had, since what was read is then not the whole.
func (r *Revision) Close() error {
	return cmp.Or(r.lacking, errors.Join(r.requests.Close(), r.batch.Wait()))
}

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
	opened := &openFile{entry: *r.entries[name], Reader: strings.NewReader(""), release: func() {}}
	if opened.IsDir() {
		return opened, nil
	}
	r.mutex.Lock()
	var err error
	if opened.size, err = r.request(opened.blob); err != nil {
		defer r.mutex.Unlock()
		r.lacking = cmp.Or(r.lacking, fmt.Errorf("the base's %s is not in this clone; in a partial clone, fetch without --filter", name))
		return nil, r.lacking
	}
	rest := io.LimitReader(r.replies, opened.size+1) // a newline follows the content
	opened.Reader, opened.release = io.LimitReader(rest, opened.size), sync.OnceFunc(func() {
		_, _ = io.Copy(io.Discard, rest) // a broken pipe fails the next request
		r.mutex.Unlock()
	})
	return opened, nil
}

// request asks git for a blob, and leaves replies at the start of its content.
func (r *Revision) request(blob string) (size int64, err error) {
	if _, err := fmt.Fprintln(r.requests, blob); err != nil {
		return 0, err
	}
	header, err := r.replies.ReadString('\n')
	if err == nil {
		_, err = fmt.Sscanf(header, blob+" blob %d", &size)
	}
	return size, err
}

// openFile streams a blob, so that a large one is never in memory whole.
type openFile struct {
	io.Reader
	entry
	release func()
}

func (f *openFile) Stat() (fs.FileInfo, error) { return &f.entry, nil }

func (f *openFile) Close() error {
	f.release()
	return nil
}

// entry implements fs.FileInfo.
type entry struct {
	name, blob string
	mode       fs.FileMode
	// size is known once the file is open.
	size int64
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }
