package manifest

import (
	"maps"
	"reflect"
	"slices"
)

// Difference is a field that two objects disagree on; a side that lacks it is nil.
type Difference struct {
	Path     Path
	From, To any
}

// Diff returns the outermost fields that differ, in a fixed order. A null field
// equals a missing one. Items that have names are paired by name, and a change in
// their order is a difference of the list itself.
func Diff(from, to any) []Difference {
	var d differ
	d.compare(from, to)
	return d.found
}

type differ struct {
	path  Path
	found []Difference
}

func (d *differ) compare(from, to any) {
	switch a := from.(type) {
	case map[string]any:
		if b, ok := to.(map[string]any); ok {
			d.objects(a, b)
			return
		}
	case []any:
		if b, ok := to.([]any); ok {
			d.lists(a, b)
			return
		}
	default:
		if from == to {
			return
		}
	}
	d.found = append(d.found, Difference{d.path.With(), from, to})
}

func (d *differ) below(step string, from, to any) {
	d.path = append(d.path, step)
	d.compare(from, to)
	d.path = d.path[:len(d.path)-1]
}

func (d *differ) objects(a, b map[string]any) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		d.below(key, a[key], b[key])
	}
}

func (d *differ) lists(a, b []any) {
	stepsA, stepsB := namedSteps(a), namedSteps(b)
	if stepsA == nil || stepsB == nil {
		// With the common end set aside, one new item does not shift all that follow it.
		for len(a) != len(b) && len(a) > 0 && len(b) > 0 && reflect.DeepEqual(a[len(a)-1], b[len(b)-1]) {
			a, b = a[:len(a)-1], b[:len(b)-1]
		}
		for i := range max(len(a), len(b)) {
			d.below(index(i), at(a, i), at(b, i))
		}
		return
	}
	byA, byB := byStep(stepsA, a), byStep(stepsB, b)
	d.objects(byA, byB)
	stepsA = slices.DeleteFunc(stepsA, func(step string) bool { return byB[step] == nil })
	stepsB = slices.DeleteFunc(stepsB, func(step string) bool { return byA[step] == nil })
	if !slices.Equal(stepsA, stepsB) {
		d.found = append(d.found, Difference{d.path.With(), a, b})
	}
}

func at(items []any, i int) any {
	if i < len(items) {
		return items[i]
	}
	return nil
}

func byStep(steps []string, items []any) map[string]any {
	named := make(map[string]any, len(items))
	for i, item := range items {
		named[steps[i]] = item
	}
	return named
}
