package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/workflow"
	"github.com/chartkit/chartkit/pkg/patch"
)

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
