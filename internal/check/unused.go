package check

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/suggest"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

func unusedValueCheck() Check {
	return Check{
		Name: finding.UnusedValue, Default: finding.Warning, Reads: Renders,
		Summary: "Every override is a key that the subchart uses",
		Help: "The subchart neither defines nor reads this key, as when upstream renames it. " +
			"Remove it, or move it to the key that took its place.",
		Run: eachChart((*subject).unusedValue),
	}
}

// unusedValue looks at what the chart's values.yaml and its profiles give to subcharts.
func (s *subject) unusedValue() []finding.Finding {
	if len(s.source.Chart.Dependencies()) == 0 {
		return nil
	}
	top := newScope(s.source.Chart, nil, nil)
	layers := []layer{fileLayer(path.Join(s.chart.Path, "values.yaml"), s.source.Files["values.yaml"].Data, nil)}
	for i := range s.chart.Profiles {
		layers = append(layers, s.profileLayers(&s.chart.Profiles[i])...)
	}
	var found []finding.Finding
	for _, l := range layers {
		for _, pair := range yamlfile.Pairs(l.root) {
			if sub := top.subs[pair.Key.Value]; sub != nil {
				found = append(found, sub.unused(l, pair.Value, sub.prefix)...)
			}
		}
	}
	return found
}

// scope is a chart at its place in the values.
type scope struct {
	chart  *chart.Chart
	parent *scope
	prefix []string
	// subs holds the subcharts by name or alias.
	subs map[string]*scope
	// reads scans the templates, which only a key without a default calls for.
	reads func() *usage.Usage
}

func newScope(c *chart.Chart, parent *scope, prefix []string) *scope {
	s := &scope{chart: c, parent: parent, prefix: prefix, subs: map[string]*scope{}}
	s.reads = sync.OnceValue(func() *usage.Usage {
		var around []tree.Tree
		for p := parent; p != nil; p = p.parent {
			around = append(around, filesOf(p.chart, isLibrary))
		}
		return usage.Scan(filesOf(c, func(*chart.Chart) bool { return true }), around...)
	})
	for _, sub := range c.Dependencies() {
		for _, name := range valueKeys(c, sub) {
			s.subs[name] = newScope(sub, s, append(slices.Clip(prefix), name))
		}
	}
	return s
}

// valueKeys returns the keys under which a subchart gets its values.
func valueKeys(parent, sub *chart.Chart) []string {
	var keys []string
	for _, d := range parent.Metadata.Dependencies {
		if d.Name == sub.Name() && d.Alias != "" && chartutil.IsCompatibleRange(d.Version, sub.Metadata.Version) {
			keys = append(keys, d.Alias)
		} else if d.Name == sub.Name() && d.Alias == "" {
			keys = append(keys, d.Name)
		}
	}
	if keys == nil {
		return []string{sub.Name()}
	}
	return keys
}

// isLibrary picks the siblings whose helpers a subchart is likely to call. Reading
// all would take quadratic time, and what an unknown helper is given counts as used.
func isLibrary(c *chart.Chart) bool { return c.Metadata.Type == "library" }

// filesOf lays a chart out with the subcharts that with admits, unpacked.
func filesOf(c *chart.Chart, with func(*chart.Chart) bool) tree.Tree {
	files := tree.Tree{}
	for _, raw := range c.Raw {
		files[raw.Name] = tree.File{Data: raw.Data}
	}
	for _, sub := range c.Dependencies() {
		if !with(sub) {
			continue
		}
		for name, file := range filesOf(sub, with) {
			files["charts/"+sub.Name()+"/"+name] = file
		}
	}
	return files
}

// unused returns the outermost keys of node, which lies at key, that nothing uses.
func (s *scope) unused(l layer, node *yaml.Node, key []string) []finding.Finding {
	var found []finding.Finding
	for _, pair := range yamlfile.Pairs(node) {
		name, atRoot := pair.Key.Value, len(key) == len(s.prefix)
		inner := append(slices.Clip(key), name)
		switch {
		case atRoot && name == "global":
		case atRoot && s.subs[name] != nil:
			found = append(found, s.subs[name].unused(l, pair.Value, inner)...)
		case s.uses(inner):
			found = append(found, s.unused(l, pair.Value, inner)...)
		default:
			found = append(found, s.finding(l, pair.Key, inner))
		}
	}
	return found
}

// uses reports whether the chart defines the key, or it or a chart around it reads it.
func (s *scope) uses(key []string) bool {
	if s.defines(key[len(s.prefix):]) {
		return true
	}
	for at := s; at != nil; at = at.parent {
		if at.declares(key[len(at.prefix):]) {
			return true
		}
	}
	for at := s; at != nil; at = at.parent {
		if at.reads().Uses(key[len(at.prefix):]) {
			return true
		}
	}
	return false
}

// defines reports whether values.yaml has the key, or leaves a map above it for users to fill.
func (s *scope) defines(key []string) bool {
	values := s.chart.Values
	for _, step := range key {
		value, ok := values[step]
		if !ok {
			return false
		}
		if values, _ = value.(map[string]any); len(values) == 0 {
			break
		}
	}
	return true
}

// declares reports whether Chart.yaml names the key, or one above or below it, in a condition or an import.
func (s *scope) declares(key []string) bool {
	var named []string
	for _, d := range s.chart.Metadata.Dependencies {
		named = append(named, strings.Split(d.Condition, ",")...)
		for _, item := range d.ImportValues {
			child, parent := fmt.Sprint("exports.", item), ""
			if pair, ok := item.(map[string]any); ok {
				child, parent = fmt.Sprint(pair["child"]), fmt.Sprint(pair["parent"])
			}
			named = append(named, d.Name+"."+child, d.Alias+"."+child, parent)
		}
	}
	text := strings.Join(key, ".") + "."
	return slices.ContainsFunc(named, func(name string) bool {
		name = strings.TrimSpace(name) + "."
		return strings.HasPrefix(name, text) || strings.HasPrefix(text, name)
	})
}

func (s *scope) finding(l layer, at *yaml.Node, key []string) finding.Finding {
	subject, above := strings.Join(key, "."), key[len(s.prefix):len(key)-1]
	f := finding.Finding{
		File: l.file, Line: l.lineOf(at), Subject: subject,
		Message: fmt.Sprintf("%s does nothing: %s %s neither defines nor reads it", subject, s.chart.Name(), s.chart.Metadata.Version),
		Fix:     "remove it, or move it to the key that took its place",
	}
	read, _ := s.reads().Keys(above)
	if nearest, near := suggest.Nearest(at.Value, slices.Concat(slices.Sorted(maps.Keys(below(s.chart.Values, above))), read)); near {
		f.Fix = fmt.Sprintf("did you mean %q? If not, remove it", nearest)
	}
	return f
}
