package render

import (
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/text/versions"
)

// NewestKubeVersion returns the newest Kubernetes, up to that of the linked libraries,
// that lies in the kubeVersion ranges of charts.
func NewestKubeVersion(ranges ...string) string {
	for minor := versions.Parse(DefaultKubeVersion()).Minor(); minor > 0; minor-- {
		version := fmt.Sprintf("1.%d.0", minor)
		if !slices.ContainsFunc(ranges, func(text string) bool { return text != "" && !versions.InRange(text, version) }) {
			return version
		}
	}
	return DefaultKubeVersion()
}
