package render

import (
	"context"
	"io/fs"
	"sync"
)

// Upgrade returns the same render as revision 2 of its release. That is r itself
// where r failed, or where no template can tell an upgrade from an install.
func (r *Result) Upgrade(ctx context.Context) *Result {
	return r.upgrade.get(func() *Result {
		if r.IsUpgrade || !r.uses(readsRevision) {
			return r
		}
		in := r.Input
		in.IsUpgrade = true
		return r.Again(ctx, in)
	})
}

// Repeat returns a second render of the same input at another time; a field that differs from r's is random.
// That is r itself where r failed, or where no template calls a random or time function.
func (r *Result) Repeat(ctx context.Context) *Result {
	return r.repeat.get(func() *Result {
		if !r.uses(callsRandom) {
			return r
		}
		in := r.Input
		in.later = true
		return r.Again(ctx, in)
	})
}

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
	return r.renderer.run(ctx, job{in, r.source})[0]
}

// lazyResult is a render that is made when it is first asked for.
type lazyResult struct {
	once   sync.Once
	result *Result
}

func (l *lazyResult) get(render func() *Result) *Result {
	l.once.Do(func() { l.result = render() })
	return l.result
}
