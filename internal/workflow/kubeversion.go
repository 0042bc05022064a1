package workflow

import (
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/text/versions"
)

// newestKubeVersion returns the newest Kubernetes, up to that of the linked libraries,
// that lies in the kubeVersion ranges of charts.
func newestKubeVersion(ranges ...string) string {
	for minor := versions.Parse(render.DefaultKubeVersion()).Minor(); minor > 0; minor-- {
		version := fmt.Sprintf("1.%d.0", minor)
		if !slices.ContainsFunc(ranges, func(text string) bool { return text != "" && !versions.InRange(text, version) }) {
			return version
		}
	}
	return render.DefaultKubeVersion()
}
