// Package usage says which keys of the values a chart and its subcharts use, and which values make them render a
// line. Package trace reads the templates; this one adds what Helm does between charts: a subchart's key, globals,
// conditions, tags and imports.
//
// Invariants:
//   - When unsure, a key counts as used.
//   - Keys start at the top of the top chart's values, and files are project paths.
//   - A chart is traced once, when it is first asked about. All is safe for concurrent use.
package usage

import (
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/values"
	"github.com/chartkit/chartkit/internal/template/trace"
)

// The keys that Helm gives a meaning to.
const (
	GlobalKey = "global"
	TagsKey   = "tags"
)

// Chart is a chart at its place in the values.
type Chart struct {
	chart.Instance
	// Parent is nil for the top chart.
	Parent *Chart
	// Keys lead to the chart's values.
	Keys []string
	// Defaults returns the root of its values.yaml.
	Defaults func() *values.Node
	// Trace returns what its own templates read, with keys as they see them.
	Trace func() *trace.Trace

	subcharts []*Chart
	routes    routeCache
}

// Of returns a chart with its subcharts.
func Of(top *chart.Chart) *Chart { return newTop(top, nil) }

// WithOverrides returns the top chart as it is with further values, whose texts tpl may run.
func (c *Chart) WithOverrides(overrides ...*values.Node) *Chart {
	var templated []trace.TemplatedValue
	for _, root := range overrides {
		templated = append(templated, templatedValues(root, nil)...)
	}
	if len(templated) == 0 {
		return c
	}
	return newTop(c.Chart, templated)
}

func newTop(top *chart.Chart, overrides []trace.TemplatedValue) *Chart {
	src := &sources{}
	c := newChart(chart.Instance{Chart: top}, nil, src)
	src.defines = sync.OnceValue(func() *trace.Defines { return src.definesAround(top) })
	src.templatedValues = sync.OnceValue(func() []trace.TemplatedValue { return append(templatedDefaults(c), overrides...) })
	return c
}

func newChart(instance chart.Instance, parent *Chart, src *sources) *Chart {
	c := &Chart{Instance: instance, Parent: parent}
	if parent != nil {
		c.Keys = parent.Below(instance.Key)
	}
	c.Defaults = sync.OnceValue(func() *values.Node { return values.Read(c.Files[chart.ValuesFile].Data) })
	c.Trace = sync.OnceValue(func() *trace.Trace { return trace.Run(src.input(c)) })
	for _, sub := range instance.Instances() {
		c.subcharts = append(c.subcharts, newChart(sub, c, src))
	}
	return c
}

// Below returns keys of the chart's own values as the top chart has them.
func (c *Chart) Below(keys ...string) []string { return slices.Concat(c.Keys, keys) }

// BelowPath is [Chart.Below] for a dotted path of Chart.yaml, where Helm knows no quotes.
func (c *Chart) BelowPath(path string) []string { return c.Below(strings.Split(path, ".")...) }

// Relative returns keys as the chart's own templates see them.
func (c *Chart) Relative(keys []string) []string { return keys[len(c.Keys):] }

// Subchart returns the subchart with a name or an alias, or nil.
func (c *Chart) Subchart(key string) *Chart {
	if i := slices.IndexFunc(c.subcharts, func(sub *Chart) bool { return sub.Key == key }); i >= 0 {
		return c.subcharts[i]
	}
	return nil
}

// All returns c and the charts below it, parents first.
func (c *Chart) All() []*Chart {
	all := []*Chart{c}
	for _, sub := range c.subcharts {
		all = append(all, sub.All()...)
	}
	return all
}

// Owner returns the innermost chart, from c down, whose values keys lead into.
func (c *Chart) Owner(keys []string) *Chart {
	for _, key := range c.Relative(keys) {
		sub := c.Subchart(key)
		if sub == nil {
			break
		}
		c = sub
	}
	return c
}

// At returns the chart whose values start exactly at keys, or nil.
func (c *Chart) At(keys []string) *Chart {
	if owner := c.Owner(keys); len(owner.Keys) == len(keys) {
		return owner
	}
	return nil
}

// IsGlobal reports whether keys lie in the chart's global map.
func (c *Chart) IsGlobal(keys []string) bool {
	return len(keys) > len(c.Keys) && keys[len(c.Keys)] == GlobalKey
}

