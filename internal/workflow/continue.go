package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/report"
)

// Continue takes up a bump that stopped on a conflict, with the work tree as a person left it.
func Continue(ctx context.Context, env project.Env, opts Options) (*report.Report, error) {
	return within(ctx, env, opts.access(), func(r *run) error {
		p, err := r.pending()
		if err != nil {
			return err
		} else if p == nil {
			return errors.New("no bump is waiting on a conflict; start one with `chartkit bump NAME VERSION`")
		}
		p.Force = p.Force || opts.Force
		r.report.Bump = &report.Bump{}
		moves, err := r.prepare(ctx, p)
		if err != nil {
			return err
		}
		for _, m := range moves {
			if err := r.resume(m); err != nil {
				return err
			}
		}
		if r.report.Conflicted() {
			r.report.Bump, r.report.Summary, r.report.Next = nil, "conflict markers remain; nothing was changed", nextOnConflict(moves)
			return nil
		}
		if err := r.dropPending(); err != nil {
			return err
		}
		return r.finish(ctx, p, moves, opts.DryRun)
	})
}

// Abort gives up a bump that stopped on a conflict. Files that were edited in its work tree are saved.
func Abort(ctx context.Context, env project.Env) (*report.Report, error) {
	return within(ctx, env, project.Write, func(r *run) error {
		if !r.Files.Exists(pendingFile) {
			return errors.New("no bump is waiting on a conflict, so there is nothing to abort")
		}
		// A plan that cannot be read must not keep a user from aborting.
		if p, err := r.pending(); err != nil || r.hasEdits(p) {
			work, err := r.Files.ReadReplaceable(workDir, nil)
			if err != nil {
				return err
			}
			saved := fmt.Sprintf("%s/work-%.8s", project.SavedDir, work.Digest()[len("sha256:"):])
			if err := r.Files.WriteTree(saved, work); err != nil {
				return err
			}
			r.report.Say("saved the edited work tree in %s", saved)
		}
		r.report.Summary = "the bump is given up; the project is as it was"
		if err := r.dropPending(); err != nil {
			return err
		}
		return r.commit(ctx)
	})
}
