// Package installed tells which version of an operator a repository runs.
package installed

import (
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/walk"
	"github.com/fluxhealth/flux-health/shapes"
)

// Version returns the operator's version or range with a file that gives it, or "". An image says more than a chart.
func Version(operator *shapes.Operator, installs []walk.Install) (version, file string) {
	for _, images := range []bool{true, false} {
		var versions, files []string
		for _, install := range installs {
			version := operator.InstalledBy(install.Artifact, install.Version)
			if install.Image == images && version != "" && !slices.Contains(versions, version) {
				versions, files = append(versions, version), append(files, install.File)
			}
		}
		if version := strings.Join(versions, " || "); version != "" && shapes.ValidateVersion(version) == nil {
			return version, files[0]
		}
	}
	return "", ""
}
