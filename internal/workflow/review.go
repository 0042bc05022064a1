package workflow

import (
	"context"
	"slices"

	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/check/impact"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
)

// review fills in the bump's report, and runs the checks on the project as planned.
func (r *run) review(ctx context.Context, before *config.Config, moves []*move) error {
	renderer := new(render.Renderer)
	pass := &check.Pass{
		Snapshot: check.NewSnapshot(ctx, renderer, r.Files, r.Config),
		Before:   check.NewSnapshot(ctx, renderer, r.Files.Unplanned(), before),
		Context:  ctx, Project: r.Project,
	}
	go pass.Before.Renders()
	moves = slices.DeleteFunc(slices.Clone(moves), func(m *move) bool { return m.carried == nil })
	for _, m := range moves {
		pass.Moves = append(pass.Moves, check.Move{Entry: r.Config.Entry(m.Name), Old: m.base, New: m.next, Notes: m.findings()})
	}
	r.found(pass.Run(check.All())...)
	r.report.Bump.Images, r.report.Bump.Objects = impact.Renders(pass.Before.Renders(), pass.Renders())
	for i, m := range moves {
		moved := m.outcome()
		moved.Values = pass.ValueChanges(pass.Moves[i])
		r.report.Bump.Vendor = append(r.report.Bump.Vendor, moved)
	}
	return ctx.Err()
}
