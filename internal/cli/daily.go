package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/workflow"
	"github.com/chartkit/chartkit/pkg/patch"
)

const forceHelp = "set uncaptured edits aside in .chartkit/saved, and replace a schema that chartkit did not write"

func (a *app) revendor() *cobra.Command {
	var opts workflow.Options
	c := &cobra.Command{
		Use:   "revendor [NAME...]",
		Short: "Make vendored trees, dependency entries, schema and docs match the config",
		Long: `Revendor makes each vendored tree equal its pinned upstream plus its patches, then updates
the parent's dependency entries, Chart.lock, the schema and the docs. Where someone changed
a version in chartkit.yaml by hand, it is a bump. It never overwrites an uncaptured edit.`,
		Example: `  chartkit revendor
  chartkit revendor kueue --offline`,
		ValidArgsFunction: a.completes(math.MaxInt, (*config.Config).VendorNames),
		Annotations:       map[string]string{moreFormats: "markdown"},
	}
	c.Flags().BoolVar(&opts.Force, "force", false, forceHelp)
	return a.runs(c, func(ctx context.Context, env project.Env, args []string) (*report.Report, error) {
		return workflow.Revendor(ctx, env, args, opts)
	})
}

func (a *app) bump() *cobra.Command {
	var opts workflow.Options
	var resume, abort bool
	c := &cobra.Command{
		Use:   "bump NAME [VERSION]",
		Short: "Move a vendored chart or a pin to another version",
		Long: `Bump carries the patches onto the new upstream, writes the version to every place of the
pin, regenerates the schema and docs, and runs the checks. VERSION is exact, a range or
"latest"; without one, the pin's first place says which.

On a conflict nothing changes. Settle the markers in .chartkit/work/NAME, then continue.`,
		Example: `  chartkit bump kueue 0.15.0
  chartkit bump kueue                  # follow go.mod
  chartkit bump kueue '~0.15' --dry-run --format markdown
  chartkit bump --continue`,
		Args: func(c *cobra.Command, args []string) error {
			if opts.Prefer != "" && opts.Prefer != patch.Ours && opts.Prefer != patch.Upstream {
				return fmt.Errorf("--prefer takes %s or %s", patch.Ours, patch.Upstream)
			}
			if !resume && !abort {
				return takes(1, 2)(c, args)
			}
			if len(args) > 0 || opts.Prefer != "" || opts.Refetch || abort && (resume || opts.DryRun) {
				return errors.New("--continue and --abort act on the bump that is waiting, and take no name, version or other choice")
			}
			return nil
		},
		ValidArgsFunction: a.completes(1, (*config.Config).BumpNames),
		Annotations:       map[string]string{moreFormats: "markdown"},
	}
	flags := c.Flags()
	flags.BoolVar(&opts.DryRun, "dry-run", false, "report what would happen, and write nothing")
	flags.BoolVar(&resume, "continue", false, "finish the bump whose conflicts you have settled")
	flags.BoolVar(&abort, "abort", false, "give up the bump that stopped on a conflict")
	flags.StringVar((*string)(&opts.Prefer), "prefer", "", "`SIDE` that wins where both changed one scalar or version: ours or upstream")
	flags.BoolVar(&opts.Refetch, "refetch", false, "accept new content that the source has under a locked version")
	flags.BoolVar(&opts.Force, "force", false, forceHelp)
	offers(c, "prefer", string(patch.Ours), string(patch.Upstream))
	return a.runs(c, func(ctx context.Context, env project.Env, args []string) (*report.Report, error) {
		switch {
		case abort:
			return workflow.Abort(ctx, env)
		case resume:
			return workflow.Continue(ctx, env, opts)
		}
		name, version, _ := strings.Cut(strings.Join(args, "@"), "@")
		return workflow.Bump(ctx, env, name, version, opts)
	})
}

func (a *app) capture() *cobra.Command {
	var topic string
	c := &cobra.Command{
		Use:   "capture NAME [--patch TOPIC]",
		Short: "Turn your edits of a vendored tree into a patch",
		Long: `Capture writes the edits of a vendored tree into TOPIC.patch, new or existing. A new patch is
applied last. Without --patch, each edit goes to the one patch that wrote those lines.`,
		Example: `  chartkit capture kueue --patch slow-shutdown
  chartkit capture kueue`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completes(1, (*config.Config).VendorNames),
	}
	c.Flags().StringVar(&topic, "patch", "", "capture into `TOPIC`.patch")
	_ = c.RegisterFlagCompletionFunc("patch", a.completeTopic)
	return a.runs(c, func(ctx context.Context, env project.Env, args []string) (*report.Report, error) {
		return workflow.Capture(ctx, env, args[0], topic)
	})
}

func (a *app) completeTopic(_ *cobra.Command, args []string, _ string) (topics []string, _ cobra.ShellCompDirective) {
	root, cfg := a.config()
	if v := cfg.Entry(strings.Join(args, "")); v != nil {
		names, _ := filepath.Glob(filepath.Join(root, v.Patches, "*.patch"))
		for _, name := range names {
			topics = append(topics, strings.TrimSuffix(filepath.Base(name), ".patch"))
		}
	}
	return topics, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) generate() *cobra.Command {
	var force bool
	c := &cobra.Command{
		Use:     "generate",
		Short:   "Write values.schema.json, the README and plain CRD copies",
		Example: "  chartkit generate",
		Args:    takes(0, 0),
	}
	c.Flags().BoolVar(&force, "force", false, "replace a schema that chartkit did not write, after saving it in .chartkit/saved")
	return a.runs(c, func(ctx context.Context, env project.Env, _ []string) (*report.Report, error) {
		return workflow.Generate(ctx, env, force)
	})
}

func (a *app) verify() *cobra.Command {
	var opts workflow.VerifyOptions
	long := "Verify runs every check. It reads only the repository, and writes nothing.\n\nChecks:"
	for _, name := range finding.VerifyNames() {
		check, _ := finding.Lookup(name)
		long += fmt.Sprintf("\n  %-13s %s", name, check.Summary)
	}
	c := &cobra.Command{
		Use:   "verify",
		Short: "Check that nothing has drifted",
		Long:  long,
		Example: `  chartkit verify
  chartkit verify --format github
  chartkit verify --only vendor,pin`,
		Args:        takes(0, 0),
		Annotations: map[string]string{moreFormats: "github sarif"},
	}
	c.Flags().StringSliceVar(&opts.Only, "only", nil, "run only these `CHECKS`")
	c.Flags().StringSliceVar(&opts.Skip, "skip", nil, "leave out these `CHECKS`")
	c.Flags().BoolVar(&opts.Upstream, "upstream", false, "also download each source, and compare it with the lock")
	offers(c, "only", finding.VerifyNames()...)
	offers(c, "skip", finding.VerifyNames()...)
	return a.runs(c, func(ctx context.Context, env project.Env, _ []string) (*report.Report, error) {
		return workflow.Verify(ctx, env, opts)
	})
}
