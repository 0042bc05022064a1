package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/workflow"
)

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
