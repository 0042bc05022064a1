package fieldpath

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// Field is a place in plain data, as JSON or YAML decode to it. Its Value is nil where it is not set.
type Field struct {
	Path  Path
	Value any
}

// Find returns every field that path leads to from f, in a fixed order. A branch that ends early
// gives a field without a value, so there is always at least one. Below [AnyDepth], only what is there counts.
func (f Field) Find(path Path) []Field {
	var found []Field
	w := walker[any]{tree: dataTree{}, visit: func(at Path, value, _ any) { found = append(found, Field{at, value}) }}
	w.walk(f.Path.With(), f.Value, nil, path, true)
	return found
}

// Node is a place in a YAML document, with the map or list that holds it.
type Node struct {
	Path          Path
	Value, Parent *yaml.Node
}

// Nodes returns the nodes that p leads to from root, in file order. Aliases and merge keys are followed,
// and a node is returned once, however many of them lead to it.
func (p Path) Nodes(root *yaml.Node) []Node {
	var found []Node
	seen := map[*yaml.Node]bool{}
	w := walker[*yaml.Node]{tree: nodeTree{}, visit: func(at Path, value, parent *yaml.Node) {
		if value != nil && !seen[value] {
			seen[value] = true
			found = append(found, Node{at, value, parent})
		}
	}}
	w.walk(nil, yamlfile.Resolve(root), nil, p, false)
	return found
}

// ItemSteps returns the step to each item of a list: its name where each has its own, or else its index.
func ItemSteps(items []any) []string { return itemSteps(dataTree{}, items) }

// tree is what a walk needs to know of either form of data.
type tree[T any] interface {
	// Entries returns the entries of a map whose keys are wanted.
	Entries(value T, wanted func(key string) bool) []entry[T]
	Items(value T) []T
	// Text returns the scalar at a key of the value, or the value itself if key is empty.
	Text(value T, key string) (text string, isSet bool)
}

type entry[T any] struct {
	key   string
	value T
}

type walker[T any] struct {
	tree  tree[T]
	visit func(at Path, value, parent T)
}

// walk visits what path leads to from value, and reports whether it visited anything.
// With missing, a branch that ends early is visited with the zero value.
func (w walker[T]) walk(at Path, value, parent T, path Path, missing bool) (found bool) {
	if len(path) == 0 {
		w.visit(at, value, parent)
		return true
	}
	if path[0] == AnyDepth {
		rest := path
		for len(rest) > 0 && rest[0] == AnyDepth {
			rest = rest[1:]
		}
		found = w.walk(at, value, parent, rest, false)
		found = w.children(at, value, Path{Any}.With(path...), false) || found
	} else {
		found = w.children(at, value, path, missing)
	}
	if !found && missing {
		var none T
		w.visit(at.With(path...), none, none)
	}
	return found || missing
}

// children takes the first step of path.
func (w walker[T]) children(at Path, value T, path Path, missing bool) (found bool) {
	entries := w.tree.Entries(value, func(key string) bool { return path.stepsFor(key) > 0 })
	// With the keys a and a.b side by side, the path a.b is missing only if neither leads to it.
	each := missing && (path[0] == Any || len(entries) == 1)
	for _, e := range entries {
		found = w.walk(at.With(e.key), e.value, value, path[path.stepsFor(e.key):], each) || found
	}
	items := w.tree.Items(value)
	steps := itemSteps(w.tree, items)
	for i, item := range items {
		if path[0] == Any || path[0] == strconv.Itoa(i) || w.passes(item, path[0]) {
			found = w.walk(at.With(steps[i]), item, value, path[1:], missing) || found
		}
	}
	return found
}

// passes reports whether step is a filter, with or without its brackets, that picks the item.
func (w walker[T]) passes(item T, step string) bool {
	key, want, isFilter := Filter(step)
	if !isFilter {
		key, want, isFilter = strings.Cut(step, "=")
	}
	if !isFilter {
		return false
	}
	have, isSet := w.tree.Text(item, key)
	return isSet && have == want
}

func itemSteps[T any](t tree[T], items []T) []string {
	steps := namedSteps(t, items)
	for i := len(steps); i < len(items); i++ {
		steps = append(steps, strconv.Itoa(i))
	}
	return steps
}

func namedSteps[T any](t tree[T], items []T) []string {
	var steps []string
	seen := map[string]bool{}
	for _, item := range items {
		name, _ := t.Text(item, "name")
		if name == "" || seen[name] {
			return nil
		}
		seen[name] = true
		steps = append(steps, Where("name", name))
	}
	return steps
}

type dataTree struct{}

func (dataTree) Entries(value any, wanted func(string) bool) []entry[any] {
	var entries []entry[any]
	object, _ := value.(map[string]any)
	for key, child := range object {
		if wanted(key) {
			entries = append(entries, entry[any]{key, child})
		}
	}
	slices.SortFunc(entries, func(a, b entry[any]) int { return strings.Compare(a.key, b.key) })
	return entries
}

func (dataTree) Items(value any) []any {
	items, _ := value.([]any)
	return items
}

func (dataTree) Text(value any, key string) (string, bool) {
	if object, _ := value.(map[string]any); key != "" {
		value = object[key]
	}
	switch value := value.(type) {
	case nil, map[string]any, []any:
		return "", false
	case string:
		return value, true
	default:
		return fmt.Sprint(value), true
	}
}

type nodeTree struct{}

func (nodeTree) Entries(node *yaml.Node, wanted func(string) bool) []entry[*yaml.Node] {
	var entries []entry[*yaml.Node]
	for _, pair := range yamlfile.Pairs(node) {
		if wanted(pair.Key.Value) {
			entries = append(entries, entry[*yaml.Node]{pair.Key.Value, pair.Value})
		}
	}
	return entries
}

func (nodeTree) Items(node *yaml.Node) []*yaml.Node { return yamlfile.Items(node) }

func (nodeTree) Text(node *yaml.Node, key string) (string, bool) {
	if key != "" {
		node = yamlfile.Get(node, key)
	}
	return yamlfile.Text(node), node != nil && node.Kind == yaml.ScalarNode && node.Tag != "!!null"
}
