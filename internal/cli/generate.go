package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/workflow"
)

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
