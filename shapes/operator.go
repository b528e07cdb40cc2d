package shapes

import (
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Operator is a controller whose kinds are catalogued.
type Operator struct {
	Name string
	// Repository is OWNER/NAME on GitHub.
	Repository string
	// Versions are those that were read, oldest first. An operator known only from a user's files has none.
	Versions []string

	charts []chart
	images []string
}

type operatorFile struct {
	Version    int      `yaml:"version"`
	Operator   string   `yaml:"operator"`
	Repository string   `yaml:"repository"`
	Versions   []string `yaml:"versions"`
	Charts     []chart  `yaml:"charts"`
	Images     []string `yaml:"images"`
}

type chart struct {
	Name string `yaml:"name"`
	// Installs maps the first chart version that installs an operator version to that version.
	// Without it, the chart's version is the operator's.
	Installs map[string]string `yaml:"installs"`
}

func parseOperator(text []byte) (*Operator, error) {
	var file operatorFile
	root, err := yamldoc.Versioned(text, formatVersion, &file)
	if err != nil {
		return nil, err
	}
	if file.Operator == "" || len(file.Versions) == 0 {
		return nil, yamldoc.Errorf(root, "an operator needs operator and versions")
	}
	named := slices.Clone(file.Versions)
	for _, chart := range file.Charts {
		named = slices.AppendSeq(slices.AppendSeq(named, maps.Keys(chart.Installs)), maps.Values(chart.Installs))
	}
	for _, version := range named {
		if _, err := semver.NewVersion(version); err != nil {
			return nil, yamldoc.Errorf(root, "%q is not a version", version)
		}
	}
	slices.SortFunc(file.Versions, compareVersions)
	return &Operator{Name: file.Operator, Repository: file.Repository, Versions: file.Versions, charts: file.Charts, images: file.Images}, nil
}

func compareVersions(a, b string) int { return versionOf(a).Compare(versionOf(b)) }

// Newest returns the newest catalogued version, or "" when there is none.
func (o *Operator) Newest() string {
	if len(o.Versions) == 0 {
		return ""
	}
	return o.Versions[len(o.Versions)-1]
}

// Artifacts lists the names of the charts and images that install the operator.
func (o *Operator) Artifacts() []string {
	names := slices.Clone(o.images)
	for _, chart := range o.charts {
		names = append(names, chart.Name)
	}
	return names
}

// InstalledBy returns the operator's version or range, given a chart or an image with its version,
// range or tag. It returns "" when the artifact is another program's or its version says nothing.
func (o *Operator) InstalledBy(artifact, version string) string {
	named := func(name string) bool { return artifact == name || strings.HasSuffix(artifact, "/"+name) }
	if ValidateVersion(version) != nil {
		return ""
	}
	// An image's address can end in the chart's name, and its tag is still no version of the chart.
	isImage := slices.ContainsFunc(o.images, named) && strings.Contains(artifact, "/") && !strings.HasPrefix(artifact, "oci://")
	for _, chart := range o.charts {
		if named(chart.Name) && !isImage {
			return chart.operatorVersion(version)
		}
	}
	if slices.ContainsFunc(o.images, named) {
		return strings.TrimPrefix(version, "v")
	}
	return ""
}

func (c chart) operatorVersion(chartVersion string) string {
	if len(c.Installs) == 0 {
		return strings.TrimPrefix(chartVersion, "v")
	}
	firsts := slices.SortedFunc(maps.Keys(c.Installs), compareVersions)
	within, _ := versionsIn(chartVersion, firsts)
	var installed []string
	for _, version := range within {
		for _, first := range slices.Backward(firsts) {
			if (Span{Since: first}).contains(version) {
				installed = append(installed, c.Installs[first])
				break
			}
		}
	}
	return strings.Join(slices.Compact(installed), " || ")
}
