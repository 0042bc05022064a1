// Package manifest reads rendered Kubernetes objects and finds things in them:
// fields, pods, images, differences and the template line behind each.
//
// Invariants:
//   - Data is plain JSON data, typed as Kubernetes would read it: maps with text
//     keys, lists, strings, bools, int64, float64 and nil.
//   - Data is shared between renders, and is never changed after parsing.
package manifest

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// Document is one parsed YAML document.
type Document struct {
	// Data is nil where the document holds only comments, or Err is set.
	Data map[string]any
	// Repeated lists the keys that stand twice in one map; the last value counts.
	Repeated []Path
	Err      *SyntaxError
}

// SyntaxError says why a document cannot be read.
type SyntaxError struct {
	Cause string
	// Line counts within the document, and Near is the text of that line.
	Line int
	Near string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s, near %s", e.Cause, Show(e.Near)) }

// Split cuts text into trimmed documents where Helm does: at every line that
// starts with three dashes.
func Split(text string) []string {
	var docs []string
	for doc := range strings.SplitSeq(strings.TrimPrefix(strings.TrimSpace(text), "---"), "\n---") {
		if doc = strings.TrimSpace(doc); doc != "" {
			docs = append(docs, doc)
		}
	}
	return docs
}

// Parse reads one document that [Split] returned.
func Parse(text string) *Document {
	// Helm ends each document with a newline, which a final block scalar keeps.
	root, err := yamlfile.Parse("", []byte(text+"\n"))
	if problem, ok := errors.AsType[*finding.Problem](err); ok {
		return invalid(text, problem.Line, problem.Cause)
	}
	if root.Kind != yaml.MappingNode {
		return invalid(text, root.Line, "invalid YAML: the document is not a map")
	}
	var c converter
	data := c.object(root)
	if c.badKey != nil {
		return invalid(text, c.badKey.Line, "invalid YAML: a key is a map or a list")
	}
	if len(data) == 0 {
		return &Document{}
	}
	return &Document{Data: data, Repeated: c.repeated}
}

func invalid(text string, line int, cause string) *Document {
	lines := strings.Split(text, "\n")
	line = min(max(line, 1), len(lines))
	return &Document{Err: &SyntaxError{Cause: cause, Line: line, Near: strings.TrimSpace(lines[line-1])}}
}

type converter struct {
	path     Path
	repeated []Path
	badKey   *yaml.Node
}

func (c *converter) value(node *yaml.Node, step string) any {
	node = yamlfile.Resolve(node)
	if node.Kind == yaml.ScalarNode {
		return scalar(node)
	}
	c.path = append(c.path, step)
	defer func() { c.path = c.path[:len(c.path)-1] }()
	if node.Kind == yaml.MappingNode {
		return c.object(node)
	}
	items := make([]any, len(node.Content))
	for i, item := range node.Content {
		items[i] = c.value(item, index(i))
	}
	return items
}

func (c *converter) object(node *yaml.Node) map[string]any {
	data := make(map[string]any, len(node.Content)/2)
	for _, pair := range yamlfile.Pairs(node) {
		if pair.Key.Kind != yaml.ScalarNode {
			c.badKey = pair.Key
		}
		key := pair.Key.Value
		if _, ok := data[key]; ok {
			c.repeated = append(c.repeated, c.path.With(key))
		}
		data[key] = c.value(pair.Value, key)
	}
	return data
}

// scalar follows YAML 1.1, as Kubernetes does: a bare yes is true, and a date is text.
func scalar(node *yaml.Node) any {
	switch node.Tag {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true")
	case "!!int", "!!float":
		return number(node)
	}
	if node.Style == 0 {
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return true
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return false
		}
	}
	return node.Value
}

func number(node *yaml.Node) any {
	var value any
	if err := node.Decode(&value); err != nil {
		return node.Value
	}
	switch n := value.(type) {
	case int:
		return int64(n)
	case uint64:
		return float64(n)
	case float64:
		if math.IsInf(n, 0) || math.IsNaN(n) {
			return node.Value // JSON has no such number
		}
		if n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			return int64(n)
		}
	}
	return value
}
