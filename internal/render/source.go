package render

import (
	"io/fs"
	"sync"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/render/helm"
)

// source is a chart folder. All its renders share what is read from it, which happens on first use.
type source struct {
	chart  func() (*chart.Chart, error)
	loaded map[int]func() (helm.Chart, error)
	usage  func() *usage.Chart
	crds   sync.Map // of func() ([]*Object, error), by the prefix of a chart or subchart
}

// Usage returns what the templates of Source read, which must not be nil. All renders of one chart share it.
func (r *Result) Usage() *usage.Chart { return r.source.usage() }

func newSource(fsys fs.FS, dir string) *source {
	s := &source{chart: sync.OnceValues(func() (*chart.Chart, error) { return chart.Load(fsys, dir) })}
	s.usage = sync.OnceValue(func() *usage.Chart {
		c, _ := s.chart()
		return usage.Of(c)
	})
	loadWith := func(major int) func() (helm.Chart, error) {
		return sync.OnceValues(func() (helm.Chart, error) {
			c, err := s.chart()
			if err != nil {
				return nil, err
			}
			return helm.Version(major).Load(c)
		})
	}
	s.loaded = map[int]func() (helm.Chart, error){3: loadWith(3), 4: loadWith(4)}
	return s
}
