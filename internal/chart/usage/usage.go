// Package usage finds out which values keys a chart's templates read.
//
// It walks every branch of the parsed templates, and tracks which part of the values each
// expression stands for.
//
// Invariants:
//   - When unsure, a key counts as used. A map is used whole if it is printed or passed to an unknown
//     function. All values are used if a template does not parse.
//   - Only this chart's reads count. What a subchart reads of the values under its
//     name or under global is found by scanning the subchart.
package usage

import (
	"maps"
	"slices"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Usage is what the templates of one chart read. It is safe for concurrent use.
type Usage struct {
	root *key
}

// key is a place in the values that a template reaches.
type key struct {
	// below holds the keys read from here; a computed name is filed under wildcard.
	below map[string]*key
	whole bool
}

func (k *key) child(name string) *key {
	if k.below == nil {
		k.below = map[string]*key{}
	}
	if k.below[name] == nil {
		k.below[name] = &key{}
	}
	return k.below[name]
}

// Of reads the templates of c. Since Helm shares named templates among all charts,
// they are also looked up in its subcharts and parents.
func Of(c *chart.Chart) *Usage {
	root := &key{}
	lib, ok := load(c)
	if !ok || !run(lib, root) {
		root.whole = true
	}
	return &Usage{root}
}

// Scan is [Of] for the chart that consists of files.
func Scan(files tree.Tree) *Usage {
	c, err := chart.New(".", files)
	if err != nil {
		return &Usage{&key{whole: true}}
	}
	return Of(c)
}

// Uses reports whether the key at path is read, is on the way to a key that is
// read, or lies below something that is used whole.
func (u *Usage) Uses(path []string) bool {
	reached, whole := u.find(path)
	return whole || len(reached) > 0
}

// Keys returns the names that templates read directly below path, in order, and
// whether any other name may be in use there too.
func (u *Usage) Keys(path []string) (names []string, open bool) {
	reached, open := u.find(path)
	for _, k := range reached {
		open = open || u.takesAnyKey(k) || k.below[wildcard] != nil
		names = slices.AppendSeq(names, maps.Keys(k.below))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == wildcard }), open
}

// find returns the keys that path matches. Whole is true if a key above path is used whole.
func (u *Usage) find(path []string) (reached []*key, whole bool) {
	reached = []*key{u.root}
	for _, name := range path {
		var next []*key
		for _, k := range reached {
			if u.takesAnyKey(k) {
				return nil, true
			}
			next = append(next, k.below[name], k.below[wildcard])
		}
		reached = slices.DeleteFunc(next, func(k *key) bool { return k == nil })
	}
	return reached, false
}

// takesAnyKey reports whether every key below k is in use. That includes a map that is only
// tested with if, since any entry makes it true.
func (u *Usage) takesAnyKey(k *key) bool {
	return k.whole || len(k.below) == 0 && k != u.root
}
