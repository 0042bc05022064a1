package check

import (
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/change"
	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/check/override"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/vendored"
)

func staleOverrideCheck() Check {
	return Check{
		Name: finding.StaleOverride, Default: finding.Warning, Reads: TwoVersions,
		Summary: "An override does nothing any more, or something else",
		Help: "The chart changed under a value that the parent or a profile sets. " +
			"Move the value to the key that took its place, update it, or delete it to follow upstream.",
		Run: func(p *Pass) []finding.Finding {
			return inParallel(p.overrideChanges(), func(c *override.Change) []finding.Finding { return c.Stale(p.Context) })
		},
	}
}

// DefaultChanges returns how the defaults of a chart that a bump moved have changed.
func (r *Result) DefaultChanges(m *change.Move) override.DefaultChanges {
	for _, c := range r.pass.overrideChanges() {
		if changes, ok := c.Defaults(m.Entry.Path); ok {
			return changes
		}
	}
	old, oldErr := chart.New(m.Entry.Path, m.Old.Tree)
	now, newErr := chart.New(m.Entry.Path, m.New.Tree)
	if oldErr != nil || newErr != nil {
		return override.DefaultChanges{}
	}
	before, after := override.New(nil, usage.Of(old), nil), override.New(nil, usage.Of(now), nil)
	changes, _ := override.Compare(before, after).Defaults(now.Dir)
	return changes
}

// ChangedCharts returns the charts and subcharts whose version or defaults changed.
func (r *Result) ChangedCharts() (changed []override.ChangedChart) {
	for _, c := range r.pass.overrideChanges() {
		changed = append(changed, c.Charts()...)
	}
	return changed
}

// overrideChanges has an entry for each chart that loads on both sides.
func (p *Pass) overrideChanges() []*override.Change {
	return once(p.Snapshot, "override changes", func() (changes []*override.Change) {
		olds := map[string]*subject{}
		for _, s := range p.old().subjects() {
			olds[s.chart.Path] = s
		}
		for _, s := range p.subjects() {
			if old := olds[p.change.FormerPath(s.chart.Path)]; old != nil && old.source != nil && s.source != nil {
				c := override.Compare(old.overrides(), s.overrides())
				c.HeldBack = p.isHeldBack
				changes = append(changes, c)
			}
		}
		return changes
	})
}

// isHeldBack reports whether `resolve` keeps our value for a key of the vendored chart in dir.
func (p *Pass) isHeldBack(dir string, keys []string) bool {
	return slices.ContainsFunc(p.Config.Vendor, func(v config.Vendor) bool {
		return v.Path == dir && vendored.HoldsBack(&v, chart.ValuesFile, keys)
	})
}

// overrides is shared by the checks of values.
func (s *subject) overrides() *override.Overrides {
	return once(s.pass.Snapshot, "overrides of "+s.chart.Path, func() *override.Overrides {
		loaded := s.results[slices.IndexFunc(s.results, func(r *render.Result) bool { return r.Source != nil })]
		return override.New(s.fsys, loaded.Usage(), slices.DeleteFunc(slices.Clone(s.results), s.isUpstreamTest))
	})
}

// isUpstreamTest reports whether a render is that of a ci file which came with a vendored chart, and so holds no
// settings of the project.
func (s *subject) isUpstreamTest(r *render.Result) bool {
	if r.Profile == nil || r.Profile.Origin != config.FromCI {
		return false
	}
	return slices.ContainsFunc(s.cfg.Vendor, func(v config.Vendor) bool {
		inTree, ok := strings.CutPrefix(r.Profile.Values[0], v.Path+"/")
		return ok && !v.Owns(inTree, false)
	})
}
