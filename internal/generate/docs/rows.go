package docs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/chart/values"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// row is one line of the values table. Templates use its exported fields by name.
type row struct {
	Key             string
	Type            string
	NotationType    string
	AutoDefault     string
	Default         string
	AutoDescription string
	Description     string
	Section         string
	Column          int
	LineNumber      int
	Dependency      string
	IsGlobal        bool
	Required        bool `json:",omitempty"`

	file        string
	sectionText string
}

func (r *row) described() bool { return r.Description != "" || r.AutoDescription != "" }

// table makes the rows of one values file.
type table struct {
	file        *values.File
	annotations *values.Annotations
	// params tells whether `## @param` comments count.
	params bool
	rows   []row
}

// add gives rows to what is below n. Below a described map or list only described keys get one.
func (t *table) add(n *values.Node, all bool) {
	for _, child := range n.Children {
		if child.Ignored || t.params && child.Skipped {
			continue
		}
		_, described := t.file.Described[child.Path]
		described = described || child.Comment.Description != "" || t.params && child.Param != nil
		if described || all && isLeaf(child) {
			r := t.row(child)
			r.Required = t.required(n, child)
			t.rows = append(t.rows, r)
		}
		t.add(child, all && !described)
	}
}

func isLeaf(n *values.Node) bool {
	return !slices.ContainsFunc(n.Children, func(child *values.Node) bool { return !child.Ignored })
}

func (t *table) required(parent, n *values.Node) bool {
	names, _ := t.annotations.Of(parent).Keywords["required"].([]any)
	return t.annotations.Of(n).Keywords["required"] == true || slices.Contains(names, any(n.Name))
}

func (t *table) row(n *values.Node) row {
	named, attached := t.file.Described[n.Path], n.Comment
	r := row{
		Key: n.Path, LineNumber: n.Head.Line, Column: n.Head.Column, file: t.file.Name,
		Type:         cmp.Or(named.ValueType, attached.ValueType),
		Section:      cmp.Or(named.Section, attached.Section),
		NotationType: attached.NotationType,
		Default:      named.Default, AutoDefault: attached.Default,
		Description: named.Description, AutoDescription: attached.Description,
	}
	if t.params && n.Param != nil {
		r.addParam(n.Param)
	}
	computed := "`nil`"
	if n.Value.Tag == "!!null" {
		r.Type, r.Description = cmp.Or(r.Type, "string"), cmp.Or(r.Description, r.AutoDescription)
	} else {
		r.Type, computed = cmp.Or(r.Type, r.NotationType, typeName(n)), defaultText(n, r.NotationType)
	}
	if r.Default == "" && r.AutoDefault == "" {
		r.Default = computed
	}
	return r
}

func (r *row) addParam(p *values.Param) {
	r.AutoDescription, r.Type = cmp.Or(r.AutoDescription, p.Description), cmp.Or(r.Type, p.Type)
	if r.Section == "" {
		r.Section, r.sectionText = p.Section.Name, p.Section.Description
	}
	if r.AutoDefault == "" && p.Default != "" {
		r.AutoDefault = "`" + p.Default + "`"
	}
}

// addExtras gives a row to each `## @extra` that names no key.
func (t *table) addExtras() {
	listed := map[string]bool{}
	for _, r := range t.rows {
		listed[strings.ReplaceAll(r.Key, `"`, "")] = true
	}
	for _, param := range t.file.Params {
		if param.Extra && !listed[param.Path] {
			r := row{Key: param.Path, LineNumber: param.Line, file: t.file.Name}
			r.addParam(param)
			t.rows = append(t.rows, r)
		}
	}
}

func typeName(n *values.Node) string {
	switch {
	case n.IsMap():
		return "object"
	case n.IsList():
		return "list"
	case n.Value.Tag == "!!bool", n.Value.Tag == "!!int", n.Value.Tag == "!!float":
		return n.Value.Tag[2:]
	}
	return "string"
}

func defaultText(n *values.Node, notation string) string {
	var out bytes.Buffer
	switch {
	case notation == "":
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(shown(n)) // it holds JSON data only
		return "`" + strings.TrimSuffix(out.String(), "\n") + "`"
	case n.IsList() && isLeaf(n):
		return "[]"
	case n.IsMap() && isLeaf(n):
		return "map[]" // as helm-docs prints it
	case notation == "yaml" && (len(n.Children) > 0 || typeName(n) == "string"):
		text, _ := yaml.Marshal(shownNode(n)) // it was parsed from YAML
		return string(text)
	}
	return n.Value.Value
}

// shown returns the value of n without what is @ignored.
func shown(n *values.Node) any {
	fields, items := map[string]any{}, []any{}
	for _, child := range n.Children {
		switch {
		case child.Ignored:
		case n.IsMap():
			fields[yamlfile.Resolve(child.Head).Value] = shown(child)
		default:
			items = append(items, shown(child))
		}
	}
	switch {
	case n.IsMap():
		return fields
	case n.IsList():
		return items
	}
	return yamlfile.Scalar12(n.Value)
}

// shownNode is [shown] with the layout and the comments of the file.
func shownNode(n *values.Node) *yaml.Node {
	node := withoutAnnotations(n.Value)
	node.Content = nil
	for i, child := range n.Children {
		if child.Ignored {
			continue
		}
		written := child.Head
		if n.IsMap() {
			node.Content, written = append(node.Content, withoutAnnotations(child.Head)), n.Value.Content[2*i+1]
		}
		if written.Kind != yaml.AliasNode {
			written = shownNode(child)
		}
		node.Content = append(node.Content, written)
	}
	return node
}

func withoutAnnotations(node *yaml.Node) *yaml.Node {
	clean := *node
	clean.HeadComment = values.WithoutAnnotations(node.HeadComment)
	clean.FootComment = values.WithoutAnnotations(node.FootComment)
	return &clean
}
