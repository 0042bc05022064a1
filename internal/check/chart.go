package check

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
)

// subject is one chart with all its renders.
type subject struct {
	pass    *Pass
	fsys    fs.FS
	cfg     *config.Config
	chart   *config.Chart
	results []*render.Result
	// source is nil where the chart does not load; then only the render check runs.
	source *render.Source
}

// subjects groups the renders by their chart.
func (p *Pass) subjects() []*subject {
	var all []*subject
	results := p.Renders()
	for i, r := range results {
		if i == 0 || r.Chart != results[i-1].Chart {
			all = append(all, &subject{pass: p, fsys: p.Files, cfg: p.Config, chart: r.Chart, source: r.Source})
		}
		last := all[len(all)-1]
		last.results = append(last.results, r)
	}
	return all
}

// eachChart makes a run function of a check of one chart. It skips charts that do not load.
func eachChart(check func(*subject) []finding.Finding) func(*Pass) []finding.Finding {
	return func(p *Pass) []finding.Finding {
		return inParallel(slices.DeleteFunc(p.subjects(), func(s *subject) bool { return s.source == nil }), check)
	}
}

// inRenders runs check on each render and merges equal findings. One that the
// default render does not have names the profiles that have it.
func (s *subject) inRenders(check func(*render.Result) []finding.Finding) []finding.Finding {
	var merged []finding.Finding
	profiles := map[finding.Finding][]string{}
	for _, r := range s.results {
		for _, f := range check(r) {
			if profiles[f] == nil {
				merged = append(merged, f)
			}
			profiles[f] = append(profiles[f], r.Name())
		}
	}
	for i, f := range merged {
		switch names := slices.Compact(profiles[f]); {
		case slices.Contains(names, config.DefaultProfile):
		case len(names) == 1:
			merged[i].Message += " (profile " + names[0] + ")"
		default:
			merged[i].Message += " (profiles " + strings.Join(names, ", ") + ")"
		}
	}
	return merged
}

// about starts a finding at the template of an object, as near to the field as it can.
func about(o *render.Object, message, fix string, field ...string) finding.Finding {
	return finding.Finding{File: o.File, Line: o.Line(field...), Subject: o.Name, Message: o.String() + " " + message, Fix: fix}
}
