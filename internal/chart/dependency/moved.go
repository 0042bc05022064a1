package dependency

import (
	"io/fs"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Open is [chart.Load], until its callers have moved.
func Open(fsys fs.FS, dir string) (*chart.Chart, error) { return chart.Load(fsys, dir) }

// Identify is [chart.Identify], until its callers have moved.
func Identify(dir string, files tree.Tree) (chart.Metadata, error) { return chart.Identify(dir, files) }

// Satisfies is [chart.Satisfies], until its callers have moved.
func Satisfies(version, versionRange string) bool { return chart.Satisfies(version, versionRange) }
