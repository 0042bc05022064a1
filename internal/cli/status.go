package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/chartkit/chartkit/internal/project/config"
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
