// Package check judges rendered charts.
//
// Invariants:
//   - Every finding of every wanted check comes in one run, with its fix, in a fixed order.
//   - What several renders of a chart have in common is said once.
//   - A render that fails is one finding; checks that need its objects pass over it.
package check

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/generate/crds"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
)

// subject is one chart with all its renders.
type subject struct {
	fsys    fs.FS
	cfg     *config.Config
	chart   *config.Chart
	results []*render.Result
	// source is nil where the chart does not load; then only the render check runs.
	source *render.Source
}

// Charts runs the checks that want admits on the results of [render.All].
func Charts(ctx context.Context, fsys fs.FS, cfg *config.Config, results []*render.Result, want func(check string) bool) []finding.Finding {
	checks := map[string]func(*subject) []finding.Finding{
		finding.Render:      (*subject).render,
		finding.Values:      (*subject).values,
		finding.Expect:      (*subject).expect,
		finding.CRDs:        (*subject).crds,
		finding.CRDSize:     (*subject).crdSize,
		finding.ReleaseSize: (*subject).releaseSize,
		finding.RemovedAPI:  (*subject).removedAPI,
		finding.UnusedValue: (*subject).unusedValue,
	}
	var (
		all     []finding.Finding
		mu      sync.Mutex
		running sync.WaitGroup
	)
	for _, s := range subjects(fsys, cfg, results) {
		for name, check := range checks {
			if !want(name) || ctx.Err() != nil || s.source == nil && name != finding.Render {
				continue
			}
			running.Go(func() {
				found := check(s)
				mu.Lock()
				defer mu.Unlock()
				for _, f := range found {
					f.Check = name
					all = append(all, f)
				}
			})
		}
	}
	running.Wait()
	return finding.Sorted(all)
}

func subjects(fsys fs.FS, cfg *config.Config, results []*render.Result) []*subject {
	var all []*subject
	for i, r := range results {
		if i == 0 || r.Chart != results[i-1].Chart {
			all = append(all, &subject{fsys: fsys, cfg: cfg, chart: r.Chart, source: r.Source})
		}
		last := all[len(all)-1]
		last.results = append(last.results, r)
	}
	return all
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

func (s *subject) crds() []finding.Finding {
	if s.chart.CRDs == "" {
		return nil
	}
	return crds.Check(s.fsys, s.cfg, s.results)
}
