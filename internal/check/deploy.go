package check

import (
	"github.com/chartkit/chartkit/internal/check/deploy"
	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
)

func deployCheck() Check {
	return Check{
		Name: "deploy", Default: finding.Info, Reads: Renders,
		Summary: "The chart also works with Argo CD, Flux and --reuse-values, and its pods roll",
		Help: "This holds only for the way of deploying that the finding names. " +
			"If your users deploy that way, take its fix, and make the check a warning.",
		Run: deployNotes,
	}
}

func deployNotes(p *Pass) []finding.Finding {
	found := eachChart(func(s *subject) []finding.Finding {
		notes := deploy.NewNotes()
		return s.inRenders(func(r *render.Result) []finding.Finding { return notes.Render(p.Context, r) })
	})(p)
	if p.Before == nil {
		return found
	}
	return append(found, p.inUpgrades(func(pair *compare.Pair) []finding.Finding {
		return deploy.Upgrade(p.Context, pair)
	})...)
}
