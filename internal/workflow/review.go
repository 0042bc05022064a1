package workflow

import (
	"context"
	"path"
	"slices"

	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/check/impact"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// review fills in the bump's report, and runs the checks on the project as planned.
func (r *run) review(ctx context.Context, before *config.Config, moves []*move) error {
	old := make(chan []*render.Result, 1)
	go func() { old <- render.All(ctx, r.Files.Unplanned(), before) }()
	rendered := r.check(ctx, finding.VerifyNames(), true)
	r.report.Bump.Images, r.report.Bump.Objects = impact.Renders(<-old, rendered)
	for _, m := range moves {
		if m.carried == nil {
			continue
		}
		chart, moved := impact.Chart{Old: m.base.Tree, New: m.next.Tree}, m.outcome()
		moved.Values = chart.Values()
		moved.Values.Orphaned = r.reviewOverrides(m, chart)
		r.report.Bump.Vendor = append(r.report.Bump.Vendor, moved)
		r.found(m.findings()...)
	}
	return ctx.Err()
}

// reviewOverrides reports the parent's stale overrides of a subchart, and returns the orphaned ones.
// A file that cannot be read is passed over here, since the checks report it.
func (r *run) reviewOverrides(m *move, chart impact.Chart) (orphaned []string) {
	owner := r.Config.Parent(m.entry.Vendor)
	if owner == nil {
		return nil
	}
	parent, err := dependency.Open(r.Files, owner.Path)
	if err != nil {
		return nil
	}
	sub, _ := dependency.Identify(m.entry.Path, m.next.Tree)
	files := []string{path.Join(owner.Path, "values.yaml")}
	for _, profile := range owner.Profiles {
		files = append(files, profile.Values...)
	}
	for _, name := range files {
		data, _ := r.Files.ReadFile(name)
		values, _ := yamlfile.Parse(name, data)
		for _, entry := range parent.Named(sub.Name) {
			stale, lost := chart.Overrides(name, values, entry.Key())
			r.found(stale...)
			orphaned = append(orphaned, lost...)
		}
	}
	slices.Sort(orphaned)
	return slices.Compact(orphaned)
}
