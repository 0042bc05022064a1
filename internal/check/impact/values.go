// Package impact works out what a bump means for the chart that ships it.
package impact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

const valuesFile = "values.yaml"

// Chart is one chart before and after a bump.
type Chart struct{ Old, New tree.Tree }

// root returns the top node of a YAML file. One that is missing or broken is
// empty here; rendering reports it.
func root(t tree.Tree, name string) *yaml.Node {
	node, _ := yamlfile.Parse(name, t[name].Data)
	return node
}

// Values lists the keys that came, went or changed their kind, each at its topmost level.
func (c Chart) Values() report.ValueChanges {
	var changes report.ValueChanges
	var walk func(keys []string, before, after *yaml.Node)
	walk = func(keys []string, before, after *yaml.Node) {
		old, kept := children(before), children(after)
		for _, pair := range yamlfile.Pairs(after) {
			at := append(slices.Clip(keys), pair.Key.Value)
			switch was := old[pair.Key.Value]; {
			case was == nil:
				changes.Added = append(changes.Added, strings.Join(at, "."))
			case reshaped(was, pair.Value):
				changes.Reshaped = append(changes.Reshaped, fmt.Sprintf("%s (%s → %s)", strings.Join(at, "."), kind(was), kind(pair.Value)))
			default:
				walk(at, was, pair.Value)
			}
		}
		for _, pair := range yamlfile.Pairs(before) {
			if kept[pair.Key.Value] == nil {
				changes.Removed = append(changes.Removed, strings.Join(append(slices.Clip(keys), pair.Key.Value), "."))
			}
		}
	}
	walk(nil, root(c.Old, valuesFile), root(c.New, valuesFile))
	return changes
}

func children(node *yaml.Node) map[string]*yaml.Node {
	byKey := map[string]*yaml.Node{}
	for _, pair := range yamlfile.Pairs(node) {
		byKey[pair.Key.Value] = pair.Value
	}
	return byKey
}

func kind(node *yaml.Node) string {
	return map[yaml.Kind]string{yaml.MappingNode: "map", yaml.SequenceNode: "list", yaml.ScalarNode: "scalar"}[node.Kind]
}

func reshaped(before, after *yaml.Node) bool {
	return before.Kind != after.Kind && before.Tag != "!!null" && after.Tag != "!!null"
}

// Overrides judges what the parent's values, in the file called name, set below
// key. It returns the stale ones, and those whose key upstream no longer has or reads.
func (c Chart) Overrides(name string, parent *yaml.Node, key string) (stale []finding.Finding, orphaned []string) {
	o := overrides{file: name, key: key, reads: usage.Scan(c.New)}
	for _, field := range []string{"appVersion", "version"} {
		was, is := yamlfile.Text(root(c.Old, "Chart.yaml"), field), yamlfile.Text(root(c.New, "Chart.yaml"), field)
		if was != is && strings.Contains(was, ".") {
			o.versions = append(o.versions, [2]string{was, is})
		}
	}
	o.walk(nil, yamlfile.Get(parent, key), root(c.Old, valuesFile), root(c.New, valuesFile))
	return o.stale, o.orphaned
}

type overrides struct {
	file, key string
	reads     *usage.Usage
	// versions holds the chart's old and new version numbers.
	versions [][2]string
	stale    []finding.Finding
	orphaned []string
}

func (o *overrides) walk(keys []string, ours, before, after *yaml.Node) {
	old, kept := children(before), children(after)
	for _, pair := range yamlfile.Pairs(ours) {
		at := append(slices.Clip(keys), pair.Key.Value)
		name, set, was, is := o.key+"."+strings.Join(at, "."), pair.Value, old[pair.Key.Value], kept[pair.Key.Value]
		warn := func(message, fix string) {
			o.stale = append(o.stale, finding.Finding{Check: finding.StaleOverride, File: o.file, Line: pair.Key.Line, Subject: name, Message: name + " " + message, Fix: fix})
		}
		switch {
		case was != nil && is == nil && !o.reads.Uses(at):
			o.orphaned = append(o.orphaned, name)
		case was != nil && is != nil && reshaped(was, is) && reshaped(set, is):
			warn(fmt.Sprintf("is a %s, but upstream now expects a %s", kind(set), kind(is)), "rewrite the override in the new shape")
		case set.Kind == yaml.MappingNode:
			o.walk(at, set, was, is)
		case was != nil && is != nil && yamlfile.Same(set, was) && !yamlfile.Same(set, is):
			warn(fmt.Sprintf("restates the old default %s, which upstream changed to %s", brief(was), brief(is)), "delete the override to follow upstream, or add it to a pin")
		case is == nil || !yamlfile.Same(set, is):
			if i := slices.IndexFunc(o.versions, func(v [2]string) bool { return mentions(set.Value, v[0]) && !mentions(set.Value, v[1]) }); i >= 0 {
				warn(fmt.Sprintf("is %s, but upstream moved from %s to %s", brief(set), o.versions[i][0], o.versions[i][1]), "update or delete the override, or add it to a pin")
			}
		}
	}
}

// mentions reports whether text holds the version as a whole number, with or without its v.
func mentions(text, version string) bool {
	return regexp.MustCompile(`(^|[^\d.])` + regexp.QuoteMeta(strings.TrimPrefix(version, "v")) + `($|[^\d.]|\.\D)`).MatchString(text)
}

func brief(node *yaml.Node) string {
	const longest = 60
	if node.Kind != yaml.ScalarNode || len(node.Value) > longest {
		return "(a " + strings.Replace(kind(node), "scalar", "long text", 1) + ")"
	}
	return fmt.Sprintf("%q", node.Value)
}
