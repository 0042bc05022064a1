package cli

import (
	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/workflow"
)

func (a *app) initialise() *cobra.Command {
	return a.runs(&cobra.Command{
		Use:   "init [CHART...]",
		Short: "Write chartkit.yaml for existing charts, and vendor their dependencies",
		Long: `Init adopts the named chart folders, or all that it finds. It vendors their dependencies,
keeps hand edits of unpacked subcharts as a patch, and proposes pins where versions already
agree. A hand-written README or schema is left alone. Run it again to adopt more.`,
		Example: `  chartkit init
  chartkit init deploy/chart`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}, workflow.Init)
}
