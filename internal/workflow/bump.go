package workflow

import (
	"context"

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
