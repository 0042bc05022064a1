package render

import (
	"context"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/pkg/tree"
)

// AloneDir is the folder that a chart has in [Renderer.Alone].
const AloneDir = "chart"

// Alone renders the chart in files without a project or a parent. It is lenient, since those may give what it requires.
func (r *Renderer) Alone(ctx context.Context, files tree.Tree, values map[string]any) *Result {
	metadata, _ := chart.Identify(AloneDir, files) // the render fails with the same error
	listed := &config.Chart{Path: AloneDir, KubeVersion: NewestKubeVersion(metadata.KubeVersion)}
	return r.Render(ctx, Input{FS: files.Under(AloneDir).FS(), Chart: listed, Extra: values, Lenient: true})
}
