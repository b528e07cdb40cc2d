package walk

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// mount is where kustomize sees the repository.
const mount = "/repository"

// buildFS is all that one run of kustomize can see. It cannot be written to.
type buildFS struct {
	// FileSystem is empty, and answers the calls that a build does not make.
	filesys.FileSystem
	view  *view
	top   *folder
	shard shard
	// uncut asks for large files whole.
	uncut       bool
	withOrigins bool
}

func inside(mounted string) string {
	name := path.Clean(filepath.ToSlash(mounted))
	if !within(name, mount) {
		return ".."
	}
	return path.Clean("./" + strings.TrimPrefix(name, mount))
}

func (b buildFS) Exists(name string) bool {
	_, err := b.view.find(inside(name))
	return err == nil
}

func (b buildFS) IsDir(name string) bool {
	resolved, err := b.view.find(inside(name))
	return err == nil && b.view.isDir(resolved)
}

func (b buildFS) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	resolved, err := b.view.find(inside(name))
	if err != nil {
		return "", "", &fs.PathError{Op: "open", Path: name, Err: err}
	}
	if resolved = path.Join(mount, resolved); b.IsDir(name) {
		return filesys.ConfirmedDir(filepath.FromSlash(resolved)), "", nil
	}
	return filesys.ConfirmedDir(filepath.FromSlash(path.Dir(resolved))), path.Base(resolved), nil
}

func (b buildFS) ReadFile(mounted string) ([]byte, error) {
	name := inside(mounted)
	if isKustomizationFile(name) {
		return b.readKustomization(name)
	}
	resolved, err := b.view.find(name)
	if err == nil && b.view.isDir(resolved) {
		err = errors.New("is a directory")
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: mounted, Err: err}
	}
	f := b.view.files[resolved]()
	if limit := f.pastLimit(); limit != nil {
		return nil, &fs.PathError{Op: "read", Path: mounted, Err: limit}
	}
	if documents, isCut := b.shard.documents[f]; isCut {
		return bytes.Join(documents, nil), nil
	}
	content, err := f.content(), f.err
	if b.uncut && f.slimmed {
		if content, err = f.whole(); err == nil {
			_, err = yamldoc.Parse(content)
		}
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: mounted, Err: err}
	}
	return content, nil
}

// resourcesOf lists, from dir, the resources that the shard keeps of a folder. A folder that only lists more is
// opened up, since kustomize spends longer on setting up for a folder than on a small file.
func (b buildFS) resourcesOf(f *folder, dir string) []string {
	resources, isCut := b.shard.resources[f]
	if !isCut {
		resources = f.resources
	}
	var texts []string
	for _, resource := range resources {
		switch {
		case resource.folder != nil && resource.folder.onlyLists:
			texts = append(texts, b.resourcesOf(resource.folder, dir)...)
		case f.dir == dir:
			texts = append(texts, resource.text)
		default:
			relative, _ := filepath.Rel(dir, resource.path()) // both start at the root
			texts = append(texts, "./"+filepath.ToSlash(relative))
		}
	}
	return texts
}

// readKustomization gives each folder's guarded kustomization under the default name, and never the file itself.
func (b buildFS) readKustomization(name string) ([]byte, error) {
	dir := path.Dir(name)
	b.view.mutex.Lock()
	f := b.view.folders[dir]
	b.view.mutex.Unlock()
	if dir == b.top.dir {
		f = b.top
	}
	if f == nil || path.Base(name) != konfig.DefaultKustomizationFileName() {
		return nil, fs.ErrNotExist
	}
	spec := f.spec
	spec.Resources = b.resourcesOf(f, f.dir)
	spec.MetaData = &types.ObjectMeta{Name: "guarded"} // so that one left with no resources is not "empty"
	if spec.BuildMetadata = nil; f == b.top && b.withOrigins {
		spec.BuildMetadata = []string{types.OriginAnnotations}
	}
	return json.Marshal(spec)
}
