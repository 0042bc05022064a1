package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/pkg/patch"
)

// Options steer a revendor or a bump.
type Options struct {
	// Force sets uncaptured edits aside, and replaces a schema that chartkit did not write.
	Force bool
	// DryRun reports, and writes nothing.
	DryRun bool
	// Refetch accepts new content under a locked version.
	Refetch bool
	Prefer  patch.Side
}

func (o Options) access() project.Access {
	if o.DryRun {
		return project.Read
	}
	return project.Write
}

func (o Options) plan() *plan {
	return &plan{Pins: map[string]string{}, Prefer: o.Prefer, Force: o.Force}
}

// Revendor makes the named entries, or all, and what is generated match the
// config. An entry whose version was changed by hand is bumped.
func Revendor(ctx context.Context, env project.Env, names []string, opts Options) (*report.Report, error) {
	return within(ctx, env, opts.access(), func(r *run) error {
		chosen, err := r.entries(names)
		if err != nil {
			return err
		}
		p := opts.plan()
		for _, v := range chosen {
			if r.editedVersion(v) {
				if err := r.moveVendor(ctx, p, v.Name, v.Version); err != nil {
					return err
				}
			}
		}
		for _, v := range chosen {
			if p.target(v.Name) == nil {
				p.Targets = append(p.Targets, &target{Name: v.Name, Version: v.Version})
			}
		}
		return r.start(ctx, p, opts.DryRun)
	})
}

// Bump moves a vendor entry or a pin to a version, a range or "latest". With
// none, it follows the pin's first place.
func Bump(ctx context.Context, env project.Env, name, version string, opts Options) (*report.Report, error) {
	return within(ctx, env, opts.access(), func(r *run) error {
		p := opts.plan()
		if v := r.Config.Entry(name); v != nil && opts.Refetch && version == "" {
			version = v.Version
		}
		if err := r.request(ctx, p, name, version); err != nil {
			return err
		}
		for _, t := range p.Targets {
			t.Refetch = opts.Refetch
		}
		r.report.Bump = &report.Bump{}
		return r.start(ctx, p, opts.DryRun)
	})
}

// start carries out a new plan.
func (r *run) start(ctx context.Context, p *plan, dryRun bool) error {
	moves, err := r.prepare(ctx, p)
	if err != nil {
		return err
	}
	if r.report.Bump != nil && !dryRun {
		if err := r.displacePending(); err != nil {
			return err
		}
	}
	return r.finish(ctx, p, moves, dryRun)
}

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
			if err := r.settle(m); err != nil {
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
		if p, err := r.pending(); err != nil || r.worked(p) {
			work, err := r.readWork(workDir)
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
