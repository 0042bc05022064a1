package config

import (
	"cmp"
	"slices"
	"strings"
)

// OwnCharts returns the charts that files may be generated in, with subcharts
// before the parents that read them. A vendored one changes through patches alone.
func (c *Config) OwnCharts() []*Chart {
	var charts []*Chart
	for i, chart := range c.Charts {
		if c.Owner(chart.Path) == nil {
			charts = append(charts, &c.Charts[i])
		}
	}
	depth := func(c *Chart) int { return strings.Count(c.Path, "/") }
	slices.SortStableFunc(charts, func(a, b *Chart) int { return cmp.Compare(depth(b), depth(a)) })
	return charts
}
