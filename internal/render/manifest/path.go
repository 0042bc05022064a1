package manifest

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"
)

// Path leads to a field. A step is a key, an index, `*` for every item or entry,
// or `[key=value]` for the items of a list that have that value.
type Path []string

// ParsePath reads kustomize's syntax, in which a key with dots stands in brackets.
func ParsePath(text string) Path {
	// People also write ports[0] and env[name=A], as other tools do.
	var spaced strings.Builder
	for i, r := range text {
		if r == '[' && i > 0 && text[i-1] != '.' {
			spaced.WriteByte('.')
		}
		spaced.WriteRune(r)
	}
	path := utils.SmarterPathSplitter(strings.TrimPrefix(spaced.String(), "."), ".")
	for i, step := range path {
		if _, _, ok := filter(step); !ok {
			path[i] = strings.Trim(step, "[]")
		}
	}
	return path
}

// String writes the path as [ParsePath] reads it.
func (p Path) String() string {
	steps := slices.Clone(p)
	for i, step := range steps {
		if _, _, ok := filter(step); !ok && strings.Contains(step, ".") {
			steps[i] = "[" + step + "]"
		}
	}
	return strings.Join(steps, ".")
}

// With returns a longer copy of the path.
func (p Path) With(steps ...string) Path { return slices.Concat(p, steps) }

// Field is a place in an object. Its Value is nil where it is not set.
type Field struct {
	Path  Path
	Value any
}

// Find returns every field that path leads to from f, in a fixed order. A branch
// that ends early gives a field without a value, so there is always at least one.
func (f Field) Find(path Path) []Field {
	if len(path) == 0 {
		return []Field{f}
	}
	var found []Field
	for _, child := range f.children(path[0]) {
		found = append(found, child.Find(path[1:])...)
	}
	if found == nil {
		return []Field{{Path: f.Path.With(path...)}}
	}
	return found
}

func (f Field) children(step string) []Field {
	var found []Field
	switch value := f.Value.(type) {
	case map[string]any:
		keys := []string{step}
		if step == "*" {
			keys = slices.Sorted(maps.Keys(value))
		}
		for _, key := range keys {
			found = append(found, Field{f.Path.With(key), value[key]})
		}
	case []any:
		steps := itemSteps(value)
		for i, item := range value {
			if step == "*" || step == index(i) || passes(item, step) {
				found = append(found, Field{f.Path.With(steps[i]), item})
			}
		}
	}
	return found
}

func passes(item any, step string) bool {
	key, want, ok := filter(step)
	if key != "" {
		item = Get(item, key)
	}
	return ok && item != nil && Text(item) == want
}

// filter reads a step of the form [key=value].
func filter(step string) (key, value string, ok bool) {
	if !strings.HasPrefix(step, "[") || !strings.HasSuffix(step, "]") {
		return "", "", false
	}
	return strings.Cut(step[1:len(step)-1], "=")
}

// itemSteps returns the step to each item: its name where all have their own, or else its index.
func itemSteps(items []any) []string {
	if steps := namedSteps(items); steps != nil {
		return steps
	}
	steps := make([]string, len(items))
	for i := range items {
		steps[i] = index(i)
	}
	return steps
}

func namedSteps(items []any) []string {
	var steps []string
	seen := map[string]bool{}
	for _, item := range items {
		name := Text(item, "name")
		if name == "" || seen[name] {
			return nil
		}
		seen[name] = true
		steps = append(steps, "[name="+name+"]")
	}
	return steps
}

func index(i int) string { return strconv.Itoa(i) }
