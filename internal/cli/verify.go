package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/check"
	api "github.com/chartkit/chartkit/pkg/project"
)

func (a *app) verify() *cobra.Command {
	var opts api.VerifyOptions
	long := "Verify runs every check, on the named charts or on the whole project.\n" +
		"It reads only the repository, and writes nothing.\n\nChecks:"
	for _, c := range check.OfVerify() {
		long += fmt.Sprintf("\n  %-16s %s", c.Name, c.Summary)
	}
	c := &cobra.Command{
		Use:   "verify [CHART...]",
		Short: "Check that nothing has drifted",
		Long:  long,
		Example: `  chartkit verify
  chartkit verify deploy/chart
  chartkit verify --format github
  chartkit verify --only vendor,pin`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		Annotations:       map[string]string{moreFormats: "github sarif"},
	}
	c.Flags().StringSliceVar(&opts.Only, "only", nil, "run only these `CHECKS`")
	c.Flags().StringSliceVar(&opts.Skip, "skip", nil, "leave out these `CHECKS`")
	c.Flags().BoolVar(&opts.Upstream, "upstream", false, "also download each source, and compare it with the lock")
	offers(c, "only", check.Names(check.OfVerify())...)
	offers(c, "skip", check.Names(check.OfVerify())...)
	return a.runs(c, onProject(func(ctx context.Context, p *api.Project, args []string) (*api.Result, error) {
		opts.Charts = args
		return p.Verify(ctx, opts)
	}))
}
