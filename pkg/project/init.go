package project

import (
	"context"
	"errors"
	"io/fs"
	"maps"

	"github.com/chartkit/chartkit/internal/adopt"
	"github.com/chartkit/chartkit/internal/change"
	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/checkout"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/pkg/patch"
	"github.com/chartkit/chartkit/pkg/tree"
)

// InitOptions are those of `chartkit init`.
type InitOptions struct {
	// Charts are the paths of charts and manifests. With none, init adopts all that it finds.
	Charts []string
	// Declare gives each undeclared subchart an entry in its parent's dependencies.
	Declare bool
	// DryRun shows the plan, and writes nothing.
	DryRun bool
	// Force goes on where a render would change, or where a dependency cannot be fetched.
	Force bool
}

// Init adopts charts: it lists them in chartkit.yaml, vendors their dependencies, and proposes pins and settings.
func (p *Project) Init(ctx context.Context, opts InitOptions) (*Result, error) {
	// Among many charts, one whose render would change is left out, and the plan is made again without it.
	leftOut := adopt.ChangedRenders{}
	for {
		result, err := p.run(ctx, checkout.Create, func(d *change.Draft) (*report.Report, error) {
			c, err := adopt.Init(ctx, d, adopt.InitOptions{
				Charts: opts.Charts, Declare: opts.Declare, Force: opts.Force, LeftOut: leftOut,
			})
			if err != nil {
				return nil, err
			}
			return applyAdoption(ctx, d, c, opts.DryRun)
		})
		retry, ok := errors.AsType[adopt.LeaveOut](err)
		if !ok {
			return result, err
		}
		maps.Copy(leftOut, retry.ChangedRenders)
	}
}

// applyAdoption says what keeps verify from passing, and commits. A dry run keeps its actions, which are the plan,
// and shows the config.
func applyAdoption(ctx context.Context, d *change.Draft, c *change.Change, dryRun bool) (*report.Report, error) {
	adopt.SayWhatIsLeft(d, c.After, check.Run(ctx, &change.Change{After: c.After}, check.Options{}).Findings)
	c.StaleOutputs = nil // that is among what is left
	if !dryRun {
		return apply(ctx, d, c, false)
	}
	r := reportLog(d)
	r.Diff = string(patch.Diff("", configIn(d.Opened().Files), configIn(d.Files)).Bytes())
	r.Changed, r.Next = d.ChangedFiles(), nil
	r.Summary = countChanged(r.Changed, true) + " as said above; nothing was written"
	return r, ctx.Err()
}

// configIn returns a tree of just chartkit.yaml, which is empty where there is none yet.
func configIn(files fs.FS) tree.Tree {
	data, err := fs.ReadFile(files, config.FileName)
	if err != nil {
		return nil
	}
	return tree.Tree{config.FileName: {Data: data}}
}
