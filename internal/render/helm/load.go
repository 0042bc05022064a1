package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// file is a file of a chart, with its path from the chart's folder.
type file struct {
	name string
	data []byte
}

// native is what the chart types of both libraries have in common.
type native[C any] interface {
	Name() string
	ChartFullPath() string
	Dependencies() []C
	AddDependency(...C)
}

// adapter is the part of loading, merging and rendering that each library does with its own chart type.
type adapter[C native[C]] interface {
	LoadFiles(files []file) (C, error)
	// Clone copies as much of a chart as merging changes, without its subcharts.
	Clone(c C) C
	// Identity is equal for a loaded chart and all copies of it.
	Identity(c C) any
	Defaults(c C) *map[string]any
	Entries(c C) []entry
	Coalesce(c C, overrides map[string]any) (map[string]any, error)
	SetTemplates(c C, templates []file)
	Render(c C, values map[string]any, cluster clients) (map[string]string, error)
}

// loaded is a chart in one library's type. It is never changed: each merge works on a copy.
type loaded[C native[C]] struct {
	adapter[C]
	top C
	// sources leads from a chart's identity back to what it was loaded from.
	sources map[any]*source
}

type source struct {
	chart     *chart.Chart
	templates []file
	// prepared has the templates as the engine gets them, for each kind of rewriting that a render has asked for.
	prepared sync.Map // of func() []file, by rewriting
}

// templatesFor returns the chart's templates as the engine gets them in one render.
func (s *source) templatesFor(f *functions) []file {
	prepare, _ := s.prepared.LoadOrStore(f.rewriting, sync.OnceValue(func() []file { return f.prepare(s.templates) }))
	return prepare.(func() []file)()
}

func load[C native[C]](a adapter[C], c *chart.Chart) (Chart, error) {
	l := &loaded[C]{adapter: a, sources: map[any]*source{}}
	var err error
	if l.top, err = l.load(c); err != nil {
		return nil, err
	}
	return l, nil
}

// load hands Helm's loader one chart at a time. Given the whole tree, it would
// order subcharts at random and forget which folder each came from.
func (l *loaded[C]) load(c *chart.Chart) (C, error) {
	var files, templates []file
	own := c.OwnFiles()
	for _, name := range own.Paths() {
		f := file{name, bytes.TrimPrefix(own[name].Data, []byte("\xef\xbb\xbf"))}
		if files = append(files, f); strings.HasPrefix(name, "templates/") {
			templates = append(templates, f)
		}
	}
	result, err := l.LoadFiles(files)
	if err != nil {
		return result, explainLoad(c, err)
	}
	l.sources[l.Identity(result)] = &source{chart: c, templates: templates}
	subcharts, err := c.Subcharts()
	if err != nil {
		return result, err
	}
	for _, sub := range subcharts {
		dependency, err := l.load(sub)
		if err != nil {
			return result, err
		}
		result.AddDependency(dependency)
	}
	return result, nil
}

func (l *loaded[C]) cloneTree(c C) C {
	twin := l.Clone(c)
	for _, sub := range c.Dependencies() {
		twin.AddDependency(l.cloneTree(sub))
	}
	return twin
}

func (l *loaded[C]) Merge(overrides map[string]any, dropped ...[]string) (*Merged, error) {
	top := l.cloneTree(l.top)
	if defaults := l.Defaults(top); len(dropped) > 0 {
		*defaults = Without(*defaults, dropped)
	}
	values, err := l.coalesce(top, overrides)
	if err != nil {
		return nil, explainMerge(l.sources[l.Identity(top)].chart, err)
	}
	m := &Merged{Values: values, Stored: l.Clone(top)}
	walk(top, nil, func(c C, keys []string) {
		m.Charts = append(m.Charts, Enabled{l.sources[l.Identity(c)].chart, keys, c.ChartFullPath()})
	})
	m.render = func(ctx context.Context, r Release) (map[string]string, error) {
		functions, top := newFunctions(r), l.cloneTree(top)
		walk(top, nil, func(c C, keys []string) {
			templates := l.sources[l.Identity(c)].templatesFor(functions)
			if len(keys) == 0 && r.Defines != "" {
				defines := functions.prepare([]file{{"templates/_chartkit.tpl", []byte(r.Defines)}})
				templates = slices.Concat(templates, defines)
			}
			l.SetTemplates(c, templates)
		})
		// Templates can change their values.
		output, err := l.Render(top, CopyValues(values), clients{ctx, r, functions})
		if err != nil {
			return nil, functions.restore(err)
		}
		maps.DeleteFunc(output, func(name, _ string) bool { return strings.HasSuffix(name, markerSuffix) })
		return output, nil
	}
	return m, nil
}

func walk[C native[C]](c C, keys []string, visit func(c C, keys []string)) {
	visit(c, keys)
	for _, sub := range c.Dependencies() {
		walk(sub, append(slices.Clip(keys), sub.Name()), visit)
	}
}

// explainLoad finds the file and line behind an error of Helm's loader.
func explainLoad(c *chart.Chart, err error) error {
	name, cause := chart.MetadataFile, strings.TrimPrefix(err.Error(), "validation: ")
	if rest, ok := strings.CutPrefix(cause, "cannot load "); ok {
		name, cause, _ = strings.Cut(rest, ": ")
	}
	root, err := c.ParseYAML(name)
	if _, ok := errors.AsType[*finding.Problem](err); ok {
		return err
	}
	line := yamlfile.UnreadableLine(root)
	for _, pair := range yamlfile.Pairs(root) {
		if strings.Contains(strings.ToLower(cause), "metadata."+strings.ToLower(pair.Key.Value)+" ") {
			line = pair.Key.Line
		}
	}
	return c.Problem(name, line, "Helm cannot load the file: "+cause, "correct "+name)
}

func explainMerge(c *chart.Chart, err error) error {
	cause := "the values cannot be merged: " + err.Error()
	if rest, ok := strings.CutPrefix(err.Error(), "type mismatch on "); ok {
		name, _, _ := strings.Cut(rest, ":")
		cause = fmt.Sprintf("the values of the subchart %s are not a map", name)
	}
	return c.Problem(chart.ValuesFile, 0, cause, "give each subchart a map of values, or leave its key out")
}
