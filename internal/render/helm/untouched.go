package helm

import (
	"maps"
	"strings"
)

// untouched holds the maps of defaults that a merge passes on as they are. Helm copies all values several times for
// each level of subcharts, by reflection, so it is given a small map with a [placeholder] for each of these instead.
type untouched []map[string]any

// placeholder is an index into [untouched]. It stands under the empty key.
type placeholder int

// entry is what an entry below `dependencies` means for the values.
type entry struct {
	alias, condition string
	imports          bool
}

// coalesce gives what the library's Coalesce does, in less time.
func (l *loaded[C]) coalesce(top C, overrides map[string]any) (map[string]any, error) {
	named, imports := map[string]bool{"global": true, "tags": true}, false
	addKeys(named, overrides)
	walk(top, nil, func(c C, _ []string) {
		named[c.Name()] = true
		for _, e := range l.Entries(c) {
			named[e.alias], imports = true, imports || e.imports
			for key := range strings.SplitSeq(strings.ReplaceAll(e.condition, ",", "."), ".") {
				named[key], named[strings.TrimSpace(key)] = true, true
			}
		}
	})
	if imports { // an import can reach any key
		return l.Coalesce(top, overrides)
	}
	var aside untouched
	l.setAside(top, named, &aside)
	values, err := l.Coalesce(top, overrides)
	aside.putBack(values)
	aside.putBack(*l.Defaults(top))
	return values, err
}

// setAside puts placeholders into the defaults of a chart and its subcharts. Named has every key that Chart.yaml
// files, the overrides and the defaults of the charts above mention, at any depth.
func (l *loaded[C]) setAside(c C, named map[string]bool, aside *untouched) {
	defaults := maps.Clone(*l.Defaults(c))
	for key, value := range defaults {
		// Helm removes some nulls, depending on how deep the chart lies.
		if inner, isMap := value.(map[string]any); isMap && !named[key] && !hasNull(inner) {
			defaults[key], *aside = map[string]any{"": placeholder(len(*aside))}, append(*aside, inner)
		}
	}
	*l.Defaults(c), named = defaults, maps.Clone(named)
	addKeys(named, defaults)
	for _, sub := range c.Dependencies() {
		l.setAside(sub, named, aside)
	}
}

func (u untouched) putBack(values map[string]any) {
	for key, value := range values {
		inner, _ := value.(map[string]any)
		if at, isPlaceholder := inner[""].(placeholder); isPlaceholder {
			values[key] = CopyValues(u[at])
		} else {
			u.putBack(inner)
		}
	}
}

func addKeys(names map[string]bool, values map[string]any) {
	for key, value := range values {
		names[key] = true
		if inner, isMap := value.(map[string]any); isMap {
			addKeys(names, inner)
		}
	}
}

func hasNull(values map[string]any) bool {
	for _, value := range values {
		if inner, _ := value.(map[string]any); value == nil || hasNull(inner) {
			return true
		}
	}
	return false
}
