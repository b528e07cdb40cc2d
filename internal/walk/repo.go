package walk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	maxFiles = 1_000_000
	maxLinks = 40
)

var errOutside = errors.New("is outside the repository")

// repo is one listing of a tree. Every later look-up goes through it, so no link or ".." can lead outside.
type repo struct {
	fsys fs.FS
	// label goes before its paths in results. It is "" for the repository itself.
	label string
	// dirs holds the sorted names in each folder, and links the target of each symbolic link.
	dirs       map[string][]string
	links      map[string]string
	files      map[string]func() *file
	unreadable []Skipped
	kept       atomic.Int64
	// manifests are its YAML and JSON files, by path.
	manifests []*file
}

// openRepo lists a tree and reads its manifests: those with such a name or, with anyName, every file.
func openRepo(ctx context.Context, fsys fs.FS, label string, anyName bool) (*repo, error) {
	r := &repo{fsys: fsys, label: label, dirs: map[string][]string{}, links: map[string]string{}, files: map[string]func() *file{}}
	if err := r.list(ctx, "."); err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.files)), func(name string) bool {
		return !anyName && !isYAML(name) && path.Ext(name) != ".json" && !isKustomizationFile(name)
	})
	r.manifests = make([]*file, len(names))
	return r, inParallel(ctx, len(names), func(i int) { r.manifests[i] = r.files[names[i]]() })
}

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// inParallel calls work for each number below count, on all processors.
func inParallel(ctx context.Context, count int, work func(int)) error {
	var group errgroup.Group
	next := make(chan int, count)
	for i := range count {
		next <- i
	}
	close(next)
	for range min(count, runtime.GOMAXPROCS(0), maxWorkers) {
		group.Go(func() error {
			for i := range next {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				work(i)
			}
			return nil
		})
	}
	return group.Wait()
}

// maxWorkers bounds memory on large machines.
const maxWorkers = 8

func (r *repo) list(ctx context.Context, dir string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if len(r.files) > maxFiles {
		return fmt.Errorf("%s: over the limit of %d files in a repository", r.name(dir), maxFiles)
	}
	entries, err := fs.ReadDir(r.fsys, dir)
	if err != nil && dir == "." {
		return err
	} else if err != nil {
		r.unreadable = append(r.unreadable, Skipped{Path: r.name(dir), Reason: "the folder cannot be read: " + withoutPath(err).Error()})
	}
	r.dirs[dir] = make([]string, 0, len(entries))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git":
			continue
		case entry.IsDir():
			if err := r.list(ctx, name); err != nil {
				return err
			}
		case entry.Type()&fs.ModeSymlink != 0:
			target, _ := fs.ReadLink(r.fsys, name) // an unreadable link leads nowhere
			r.links[name] = strings.ReplaceAll(target, `\`, "/")
		case entry.Type().IsRegular():
			r.files[name] = sync.OnceValue(func() *file { return r.load(name) })
		default:
			continue // reading a pipe or a device could block for ever
		}
		r.dirs[dir] = append(r.dirs[dir], entry.Name())
	}
	return nil
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// name returns a path as results show it.
func (r *repo) name(inside string) string { return path.Join(r.label, inside) }

// resolve follows links in a cleaned path, and returns the file or folder that it ends at.
func (r *repo) resolve(name string) (string, error) {
	for range maxLinks {
		if name == ".." || strings.HasPrefix(name, "../") || path.IsAbs(name) {
			return "", errOutside
		}
		if r.files[name] != nil || r.isDir(name) {
			return name, nil
		}
		link := name
		for r.links[link] == "" {
			if link = path.Dir(link); link == "." {
				return "", fs.ErrNotExist
			}
		}
		if path.IsAbs(r.links[link]) {
			return "", errOutside
		}
		name = path.Join(path.Dir(link), r.links[link], name[len(link):])
	}
	return "", errors.New("is a loop of links")
}

func (r *repo) isDir(name string) bool { return r.dirs[name] != nil }

// file returns the file at a path, through links, or nil.
func (r *repo) file(name string) *file {
	if resolved, err := r.resolve(name); err == nil && r.files[resolved] != nil {
		return r.files[resolved]()
	}
	return nil
}

// marked lists the manifests that have one of the marks.
func (r *repo) marked(wanted mark) []*file {
	var found []*file
	for _, f := range r.manifests {
		if f.marks.has(wanted) {
			found = append(found, f)
		}
	}
	return found
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// ancestors lists the folders above a path, nearest first.
func ancestors(name string) []string {
	var dirs []string
	for name != "." {
		name = path.Dir(name)
		dirs = append(dirs, name)
	}
	return dirs
}
