package workflow

import (
	"context"

	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/report"
)

// Revendor makes the named entries, or all, and what is generated match the
// config. An entry whose version was changed by hand is bumped.
func Revendor(ctx context.Context, env project.Env, names []string, opts Options) (*report.Report, error) {
	return within(ctx, env, opts.access(), func(r *run) error {
		chosen, err := r.entries(names)
		if err != nil {
			return err
		}
		p := opts.plan()
		p.wholeProject = true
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
		return r.start(ctx, p, BumpOptions{Options: opts})
	})
}
