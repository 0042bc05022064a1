package usage

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/values"
	"github.com/chartkit/chartkit/internal/template"
	"github.com/chartkit/chartkit/internal/template/trace"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// sources are the parsed templates that the charts of one tree share.
type sources struct {
	parsed          sync.Map // of func() *trace.File, by chartFile
	defines         func() *trace.Defines
	templatedValues func() []trace.TemplatedValue
}

type chartFile struct {
	chart *chart.Chart
	name  string
}

func (s *sources) parse(c *chart.Chart, name string) *trace.File {
	parse, _ := s.parsed.LoadOrStore(chartFile{c, name}, sync.OnceValue(func() *trace.File {
		return trace.Parse(c.Path(name), string(textfile.Decode(c.Files[name].Data)))
	}))
	return parse.(func() *trace.File)()
}

func isTemplate(name string) bool { return strings.HasPrefix(name, "templates/") }

// definesAround returns the defines of all charts that are installed with c, since Helm shares them.
func (s *sources) definesAround(c *chart.Chart) *trace.Defines {
	for c.Parent != nil {
		c = c.Parent
	}
	var files []*trace.File
	for _, each := range c.All() {
		for _, name := range each.Files.Paths() {
			if isTemplate(name) && template.MayDefine(textfile.Decode(each.Files[name].Data)) {
				files = append(files, s.parse(each, name))
			}
		}
	}
	return trace.NewDefines(files)
}

// input returns what the interpreter needs of a chart.
func (s *sources) input(c *Chart) trace.Chart {
	in := trace.Chart{Defines: s.defines(), Files: map[string]*trace.File{}}
	in.LacksDefines = slices.ContainsFunc(c.Chart.All(), func(sub *chart.Chart) bool { return len(sub.Missing()) > 0 })
	own := c.OwnFiles()
	for _, name := range own.Paths() {
		switch {
		case isTemplate(name):
			in.Templates = append(in.Templates, s.parse(c.Chart, name))
		case name != chart.ValuesFile && bytes.Contains(textfile.Decode(own[name].Data), []byte("{{")):
			in.Files[name] = s.parse(c.Chart, name)
		}
	}
	for _, v := range s.templatedValues() {
		if global := slices.Index(v.Keys, GlobalKey); global >= 0 {
			in.Values = append(in.Values, trace.TemplatedValue{Keys: v.Keys[global:], File: v.File})
		}
		if len(v.Keys) > len(c.Keys) && slices.Equal(v.Keys[:len(c.Keys)], c.Keys) {
			in.Values = append(in.Values, trace.TemplatedValue{Keys: c.Relative(v.Keys), File: v.File})
		}
	}
	return in
}

// templatedDefaults returns the texts with actions in the defaults of all charts.
func templatedDefaults(top *Chart) (found []trace.TemplatedValue) {
	for _, c := range top.All() {
		if bytes.Contains(textfile.Decode(c.Files[chart.ValuesFile].Data), []byte("{{")) {
			found = append(found, templatedValues(c.Defaults(), c.Keys)...)
		}
	}
	return found
}

// templatedValues returns the texts with actions in values that lie at some keys.
func templatedValues(root *values.Node, at []string) (found []trace.TemplatedValue) {
	add := func(keys []string, n *values.Node) {
		for _, text := range []string{n.Name, n.Value.Value} {
			if strings.Contains(text, "{{") {
				found = append(found, trace.TemplatedValue{Keys: keys, File: trace.Parse("", text)})
			}
		}
	}
	root.WalkKeys(at, func(keys []string, n *values.Node) bool {
		add(keys, n)
		if n.IsList() {
			n.Walk(func(inner *values.Node) { add(keys, inner) })
		}
		return true
	})
	return found
}
