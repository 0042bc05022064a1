package deploy

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/check/invalid"
	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/helm"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/versions"
)

// digest stands for what Flux adds to the version of a chart that it takes from an OCIRepository.
// See "Chart reference" in its documentation of HelmRelease.
const digest = "+0a1b2c3d4e5f"

const (
	underFlux   = "where Flux adds +DIGEST to the chart's version"
	replacePlus = "pass .Chart.Version through `replace \"+\" \"_\"`"
)

// versionUse is an object with those of its lines that hold the chart's version.
type versionUse struct{ file, object, lines string }

func versionUseOf(o *manifest.Object, version string) versionUse {
	use := versionUse{file: o.Path(), object: o.String()}
	for line := range strings.Lines(o.Text) {
		if strings.Contains(line, version) {
			use.lines += line
		}
	}
	return use
}

// versionWithDigest notes the fields that take the chart's version as it is, and cannot hold a plus sign.
// It renders again only where a profile has a use of the version that no earlier one had.
func (n *Notes) versionWithDigest(ctx context.Context, r *render.Result) (found []finding.Finding) {
	// With a plus sign of its own, the version shows the same faults under Helm.
	if strings.Contains(r.Source.Version, "+") || !usesPlainVersion(r) {
		return nil
	}
	uses := make([]versionUse, len(r.Objects))
	isKnown := len(n.byUse) > 0
	for i, o := range r.Objects {
		uses[i] = versionUseOf(o, r.Source.Version)
		_, isSeen := n.byUse[uses[i]]
		isKnown = isKnown && (isSeen || uses[i].lines == "")
	}
	if isKnown {
		for _, use := range uses {
			found = append(found, n.byUse[use]...)
		}
		return found
	}

	in := r.Input
	in.ChartVersion = r.Source.Version + digest
	flux := r.Again(ctx, in)
	if flux.Err != nil {
		return failure(causeVersionDigest, r, flux.Err, "the chart fails "+underFlux, replacePlus)
	}
	faults := invalidFields(flux)
	for i, o := range flux.Objects {
		if len(flux.Objects) == len(uses) {
			n.byUse[uses[i]] = faults[o]
		}
		found = append(found, faults[o]...)
	}
	return found
}

// invalidFields returns the notes on the fields that the digest makes invalid.
func invalidFields(flux *render.Result) map[*manifest.Object][]finding.Finding {
	found := map[*manifest.Object][]finding.Finding{}
	note := func(o *manifest.Object, field manifest.Path) {
		message := fmt.Sprintf("has an invalid %s %s", compare.PathName(field), underFlux)
		found[o] = append(found[o], o.Finding(causeVersionDigest, message, replacePlus, field...))
	}
	objects := slices.DeleteFunc(slices.Clone(flux.Objects), func(o *manifest.Object) bool {
		return !strings.Contains(o.Text, digest)
	})
	workloads := flux.Workloads()
	for i, problems := range new(invalid.Validator).Validate(objects, versions.Parse(flux.KubeVersion).Minor()) {
		for _, p := range problems {
			if strings.Contains(p.Value, digest) {
				note(objects[i], p.Field)
			}
		}
		for _, image := range workloads[objects[i]].Images {
			if strings.Contains(manifest.Text(image.Value), digest) {
				note(objects[i], image.Path)
			}
		}
	}
	return found
}

// versionField finds each .Version but that of .Capabilities' KubeVersion and HelmVersion.
var versionField = regexp.MustCompile(`(^|[^n])\.Version\b`)

// usesPlainVersion spares a render to the many charts that replace the plus sign wherever they use a version.
func usesPlainVersion(r *render.Result) bool {
	isPlain := func(text []byte) bool {
		for line := range bytes.Lines(text) {
			if bytes.Contains(line, []byte(".Version")) && versionField.Match(line) && !replacesPlus.Match(line) {
				return true
			}
		}
		return false
	}
	inTemplates := func(c helm.Enabled) bool {
		for name, file := range c.Files {
			makesObjects := strings.HasPrefix(name, "templates/") && name != "templates/NOTES.txt"
			if (makesObjects || name == chart.ValuesFile) && isPlain(file.Data) {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(r.Merged.Charts, inTemplates) || isPlain([]byte(manifest.JSON(r.Overrides)))
}

var replacesPlus = regexp.MustCompile("replace\\s+[\"`]\\+")
