package workflow

import (
	"fmt"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/text/versions"
)

// newestKubeVersion returns the newest Kubernetes, up to that of the linked libraries, that a chart's range admits.
func newestKubeVersion(constraint string) string {
	for minor := versions.Parse(render.DefaultKubeVersion()).Minor(); minor > 0 && constraint != ""; minor-- {
		if version := fmt.Sprintf("1.%d.0", minor); versions.InRange(constraint, version) {
			return version
		}
	}
	return render.DefaultKubeVersion()
}
