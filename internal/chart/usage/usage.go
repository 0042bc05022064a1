// Package usage finds out which values keys a chart's templates read.
//
// It runs the parse trees on symbols in place of values, and takes every branch.
//
// Invariants:
//   - When unsure, a key is in use: a map that reaches the output or a function
//     that is not understood is used whole, and so is all of a chart that does not parse.
//   - Only this chart's reads count. What a subchart reads of the values under its
//     name or under global is found by scanning the subchart.
package usage

import (
	"maps"
	"slices"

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

// Scan reads the templates of chart, whose paths start at the chart's folder.
// Named templates are also looked up in its subcharts and in parents, the
// charts around it, since Helm shares them all.
func Scan(chart tree.Tree, parents ...tree.Tree) *Usage {
	root := &key{}
	lib, ok := load(chart, parents)
	if !ok || !run(lib, root) {
		root.whole = true
	}
	return &Usage{root}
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
		open = open || u.opaque(k) || k.below[wildcard] != nil
		names = slices.AppendSeq(names, maps.Keys(k.below))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == wildcard }), open
}

// find returns the keys that path matches, or that one above it is used whole.
func (u *Usage) find(path []string) (reached []*key, whole bool) {
	reached = []*key{u.root}
	for _, name := range path {
		var next []*key
		for _, k := range reached {
			if u.opaque(k) {
				return nil, true
			}
			next = append(next, k.below[name], k.below[wildcard])
		}
		reached = slices.DeleteFunc(next, func(k *key) bool { return k == nil })
	}
	return reached, false
}

// opaque also holds for a key that is only tested, since any content makes it true.
// The root is there even if no template reads it.
func (u *Usage) opaque(k *key) bool {
	return k.whole || len(k.below) == 0 && k != u.root
}
