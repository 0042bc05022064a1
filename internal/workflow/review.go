package workflow

import (
	"context"
	"io/fs"
	"slices"

	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
)

// review fills in the bump's report, and runs the checks on the project as planned.
func (r *run) review(ctx context.Context, before *config.Config, moves []*move) error {
	renderer := new(render.Renderer)
	oldFiles, before := r.beforeMoves(before, moves)
	pass := &check.Pass{
		Snapshot: check.NewSnapshot(ctx, renderer, r.Files, r.scope.of(r.Config)),
		Before:   check.NewSnapshot(ctx, renderer, oldFiles, r.scope.of(before)),
		Context:  ctx, Project: r.Project,
	}
	go pass.Before.Renders()
	moves = slices.DeleteFunc(slices.Clone(moves), func(m *move) bool { return m.carried == nil })
	var all []check.Move
	for _, m := range moves {
		all = append(all, check.Move{Entry: r.Config.Entry(m.Name), Old: m.base, New: m.next, Notes: m.findings()})
	}
	pass.Moves = slices.DeleteFunc(slices.Clone(all), r.standsAlone)
	r.found(pass.RunAndDescribe(check.All(), r.report.Bump)...)
	for i, m := range moves {
		judge := pass
		if alone := r.unrendered(pass, all[i]); alone != nil {
			r.reviewAlone(pass, alone)
			if r.standsAlone(all[i]) {
				judge = alone
			}
		}
		moved := m.outcome()
		r.keepIneffective(judge, all[i], &moved)
		moved.Values = judge.ValueChanges(all[i])
		r.report.Bump.Vendor = append(r.report.Bump.Vendor, moved)
	}
	return ctx.Err()
}

// beforeMoves returns the project that a bump is compared with: the one on disk, whose config is given. What a git
// merge leaves on disk was never installed, so there it is the commit that the patches come from.
func (r *run) beforeMoves(onDisk *config.Config, moves []*move) (fs.FS, *config.Config) {
	for _, m := range moves {
		if m.rebase == nil || m.rebase.Commit == "" {
			continue
		}
		if old, err := r.atRevision(m.rebase.Commit); err == nil {
			return old.files, old.config
		}
	}
	return r.Files.Unplanned(), onDisk
}
