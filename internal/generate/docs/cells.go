package docs

import (
	"bytes"
	"slices"
	"strings"
	"text/template/parse"
)

const cellFunction = "chartkitCell"

// escapeCells sends what each action prints through [output.cell], so that
// pipes are escaped in users' own tables too, and nowhere else.
func escapeCells(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 && !writesPipe(node.Pipe) {
				call := parse.NewIdentifier(cellFunction).SetPos(node.Pos)
				node.Pipe.Cmds = append(node.Pipe.Cmds, &parse.CommandNode{
					NodeType: parse.NodeCommand, Pos: node.Pos, Args: []parse.Node{call},
				})
			}
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		escapeCells(branch.List)
		escapeCells(branch.ElseList)
	}
}

// writesPipe reports whether an action spells out a pipe: it then builds cells
// or escapes them itself.
func writesPipe(node parse.Node) bool {
	switch node := node.(type) {
	case *parse.StringNode:
		return strings.Contains(node.Text, "|")
	case *parse.CommandNode:
		return slices.ContainsFunc(node.Args, writesPipe)
	case *parse.PipeNode:
		return slices.ContainsFunc(node.Cmds, func(command *parse.CommandNode) bool { return writesPipe(command) })
	}
	return false
}

// cell escapes the pipes in value, once, if it is printed within a table row.
func (o *output) cell(value any) any {
	text, _ := value.(string)
	if !strings.Contains(text, "|") || !bytes.HasPrefix(bytes.TrimLeft(o.text[o.line:], " \t"), []byte("|")) {
		return value
	}
	end := strings.IndexByte(text+"\n", '\n')
	return strings.NewReplacer(`\|`, `\|`, "|", `\|`).Replace(text[:end]) + text[end:]
}
