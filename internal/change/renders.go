package change

import "github.com/chartkit/chartkit/internal/render"

// OfRenders returns the change as it is for one release, which both versions have rendered with further values.
func (c *Change) OfRenders(old, now *render.Result) *Change {
	return &Change{
		Before: c.Before.withRender(old), After: c.After.withRender(now),
		TwoCharts: c.TwoCharts, Outside: c.Outside, formerPaths: c.formerPaths,
	}
}

// OfOldRender returns the change that upgrades a release to the very version and values that it has.
func (c *Change) OfOldRender(old *render.Result) *Change {
	return &Change{
		Before: c.Before.withRender(old), After: c.Before.withRender(old), TwoCharts: c.TwoCharts,
		formerPaths: map[string]string{old.Chart.Path: old.Chart.Path},
	}
}

func (s *State) withRender(r *render.Result) *State {
	return &State{
		Files: s.Files, Config: s.Config, Renderer: s.Renderer, installs: s.installs,
		renders: func() []*render.Result { return []*render.Result{r} },
	}
}
