package stale

import (
	"regexp"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/outline"
	"github.com/chartkit/chartkit/internal/chart/template"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/pkg/tree"
)

var valuesPath = regexp.MustCompile(`\.Values\.(\w+(?:\.\w+)*)`)

// gone holds the values keys and defines that the old upstream had and the result lacks.
type gone struct{ keys, defines map[string]bool }

func (b *bump) goneNames() gone {
	g := gone{map[string]bool{}, map[string]bool{}}
	if !b.unchanged("values.yaml") {
		now, result := values(read(b.upstream, "values.yaml")), values(read(b.result, "values.yaml"))
		for name := range values(read(b.base, "values.yaml")) {
			_, inUpstream := now[name]
			_, inResult := result[name]
			g.keys[name] = !inUpstream && !inResult
		}
	}
	for _, name := range tree.Changed(b.base, b.upstream) {
		for _, define := range template.DefineNames(b.base[name].Data) {
			g.defines[define] = true
		}
	}
	for name, file := range b.result {
		if len(g.defines) > 0 && outline.KindOf(name) == outline.Template {
			for _, define := range template.DefineNames(file.Data) {
				delete(g.defines, define)
			}
		}
	}
	return g
}

// usedBy warns where our line reads a key or calls a define that upstream removed.
func (g gone) usedBy(f patched, i int) *Warning {
	if f.Kind != outline.Template {
		return nil
	}
	warn := func(what string) *Warning {
		return &Warning{
			Rule: "removed-name", Message: "the patch uses " + what + ", which upstream removed",
			Fix: "use what replaces it, and capture the edit", Detail: diff.Show(nil, f.Raw[i:i+1]),
		}
	}
	for _, name := range template.Calls(f.Lines[i].Actions) {
		if g.defines[name] {
			return warn("the define " + name)
		}
	}
	for _, m := range valuesPath.FindAllStringSubmatch(f.Raw[i], -1) {
		if g.keys[m[1]] && (f.From[i] < 0 || !strings.Contains(f.upstream.Raw[f.From[i]], m[0])) {
			return warn(m[0])
		}
	}
	return nil
}
