package render

import (
	"context"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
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
		return r.rerender(ctx, in)
	})
}

// Repeat returns a second render of the same input; a field that differs from r's is random.
// That is r itself where r failed, or where no template calls a random or time function.
func (r *Result) Repeat(ctx context.Context) *Result {
	return r.repeat.get(func() *Result {
		if !r.uses(callsRandom) {
			return r
		}
		return r.rerender(ctx, r.Input)
	})
}

// With renders the same chart and profile with extra values, which replace r's Extra.
// It reads the files from fsys, or reuses r's chart if fsys is nil. Each call renders anew.
func (r *Result) With(ctx context.Context, fsys fs.FS, extra map[string]any) *Result {
	in := r.Input
	in.Extra = extra
	if fsys == nil && r.Source != nil {
		return r.rerender(ctx, in)
	}
	if fsys != nil {
		in.FS = fsys
	}
	return r.renderer.Render(ctx, in)
}

// Renderer returns the renderer that made r, so that other renders can share its parsed documents.
func (r *Result) Renderer() *Renderer { return r.renderer }

func (r *Result) rerender(ctx context.Context, in Input) *Result {
	return r.renderer.run(ctx, job{in, func() (*Source, error) { return r.Source, nil }})[0]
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

// features are the things that make two renders of one chart and one set of values differ.
type features int

const (
	readsRevision features = 1 << iota
	callsRandom
)

var (
	action = regexp.MustCompile(`(?s)^\{\{(?:"(?:\\.|[^"\\\n])*"|.)*?\}\}`)
	// revisionWord also matches .Release as a whole, which a template can print.
	revisionWord = regexp.MustCompile(`IsUpgrade|IsInstall|Revision|\.Release[^.\w]`)
	// randomFunction includes keys and values, which give a map's entries in any order.
	randomFunction = regexp.MustCompile(`[^.$"\w](rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|shuffle|bcrypt|htpasswd|encryptAES|` +
		`now|ago|date|dateInZone|date_in_zone|htmlDate|htmlDateInZone|keys|values)\b`)
)

func (r *Result) uses(f features) bool {
	return r.Err == nil && r.Source != nil && (r.Source.uses()|valueFeatures(r.Overrides))&f != 0
}

// chartFeatures looks at every file and value, since `tpl` can run any of them.
func chartFeatures(c *chart.Chart) features {
	found := valueFeatures(c.Values)
	for _, files := range [][]*chart.File{c.Templates, c.Files} {
		for _, file := range files {
			found |= textFeatures(string(file.Data))
		}
	}
	for _, sub := range c.Dependencies() {
		found |= chartFeatures(sub)
	}
	return found
}

func valueFeatures(value any) (found features) {
	switch value := value.(type) {
	case string:
		return textFeatures(value)
	case map[string]any:
		for key, item := range value {
			found |= textFeatures(key) | valueFeatures(item)
		}
	case []any:
		for _, item := range value {
			found |= valueFeatures(item)
		}
	}
	return found
}

func textFeatures(text string) (found features) {
	for start := strings.Index(text, "{{"); start >= 0; start = strings.Index(text, "{{") {
		code := action.FindString(text[start:])
		if code == "" {
			break
		}
		if revisionWord.MatchString(code) {
			found |= readsRevision
		}
		if randomFunction.MatchString(code) {
			found |= callsRandom
		}
		text = text[start+len(code):]
	}
	return found
}

// run serves Result.again, which [Result.Repeat] replaces.
func run(ctx context.Context, results []*Result) {
	results[0].Objects = results[0].rerender(ctx, results[0].Input).Objects
}
