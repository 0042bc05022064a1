package check

import (
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/check/review"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
)

// upgrades compares each render of the version before with the upgrade to this one, once for all who ask.
func (p *Pass) upgrades() []*compare.Pair {
	type key struct{ before *Snapshot }
	return once(p.Snapshot, key{p.Before}, func() []*compare.Pair {
		after := p.Renders() // first, as the command has started on the version before
		return compare.Upgrades(p.Context, p.Before.Renders(), after)
	})
}

// Describe adds the images, objects and labels that differ from the version before to a report.
func (p *Pass) Describe(b *report.Bump) { review.Describe(b, p.upgrades()) }

// inUpgrades runs the check with that name on each pair of renders, and merges what a chart's profiles have in common.
func (p *Pass) inUpgrades(name string, check func(*compare.Pair) []finding.Finding) []finding.Finding {
	pairs, byChart := map[*render.Result]*compare.Pair{}, [][]*render.Result{}
	for _, pair := range p.upgrades() {
		if n := len(byChart); n == 0 || byChart[n-1][0].Chart != pair.New.Chart {
			byChart = append(byChart, nil)
		}
		pairs[pair.New], byChart[len(byChart)-1] = pair, append(byChart[len(byChart)-1], pair.New)
	}
	var found []finding.Finding
	for _, results := range byChart {
		found = slices.Concat(found, mergeFindings(results, func(r *render.Result) []finding.Finding { return check(pairs[r]) }))
	}
	for i, f := range found {
		if f.Subject != "" {
			found[i].Fix += fmt.Sprintf("; to accept it, add %s to checks.%s.ignore in %s", acceptance(f), name, config.FileName)
		}
	}
	return found
}

// acceptance returns the entry of `ignore` that excuses a finding for this version alone.
func acceptance(f finding.Finding) string {
	if f.Version == "" {
		return f.Subject
	}
	return f.Subject + "@" + f.Version
}