// Default returns what the values.yaml files of the charts give for a key, also in a subchart that is turned off.
// That of a parent wins over that of its subchart.
func (c *Chart) Default(keys []string) any { return c.DefaultNode(keys, nil).Plain() }

// DefaultNode is [Chart.Default] as it is written, or nil. It passes over the values.yaml of one chart, if given.
func (c *Chart) DefaultNode(keys []string, except *Chart) (found *values.Node) {
	for at := c.Owner(keys); at != nil; at = at.Parent {
		if n := at.Defaults().Get(at.Relative(keys)...); n != nil && at != except {
			found = n
		}
	}
	return found
}

// Conditions returns the keys that turn the subchart on or off. The first that is set decides.
func (c *Chart) Conditions() (all [][]string) {
	if c.Entry != nil {
		for _, condition := range c.Entry.Conditions {
			all = append(all, c.Parent.BelowPath(condition))
		}
	}
	return all
}

// Reader is a chart that is given a key.
type Reader struct {
	*Chart
	// Sees is the key as its templates see it.
	Sees []string
}

// Readers returns the charts that are given a key: its owner, the charts above that and, for a global, those below.
func (c *Chart) Readers(keys []string) (readers []Reader) {
	owner := c.Owner(keys)
	for at := owner; at != nil; at = at.Parent {
		readers = append(readers, Reader{at, at.Relative(keys)})
	}
	if own := owner.Relative(keys); owner.IsGlobal(keys) {
		for _, sub := range owner.All()[1:] {
			readers = append(readers, Reader{sub, own})
		}
	}
	return readers
}

// Uses reports whether a key may be in use, in a template, a condition, a tag or an import of any chart.
func (c *Chart) Uses(keys []string) bool { return c.UsesByName(keys) || c.Opaque(keys) != nil }

// UsesByName is [Chart.Uses] without the templates that may read any key at all.
func (c *Chart) UsesByName(keys []string) bool {
	return c.Declares(keys) || slices.ContainsFunc(c.Readers(keys), func(r Reader) bool {
		return r.Trace().UsesByName(r.Sees)
	})
}

// Declares reports whether the entry of a dependency names a key, as a condition, a tag or an import.
func (c *Chart) Declares(keys []string) bool {
	return c.isTag(keys) || slices.ContainsFunc(c.Readers(keys), Reader.declares)
}

// IsOnlySwitch reports whether a key is the condition of a subchart that has no other condition and no tag.
func (c *Chart) IsOnlySwitch(keys []string) bool {
	return slices.ContainsFunc(c.All(), func(sub *Chart) bool {
		conditions := sub.Conditions()
		return len(conditions) == 1 && slices.Equal(conditions[0], keys) && len(sub.Entry.Tags) == 0
	})
}

// Opaque returns a place where a template may read a key without naming it, or nil.
func (c *Chart) Opaque(keys []string) *trace.Place {
	for _, r := range c.Readers(keys) {
		if t := r.Trace(); t.Opaque != nil && t.Uses(r.Sees) {
			return t.Opaque
		}
	}
	return nil
}

// isTag reports whether keys lead to the tag of a dependency. Helm reads tags only at the top of the values.
func (c *Chart) isTag(keys []string) bool {
	for _, each := range c.All() {
		for _, d := range each.Dependencies {
			if slices.ContainsFunc(d.Tags, func(tag string) bool { return trace.Overlap([]string{TagsKey, tag}, keys) }) {
				return true
			}
		}
	}
	return false
}

// declares reports whether one of the chart's dependencies names the key, as a condition or an import.
func (r Reader) declares() bool {
	var paths []string
	for _, d := range r.Dependencies {
		paths = append(paths, d.Conditions...)
		for _, item := range d.Imports {
			paths = append(paths, d.Key()+"."+item.Child)
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool { return trace.Overlap(strings.Split(path, "."), r.Sees) })
}

// LoadsFile reports whether a template may load a file through .Files.
func (c *Chart) LoadsFile(file string) bool {
	return slices.ContainsFunc(c.All(), func(holder *Chart) bool {
		name, isInside := strings.CutPrefix(file, holder.Dir+"/")
		return (isInside || holder.Dir == ".") && holder.Trace().Loads(name)
	})
}
