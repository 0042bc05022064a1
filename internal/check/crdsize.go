package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
)

func crdSizeCheck() Check {
	return Check{
		Name: finding.CRDSize, Default: finding.Warning, Reads: Renders,
		Summary: "CRDs fit client-side kubectl apply",
		Help: "Client-side kubectl apply stores the object in an annotation of at most 256 KiB. " +
			"Install the CRD with Helm or `kubectl apply --server-side`.",
		Run: eachChart((*subject).crdSize),
	}
}

const (
	// annotationLimit is what all annotations of an object may total.
	annotationLimit = 262_144
	lastApplied     = "kubectl.kubernetes.io/last-applied-configuration"
	// maxEscape is the most bytes of JSON that one byte of YAML turns into, as < does.
	maxEscape = 6
)

// crdSize reports each CRD once, at its largest: profiles often differ by an annotation.
func (s *subject) crdSize() []finding.Finding {
	var found []finding.Finding
	largest, sizes, measured := map[string]*render.Object{}, map[string]int{}, map[string]bool{}
	for _, r := range s.results {
		for _, o := range r.Objects {
			if !o.IsCRD() || measured[o.Text] || !mayBeLarge(o.Text) {
				continue
			}
			measured[o.Text] = true
			if size := appliedSize(o); size > max(annotationLimit, sizes[o.Name]) {
				largest[o.Name], sizes[o.Name] = o, size
			}
		}
	}
	for name, o := range largest {
		message := fmt.Sprintf("needs %s bytes of annotations under client-side kubectl apply, and the limit is %s", thousands(sizes[name]), thousands(annotationLimit))
		fix := fmt.Sprintf("install it with Helm or `kubectl apply --server-side`, and excuse it with `checks: {crd-size: {ignore: [%s]}}`", name)
		found = append(found, about(o, message, fix))
	}
	return found
}

// mayBeLarge is false where the text alone shows that the CRD fits. An anchor lets it grow without bound.
func mayBeLarge(text string) bool {
	return len(text)*(maxEscape+1) > annotationLimit || strings.Contains(text, "&")
}

// appliedSize returns what the object's annotations total once kubectl has stored its JSON in one.
func appliedSize(o *render.Object) int {
	size := len(lastApplied) + len(manifest.JSON(o.Data)) + len("\n")
	for key, value := range manifest.TextMap(o.Data, "metadata", "annotations") {
		size += len(key) + len(value)
	}
	return size
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
