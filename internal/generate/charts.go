package generate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/generate/docs"
	"github.com/chartkit/chartkit/internal/project/config"
)

// Charts returns the settings to generate the listed charts with, subcharts before the parents that read them.
// A vendored file changes through patches alone, so in a fork only the files that `own` names are turned on.
func Charts(cfg *config.Config) []config.Chart {
	charts := slices.Clone(cfg.Charts)
	for i := range charts {
		c := &charts[i]
		isVendored := func(name string) bool { return cfg.Owner(path.Join(c.Path, name)) != nil }
		c.Schema.Off = c.Schema.Off || isVendored(chart.SchemaFile)
		c.Schema.Modeline = c.Schema.Modeline && !isVendored(chart.ValuesFile)
		// The release before `own` generated nothing at all for a vendored chart.
		hasNoOwnFiles := isVendored(".") && len(cfg.Owner(c.Path).Own) == 0
		c.Docs.Off = c.Docs.Off || hasNoOwnFiles || cfg.Owner(cmp.Or(c.Docs.Output, path.Join(c.Path, docs.FileName))) != nil
	}
	depth := func(c config.Chart) int { return strings.Count(c.Path, "/") }
	slices.SortStableFunc(charts, func(a, b config.Chart) int { return cmp.Compare(depth(b), depth(a)) })
	return charts
}
