package check

import (
	"cmp"
	"slices"

	"github.com/chartkit/chartkit/internal/check/defines"
	"github.com/chartkit/chartkit/internal/check/invalid"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/versions"
)

func invalidObjectCheck() Check {
	validator := new(invalid.Validator) // one for all renders, before and after a bump
	return Check{
		Name: "invalid-object", Default: finding.Warning, ErrorWhenNew: true, Reads: Renders,
		Summary: "The API server accepts every rendered object",
		Help: "The API server would refuse this object, or drop a part of it with a warning. " +
			"Correct the template, or the value that it takes the field from.",
		Run: eachChartOrManifests(func(s *subject) []finding.Finding {
			return s.inRenders(func(r *render.Result) []finding.Finding {
				return append(s.invalidObjects(validator, r), defines.Clashes(s.pass.Context, r)...)
			})
		}),
	}
}

// invalidObjects keeps values out of its messages, by which a bump tells a new finding from an old one.
func (s *subject) invalidObjects(validator *invalid.Validator, r *render.Result) (found []finding.Finding) {
	for i, problems := range validator.Validate(r.Objects, versions.Parse(r.KubeVersion).Minor()) {
		for _, p := range problems {
			if p.Outcome == invalid.RefusedByApply && !p.Outcome.RefusedUnder(r.Helm) {
				continue
			}
			fix := cmp.Or(p.Fix, "correct the field, or the value that it comes from")
			f := about(r.Objects[i], p.String(), fix, p.Field...)
			if p.Value != "" {
				f.Detail = "rendered value: " + p.Value
			}
			// What installs under every Helm of the chart is never an error.
			if !slices.ContainsFunc(s.results, func(r *render.Result) bool { return p.Outcome.RefusedUnder(r.Helm) }) {
				f.Severity = finding.Warning
			}
			found = append(found, f)
		}
	}
	return found
}
