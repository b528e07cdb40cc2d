package shapes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxhealth/flux-health/fixtures"
	"github.com/fluxhealth/flux-health/internal/nearest"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

const operatorFileName = "operator.yaml"

// ErrNotCatalogued is wrapped by the error for a kind that the catalogue lacks.
var ErrNotCatalogued = errors.New("not in the catalogue")

// Catalogue is a set of kinds. It parses a built-in kind when first asked for it, and is safe for concurrent use.
type Catalogue struct {
	kinds     map[schema.GroupKind]func() (*Kind, error)
	operators map[string]func() (*Operator, error)
}

// Builtin returns the catalogue that is compiled in.
func Builtin() *Catalogue { return builtin() }

var builtin = sync.OnceValue(func() *Catalogue { return index(fixtures.FS) })

// index reads only names, so that a kind costs nothing until it is used.
func index(files fs.FS) *Catalogue {
	c := &Catalogue{kinds: map[schema.GroupKind]func() (*Kind, error){}, operators: map[string]func() (*Operator, error){}}
	names, _ := fs.Glob(files, "*/*.yaml") // fails only on a bad pattern
	for _, name := range names {
		operatorName, base := path.Dir(name), path.Base(name)
		if base == operatorFileName {
			c.operators[operatorName] = sync.OnceValues(func() (*Operator, error) { return parseFile(files, name, parseOperator) })
			continue
		}
		groupKind := schema.ParseGroupKind(strings.TrimSuffix(base, ".yaml"))
		c.kinds[groupKind] = sync.OnceValues(func() (*Kind, error) {
			operator, err := c.Operator(operatorName)
			if err != nil {
				return nil, err
			}
			return parseFile(files, name, func(text []byte) (*Kind, error) {
				file, err := parseKindFile(text)
				if err != nil {
					return nil, err
				}
				if file.Operator != operatorName || file.groupKind() != groupKind {
					return nil, yamldoc.Errorf(file.root, "this kind belongs in %s/%s.yaml", file.Operator, file.groupKind())
				}
				return file.load(operator, nil)
			})
		})
	}
	return c
}

func parseFile[T any](files fs.FS, name string, parse func([]byte) (*T, error)) (*T, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := yamldoc.Read(file)
	if err != nil {
		return nil, yamldoc.InFile(name, err)
	}
	parsed, err := parse(text)
	if err != nil {
		return nil, yamldoc.InFile(name, err)
	}
	return parsed, nil
}

func (f *kindFile) groupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(f.APIVersion, f.Kind).GroupKind()
}

// With returns a catalogue that also holds the shape files at or below root. A file adds to what
// is known of its kind, and a shape takes the place of the one with its id.
func (c *Catalogue) With(files fs.FS, root string) (*Catalogue, error) {
	var operatorFiles, kindFiles []string
	err := fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		extension := path.Ext(name)
		switch {
		case err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, extension):
		case strings.TrimSuffix(entry.Name(), extension) == "operator":
			operatorFiles = append(operatorFiles, name)
		default:
			kindFiles = append(kindFiles, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	extended := &Catalogue{kinds: maps.Clone(c.kinds), operators: maps.Clone(c.operators)}
	for _, name := range operatorFiles {
		operator, err := parseFile(files, name, parseOperator)
		if err != nil {
			return nil, err
		}
		extended.operators[operator.Name] = func() (*Operator, error) { return operator, nil }
	}
	for _, name := range kindFiles {
		if _, err := parseFile(files, name, extended.add); err != nil {
			return nil, err
		}
	}
	return extended, nil
}

func (c *Catalogue) add(text []byte) (*Kind, error) {
	file, err := parseKindFile(text)
	if err != nil {
		return nil, err
	}
	known, err := c.Kind(file.groupKind())
	if err != nil && !errors.Is(err, ErrNotCatalogued) {
		return nil, err
	}
	if known != nil && !file.Replace && known.Operator.Name != file.Operator {
		return nil, yamldoc.Errorf(keyOr(file.root, "operator"), "%s is catalogued under the operator %s: name that, or set replace: true", file.Kind, known.Operator.Name)
	}
	if c.operators[file.Operator] == nil {
		unversioned := &Operator{Name: file.Operator}
		c.operators[file.Operator] = func() (*Operator, error) { return unversioned, nil }
	}
	operator, err := c.Operator(file.Operator)
	if err != nil {
		return nil, err
	}
	kind, err := file.load(operator, known)
	if err != nil {
		return nil, err
	}
	c.kinds[file.groupKind()] = func() (*Kind, error) { return kind, nil }
	return kind, nil
}

// Kinds lists what the catalogue holds, by group and then by kind.
func (c *Catalogue) Kinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(c.kinds), func(a, b schema.GroupKind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
}

// Kind returns a kind with the shapes of all versions.
func (c *Catalogue) Kind(groupKind schema.GroupKind) (*Kind, error) {
	load, found := c.kinds[groupKind]
	if !found {
		return nil, fmt.Errorf("%s is %w", groupKind, ErrNotCatalogued)
	}
	return load()
}

// Find returns the kind that a user names, in any case: Cluster.postgresql.cnpg.io,
// postgresql.cnpg.io/Cluster, postgresql.cnpg.io/v1/Cluster, or the bare kind where one group has it.
func (c *Catalogue) Find(name string) (*Kind, error) {
	want := schema.ParseGroupKind(name)
	if parts := strings.Split(name, "/"); len(parts) > 1 {
		want = schema.GroupKind{Group: parts[0], Kind: parts[len(parts)-1]}
	}
	var matches, bareNames []string
	for _, groupKind := range c.Kinds() {
		bareNames = append(bareNames, groupKind.Kind)
		if strings.EqualFold(groupKind.Kind, want.Kind) && (want.Group == "" || strings.EqualFold(groupKind.Group, want.Group)) {
			matches = append(matches, groupKind.String())
		}
	}
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("%s is %w; the nearest kind is %s", name, ErrNotCatalogued, nearest.To(want.Kind, bareNames).Word)
	case 1:
		return c.Kind(schema.ParseGroupKind(matches[0]))
	}
	return nil, fmt.Errorf("several groups have the kind %s: name one of %s", name, strings.Join(matches, ", "))
}

// Operator returns the operator with this name in the catalogue.
func (c *Catalogue) Operator(name string) (*Operator, error) {
	load, found := c.operators[name]
	if !found {
		names := slices.Sorted(maps.Keys(c.operators))
		return nil, fmt.Errorf("the operator %s is %w; the nearest is %s", name, ErrNotCatalogued, nearest.To(name, names).Word)
	}
	return load()
}
