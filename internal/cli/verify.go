package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/workflow"
)

func (a *app) verify() *cobra.Command {
	var opts workflow.VerifyOptions
	long := "Verify runs every check. It reads only the repository, and writes nothing.\n\nChecks:"
	for _, c := range check.OfVerify() {
		long += fmt.Sprintf("\n  %-16s %s", c.Name, c.Summary)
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
	offers(c, "only", check.Names(check.OfVerify())...)
	offers(c, "skip", check.Names(check.OfVerify())...)
	return a.runs(c, func(ctx context.Context, env project.Env, _ []string) (*report.Report, error) {
		return workflow.Verify(ctx, env, opts)
	})
}
