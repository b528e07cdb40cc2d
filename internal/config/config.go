// Package config reads .flux-health.yaml. docs/configuration.md describes it.
package config

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxhealth/flux-health/internal/flux"
	"github.com/fluxhealth/flux-health/internal/yamldoc"
	"github.com/fluxhealth/flux-health/lint"
	"github.com/fluxhealth/flux-health/shapes"
)

const formatVersion = 1

// Names are the names that the file may have, at the repository's root.
var Names = []string{".flux-health.yaml", ".flux-health.yml"}

// Config is a validated file. Its paths start at the repository's root.
type Config struct {
	Version          int                      `yaml:"version"`
	Rules            map[string]lint.Severity `yaml:"rules"`
	Ignore           []string                 `yaml:"ignore"`
	OperatorVersions map[string]string        `yaml:"operatorVersions"`
	FluxVersion      string                   `yaml:"fluxVersion"`
	Roots            []string                 `yaml:"roots"`
	Sources          map[string]string        `yaml:"sources"`
	Variables        map[string]string        `yaml:"variables"`
	Shapes           []string                 `yaml:"shapes"`

	// Name is the file's name, or "" when there is none.
	Name string `yaml:"-"`
	root *yaml.Node
}

// Find reads the file at the root of a repository, and returns an empty Config when there is none.
func Find(files fs.FS) (*Config, error) {
	for _, name := range Names {
		file, err := files.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		defer file.Close()
		return Read(name, file)
	}
	return &Config{}, nil
}

// Read parses and validates a file. Its errors give the name and the line.
func Read(name string, r io.Reader) (*Config, error) {
	c := &Config{Name: name}
	text, err := yamldoc.Read(r)
	if err == nil {
		c.root, err = yamldoc.Versioned(text, formatVersion, c)
	}
	if err == nil {
		err = c.validate()
	}
	if err != nil {
		return nil, yamldoc.InFile(name, err)
	}
	return c, nil
}

func (c *Config) at(keys ...string) *yaml.Node {
	if key := yamldoc.Find(c.root, keys...).Key; key != nil {
		return key
	}
	return c.root
}

func (c *Config) validate() error {
	for _, name := range slices.Sorted(maps.Keys(c.Rules)) {
		if _, err := lint.FindRule(name); err != nil {
			return yamldoc.Errorf(c.at("rules", name), "%w", err)
		}
		if !slices.Contains([]lint.Severity{lint.Off, lint.Note, lint.Warning, lint.Error}, c.Rules[name]) {
			return yamldoc.Errorf(c.at("rules", name), "the level of %s is %q; it must be error, warning, note or off", name, c.Rules[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.OperatorVersions)) {
		if err := shapes.ValidateVersion(c.OperatorVersions[name]); err != nil {
			return yamldoc.Errorf(c.at("operatorVersions", name), "%w", err)
		}
	}
	if _, err := flux.Resolve(c.FluxVersion); err != nil {
		return yamldoc.Errorf(c.at("fluxVersion"), "%w", err)
	}
	for _, key := range []string{"roots", "sources", "shapes"} {
		dirs := map[string][]string{"roots": c.Roots, "sources": slices.Sorted(maps.Values(c.Sources)), "shapes": c.Shapes}[key]
		for _, dir := range dirs {
			if !filepath.IsLocal(filepath.FromSlash(Clean(dir))) {
				return yamldoc.Errorf(c.at(key), "%s leads outside the repository; only a flag may do that", dir)
			}
		}
	}
	return nil
}

// Clean returns one of the file's paths as a file system takes it. A leading slash is the repository's root.
func Clean(dir string) string { return path.Clean(strings.TrimLeft(dir, "/")) }

// CheckOperators reports a pinned operator that the catalogue lacks. It is apart from Read, since the file can add to the catalogue.
func (c *Config) CheckOperators(catalogue *shapes.Catalogue) error {
	for _, name := range slices.Sorted(maps.Keys(c.OperatorVersions)) {
		if _, err := catalogue.Operator(name); err != nil {
			return yamldoc.InFile(c.Name, yamldoc.Errorf(c.at("operatorVersions", name), "%w", err))
		}
	}
	return nil
}
