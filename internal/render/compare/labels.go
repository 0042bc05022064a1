package compare

import (
	"slices"
	"strings"
)

// versionKeys are labels and annotations that hold nothing but a version.
var versionKeys = []string{"helm.sh/chart", "app.kubernetes.io/version", "controller-gen.kubebuilder.io/version"}

// isVersionLabel reports whether f is a label or annotation that follows one of the chart's versions, or the
// checksum of another object, whose change is reported itself.
func isVersionLabel(f Field, oldVersions, newVersions []string) bool {
	n := len(f.Path)
	if n < 3 || f.Path[n-3] != "metadata" || f.Path[n-2] != "labels" && f.Path[n-2] != "annotations" {
		return false
	}
	before, wasText := f.Old.(string)
	after, isText := f.New.(string)
	if !wasText || !isText {
		return false
	}
	if key := f.Path[n-1]; slices.Contains(versionKeys, key) || strings.Contains(key, "checksum") {
		return true
	}
	for i := range min(len(oldVersions), len(newVersions)) {
		from, to := asLabel(strings.TrimPrefix(oldVersions[i], "v")), asLabel(strings.TrimPrefix(newVersions[i], "v"))
		if from != "" && strings.ReplaceAll(asLabel(before), from, to) == asLabel(after) {
			return true
		}
	}
	return false
}

// asLabel spells a version as charts do in a label, which cannot hold a plus sign.
func asLabel(version string) string { return strings.ReplaceAll(version, "+", "_") }
