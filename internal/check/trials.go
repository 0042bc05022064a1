package check

import (
	"cmp"
	"slices"
	"sync"

	"github.com/chartkit/chartkit/internal/change"
	"github.com/chartkit/chartkit/internal/check/trial"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
)

// inTrials runs checks on the template lines that the change touches and no profile reaches. It returns what newly
// breaks there, and is not among the findings of the profiles. It waits for those only once it has found something.
func (p *Pass) inTrials(checks []Check, ofProfiles func() []finding.Finding) []finding.Finding {
	checks = slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return !c.InTrials })
	if p.Before == nil || len(checks) == 0 {
		return nil
	}
	known := sync.OnceValue(func() map[identity]bool {
		known := map[identity]bool{}
		for _, f := range ofProfiles() {
			known[identify(f)] = true
		}
		return known
	})
	judge := func(old, now *render.Result, asUpgrade bool) (found []finding.Finding) {
		pass := newPass(p.Context, p.change.OfRenders(old, now))
		unchanged := newPass(p.Context, p.change.OfOldRender(old))
		for _, check := range checks {
			if asUpgrade || check.readsOneVersion() {
				found = append(found, pass.newlyBroken(check, unchanged)...)
			}
		}
		return slices.DeleteFunc(found, func(f finding.Finding) bool {
			return known()[identify(f)] || trial.Contains(ofProfiles(), f)
		})
	}
	found := inParallel(p.trialChanges(), func(c trial.Change) []finding.Finding { return c.Check(p.Context, judge) })
	// Where a patch breaks a render, the check of patches has said so.
	return slices.DeleteFunc(found, func(f finding.Finding) bool {
		return slices.ContainsFunc(ofProfiles(), func(other finding.Finding) bool {
			return other.Cause == trial.RenderFails && other.File == f.File && other.Line == f.Line
		})
	})
}

// newlyBroken returns what a check finds, and does not find in the version before, or in an upgrade from that to itself.
func (p *Pass) newlyBroken(check Check, unchanged *Pass) []finding.Finding {
	found := slices.DeleteFunc(p.find(check), func(f finding.Finding) bool {
		return f.Check == finding.Unchecked || cmp.Or(f.Severity, check.Default) == finding.Info
	})
	for i := range found {
		// It depends on whether anyone sets those values, so its step is not one for everyone.
		found[i].Severity, found[i].Step = finding.Warning, ""
	}
	if check.readsOneVersion() {
		found, _ = p.splitOld(check, found)
	} else if len(found) > 0 {
		always := unchanged.find(check)
		found = slices.DeleteFunc(found, func(f finding.Finding) bool {
			return slices.ContainsFunc(always, func(old finding.Finding) bool { return identify(old) == identify(f) })
		})
	}
	return found
}

// trialChanges returns each chart with the profiles that both of its versions render, under one Helm.
func (p *Pass) trialChanges() (changes []trial.Change) {
	upgrades := map[*render.Result]change.Upgrade{}
	var rendered []*render.Result
	for _, u := range p.upgradedRenders() {
		if cmp.Or(u.Old.Err, u.New.Err) == nil && !u.New.Kubectl() && !p.isOnlyForItsValues(u) {
			upgrades[u.New], rendered = u, append(rendered, u.New)
		}
	}
	for _, results := range byChart(rendered) {
		c := trial.Change{Patched: p.patchedLines(results[0].Chart.Path)}
		for _, now := range results {
			if now.Helm == results[0].Helm {
				c.Old, c.New = append(c.Old, upgrades[now].Old), append(c.New, now)
			}
		}
		changes = append(changes, c)
	}
	return changes
}

// isOnlyForItsValues reports whether two charts are compared with values that the user gave.
func (p *Pass) isOnlyForItsValues(u change.Upgrade) bool {
	return p.change.TwoCharts && u.New.Chart.CI != nil && !*u.New.Chart.CI
}
