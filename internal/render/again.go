package render

import (
	"context"
	"io/fs"
)

// With renders the same chart and profile with extra values, which replace r's Extra.
// It reads the files from fsys, or reuses r's chart if fsys is nil. Each call renders anew.
func (r *Result) With(ctx context.Context, fsys fs.FS, extra map[string]any) *Result {
	in := r.Input
	in.Extra = extra
	if fsys == nil {
		return r.Again(ctx, in)
	}
	in.FS = fsys
	return r.renderer.Render(ctx, in)
}

// Renderer returns the renderer that made r, so that other renders can share its parsed documents.
func (r *Result) Renderer() *Renderer { return r.renderer }

// Again renders the chart that r has loaded with another input, which is a changed copy of r's.
func (r *Result) Again(ctx context.Context, in Input) *Result {
	return r.renderer.run(ctx, job{Input: in, source: r.source, earlier: r})[0]
}

// Upgrade renders the same chart and values as an upgrade of the release in a cluster.
func (r *Result) Upgrade(ctx context.Context, cluster Cluster) *Result {
	in := r.Input
	in.Cluster = cluster
	return r.Again(ctx, in)
}
