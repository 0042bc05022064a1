package override

import (
	"context"

	"github.com/chartkit/chartkit/internal/effect"
	"github.com/chartkit/chartkit/internal/render"
)

// removal names the keys to take out of a profile's own values, and out of the chart's values.yaml.
type removal struct{ overrides, defaults [][]string }

func (o *Overrides) removalOf(settings []setting) (r removal) {
	for _, s := range settings {
		if s.layer == o.own {
			r.defaults = append(r.defaults, s.keys)
		} else {
			r.overrides = append(r.overrides, s.keys)
		}
	}
	return r
}

// from renders a profile again, without the keys.
func (r removal) from(ctx context.Context, p *render.Result) *render.Result {
	in := p.Input
	in.DropOverrides, in.DropDefaults = r.overrides, r.defaults
	return p.Again(ctx, in)
}

// effectOn returns what the keys do to a render, or why the chart does not render without them, even past
// `required` and `fail`.
func (r removal) effectOn(ctx context.Context, with *render.Result) (*effect.Effect, error) {
	without := r.from(ctx, with)
	if without.Refused {
		in := without.Input
		in.Lenient = true
		without = without.Again(ctx, in)
	}
	if without.Err != nil {
		return nil, without.Err
	}
	return effect.Of(without, with), nil
}
