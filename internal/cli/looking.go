package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/workflow"
)

func (a *app) status() *cobra.Command {
	return a.runs(&cobra.Command{
		Use:               "status [NAME...]",
		Short:             "Show each vendored tree's version, patches and uncaptured edits",
		Example:           "  chartkit status",
		ValidArgsFunction: a.completes(math.MaxInt, (*config.Config).VendorNames),
	}, workflow.Status)
}

func (a *app) diff() *cobra.Command {
	return a.runs(&cobra.Command{
		Use:               "diff NAME",
		Short:             "Print the uncaptured edits of a vendored tree",
		Example:           "  chartkit diff kueue",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completes(1, (*config.Config).VendorNames),
	}, func(ctx context.Context, env project.Env, args []string) (*report.Report, error) {
		return workflow.Diff(ctx, env, args[0])
	})
}

func (a *app) outdated() *cobra.Command {
	return a.runs(&cobra.Command{
		Use:               "outdated [NAME...]",
		Short:             "Ask the sources for newer releases",
		Example:           "  chartkit outdated --format json",
		ValidArgsFunction: a.completes(math.MaxInt, (*config.Config).VendorNames),
	}, workflow.Outdated)
}

func (a *app) images() *cobra.Command {
	var bump string
	c := &cobra.Command{
		Use:   "images",
		Short: "Print the images of every render, one a line",
		Example: `  chartkit images
  chartkit images --bump kueue@0.15.0   # mirror these before bumping`,
		Args: takes(0, 0),
	}
	c.Flags().StringVar(&bump, "bump", "", "print only what a bump of `NAME[@VERSION]` would add")
	_ = c.RegisterFlagCompletionFunc("bump", a.completes(1, (*config.Config).BumpNames))
	return a.runs(c, func(ctx context.Context, env project.Env, _ []string) (*report.Report, error) {
		if bump != "" {
			return workflow.NewImages(ctx, env, bump)
		}
		return workflow.Images(ctx, env)
	})
}

func (a *app) printVersion() *cobra.Command {
	return a.runs(&cobra.Command{
		Use:     "version",
		Short:   "Print chartkit's version",
		Example: "  chartkit version",
		Args:    takes(0, 0),
	}, func(context.Context, project.Env, []string) (*report.Report, error) {
		return &report.Report{OK: true, Version: a.version}, nil
	})
}
