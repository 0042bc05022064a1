// Package override checks the values that a project sets over a chart's defaults: in the parent's values.yaml and
// in profiles. It asks package usage what the templates read, which also covers what is turned off, and package
// effect what an override does to a render.
//
// Invariants:
//   - When unsure, an override counts as working, or the doubt is a finding.
//   - A key is called unused only if no render changes without it.
//   - Only charts and their renders are read, so the checks need no vendor entry.
package override

import (
	"io/fs"
	"slices"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/chart/values"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// Overrides are one chart of a project with everything that sets its values. They are safe for concurrent use.
type Overrides struct {
	top *usage.Chart
	// own is the top chart's values.yaml.
	own *Layer
	// layers start with own. A file that several profiles name is there once.
	layers   []*Layer
	profiles []profile
}

// profile is one set of values that the chart is installed with. Of its renders under two Helms, the first counts.
type profile struct {
	*render.Result
	// layers has the strongest first, and ends with the chart's values.yaml.
	layers []*Layer
}

// New returns the overrides of a chart that has the given renders.
func New(project fs.FS, c *usage.Chart, renders []*render.Result) *Overrides {
	o := &Overrides{own: &Layer{File: c.Path(chart.ValuesFile)}}
	o.layers = []*Layer{o.own}
	for _, r := range renders {
		if o.profile(r.Name()) != nil {
			continue
		}
		var layers []*Layer
		if !r.Implied() {
			layers = o.share(ProfileLayers(project, r.Profile))
		}
		o.profiles = append(o.profiles, profile{r, append(layers, o.own)})
	}
	var roots []*values.Node
	for _, l := range o.layers[1:] {
		roots = append(roots, l.root)
	}
	o.top = c.WithOverrides(roots...)
	o.own.root = o.top.Defaults()
	return o
}

// share adds the layers that are new, and returns the others as the ones that are known.
func (o *Overrides) share(layers []*Layer) []*Layer {
	for i, l := range layers {
		isSame := func(known *Layer) bool { return known.File == l.File && l.File != config.FileName }
		if at := slices.IndexFunc(o.layers[1:], isSame); at >= 0 {
			layers[i] = o.layers[1+at]
		} else {
			o.layers = append(o.layers, l)
		}
	}
	return layers
}

func (o *Overrides) profile(name string) *profile {
	if at := slices.IndexFunc(o.profiles, func(p profile) bool { return p.Name() == name }); at >= 0 {
		return &o.profiles[at]
	}
	return nil
}

// setting is one key in one layer.
type setting struct {
	*values.Node
	layer *Layer
	keys  []string
}

func (s setting) String() string { return fieldpath.Path(s.keys).String() }

// finding starts its message with the key.
func (s setting) finding(cause finding.Cause, message, fix string) finding.Finding {
	return finding.Finding{
		Cause: cause, File: s.layer.File, Line: s.layer.line(s.Node), Subject: s.String(),
		Message: s.String() + " " + message, Fix: fix,
	}
}

// walk visits the keys of the layers. It goes below a key if visit returns true.
func walk(layers []*Layer, visit func(setting) bool) {
	for _, l := range layers {
		l.root.WalkKeys(nil, func(keys []string, n *values.Node) bool { return visit(setting{n, l, keys}) })
	}
}

// isOverride tells the top chart's own defaults from what its values.yaml gives to subcharts.
func (o *Overrides) isOverride(s setting) bool {
	switch {
	case s.layer != o.own, s.keys[0] == usage.TagsKey:
		return true
	case s.keys[0] == usage.GlobalKey:
		return slices.ContainsFunc(o.top.All()[1:], func(sub *usage.Chart) bool { return !sub.Library })
	}
	return o.top.Subchart(s.keys[0]) != nil
}

// fallback returns the default that a setting replaces, or nil.
func (o *Overrides) fallback(keys []string, inValuesFile bool) *values.Node {
	if inValuesFile {
		return o.top.DefaultNode(keys, o.top)
	}
	return o.top.DefaultNode(keys, nil)
}
