package walk

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// slimFrom is the size from which a file is streamed, and the documents in it that cannot matter are cut short.
const slimFrom = 48 << 10

// maxKept bounds the text that is kept only to spare a second read.
const maxKept = 8 << 20

// file is a file of the repository. It is safe for concurrent use.
type file struct {
	repo  *repo
	path  string
	marks mark
	// documents is an upper bound on its number of documents.
	documents int
	// err says why it could not be read.
	err            error
	slimmed, utf16 bool
	// kept is its content, for the files that are likely to be needed again.
	kept []byte

	parsed        func() *parsedFile
	pastLimit     func() *yamldoc.Error
	kustomization func() *kustomizationFile
	// byName is filled on first use, after the builds have run.
	byName map[Ref][]*yaml.Node
}

type parsedFile struct {
	source *yamldoc.Source
	roots  []*yaml.Node
	faults []*yamldoc.Error
}

func (r *repo) load(name string) *file {
	f := &file{repo: r, path: name}
	content, scan, err := r.read(name)
	f.err, f.slimmed, f.marks = withoutPath(err), scan.slimmed, scan.marks
	f.utf16 = bytes.HasPrefix(content, []byte{0xff, 0xfe}) || bytes.HasPrefix(content, []byte{0xfe, 0xff})
	text := decode(content)
	f.marks |= marksOf(text)
	f.documents = 1 + bytes.Count(text, []byte("\n---"))
	if f.marks.has(markLead) || scan.slimmed || isKustomizationFile(name) || len(content) < slimFrom && r.kept.Add(int64(len(content))) < maxKept {
		f.kept = content
	}
	f.parsed = sync.OnceValue(f.parse)
	f.pastLimit = sync.OnceValue(f.findLimit)
	f.kustomization = sync.OnceValue(f.parseKustomization)
	if isKustomizationFile(name) {
		f.kustomization() // now, while files load in parallel
	}
	return f
}

// read returns a small file as it is, and a large one slimmed.
func (r *repo) read(name string) ([]byte, slimScan, error) {
	opened, err := r.fsys.Open(name)
	if err != nil {
		return nil, slimScan{}, err
	}
	defer opened.Close()
	buffer := headBuffers.Get().(*[slimFrom]byte)
	defer headBuffers.Put(buffer)
	size, err := io.ReadFull(opened, buffer[:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return bytes.Clone(buffer[:size]), slimScan{}, nil
	} else if err != nil {
		return nil, slimScan{}, err
	}
	if first := bytes.TrimLeft(buffer[:], " \r\n"); bytes.HasPrefix(first, []byte("{")) { // JSON has no lines to stream by
		head, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(buffer[:]), opened), yamldoc.MaxBytes+1))
		if err != nil || len(head) <= yamldoc.MaxBytes {
			return head, slimScan{}, err
		}
		return slim(io.MultiReader(bytes.NewReader(head), opened))
	}
	return slim(yamldoc.Text(io.MultiReader(bytes.NewReader(buffer[:]), opened)))
}

var headBuffers = sync.Pool{New: func() any { return new([slimFrom]byte) }}

// whole reads a slimmed file again, with nothing cut.
func (f *file) whole() ([]byte, error) {
	opened, err := f.repo.fsys.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return yamldoc.Read(opened)
}

// content returns the bytes that kustomize gets.
func (f *file) content() []byte {
	if f.kept != nil || f.err != nil {
		return f.kept
	}
	content, _, _ := f.repo.read(f.path) // it was read a moment ago
	return content
}

func (f *file) text() []byte { return decode(f.content()) }

func decode(content []byte) []byte {
	if len(content) == 0 || content[0] < 0xef {
		return content // no byte order mark, so no copy
	}
	text, _ := yamldoc.Read(bytes.NewReader(content)) // read has bounded it
	return text
}

func (f *file) name() string { return f.repo.name(f.path) }

func (f *file) line(number int) Position { return Position{File: f.name(), Line: number, Column: 1} }

func (f *file) parse() *parsedFile {
	text := f.text()
	parsed := &parsedFile{source: yamldoc.NewSource(f.name(), text)}
	if f.err != nil {
		parsed.faults = []*yamldoc.Error{{Line: 1, Err: f.err}}
		return parsed
	}
	parsed.roots, parsed.faults = yamldoc.ParseEach(text)
	return parsed
}

// objects lists the documents as written, with the items of a List in its place.
func (f *file) objects() []*yaml.Node {
	var objects []*yaml.Node
	for _, root := range f.parsed().roots {
		objects = appendObjects(objects, root)
	}
	return objects
}

func appendObjects(objects []*yaml.Node, root *yaml.Node) []*yaml.Node {
	items := yamldoc.Get(root, "items")
	if kind := yamldoc.String(root, "kind"); items == nil || !strings.HasSuffix(kind, "List") {
		return append(objects, root)
	}
	for _, item := range yamldoc.Items(items) {
		objects = appendObjects(objects, item)
	}
	return objects
}

// smallFile is a size at which a file without aliases can do kustomize no harm.
const smallFile = 4 << 10

// findLimit returns the limit that the file is past, if any. kustomize has no limits of its own.
func (f *file) findLimit() *yamldoc.Error {
	content := f.content()
	var faults []*yamldoc.Error
	if f.err != nil || f.marks.has(markExpression) {
		faults = f.parsed().faults
	} else if len(content) >= smallFile || mayHaveAliases(content) {
		_, faults = yamldoc.ParseEach(decode(content)) // its nodes are not worth keeping
	}
	if i := slices.IndexFunc(faults, func(fault *yamldoc.Error) bool { return errors.Is(fault, yamldoc.ErrLimit) }); i >= 0 {
		return faults[i]
	}
	return nil
}

func mayHaveAliases(text []byte) bool {
	return bytes.IndexByte(text, '&') >= 0 && bytes.IndexByte(text, '*') >= 0
}

// isTemplate reports a file of a Helm chart's templates, or one that template syntax keeps from parsing.
func (f *file) isTemplate() bool {
	for _, dir := range ancestors(f.path) {
		if path.Base(dir) == "templates" && f.repo.files[path.Join(path.Dir(dir), "Chart.yaml")] != nil {
			return true
		}
	}
	text := f.text()
	return (bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("{%")) || bytes.Contains(text, []byte("%{")) ||
		bytes.Contains(text, []byte("<%")) || bytes.Contains(text, []byte("#%"))) && f.hasTemplateFault()
}

func (f *file) hasTemplateFault() bool {
	faults := f.parsed().faults
	return len(faults) > 0 && !errors.Is(faults[0], yamldoc.ErrLimit) && !errors.Is(faults[0], yamldoc.ErrConflict)
}
