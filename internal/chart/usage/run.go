package usage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// Limits on the work; past them, values count as used whole.
const (
	maxSteps     = 300_000
	maxRecursion = 3
)

// runner executes templates on symbols.
type runner struct {
	*library
	root    *key
	steps   int
	done    map[call]bool
	called  map[*parse.Tree]bool
	running map[*parse.Tree]int
	// dotAssumed is set while the dot is only assumed to be the chart's context.
	dotAssumed bool
}

type call struct {
	tree *parse.Tree
	dot  string
}

// scope is the dot and the variables at one point of a template.
type scope struct {
	dot    value
	vars   []*variable
	inLoop bool
}

type variable struct {
	name  string
	value value
}

// run records below root what lib reads, and reports whether it got to the end.
func run(lib *library, root *key) bool {
	r := &runner{
		library: lib, root: root,
		done: map[call]bool{}, called: map[*parse.Tree]bool{}, running: map[*parse.Tree]int{},
	}
	for _, file := range lib.rendered {
		r.execute(file, value{newContext(root)})
	}
	// Another chart, or a template in a user's values, may call the remaining helpers.
	r.dotAssumed = true
	slices.SortStableFunc(lib.helpers, func(a, b *parse.Tree) int { return cmp.Compare(a.Name, b.Name) })
	for _, helper := range lib.helpers {
		if !r.called[helper] && len(lib.rendered) > 0 {
			r.execute(helper, value{newContext(root)})
		}
	}
	return r.steps <= maxSteps
}

func (r *runner) execute(t *parse.Tree, dot value) {
	this := call{t, dot.signature()}
	if r.done[this] {
		return
	}
	if r.running[t] == maxRecursion {
		r.useWhole(dot)
		return
	}
	r.done[this], r.called[t] = true, true
	r.running[t]++
	r.list(t.Root, scope{dot: dot, vars: []*variable{{"$", dot}}})
	r.running[t]--
}

// include executes each template that name may stand for.
func (r *runner) include(name, dot value) {
	for _, pattern := range name.texts() {
		trees := r.named[pattern]
		if first := strings.Index(pattern, wildcard); first >= 0 {
			prefix, suffix := pattern[:first], pattern[strings.LastIndex(pattern, wildcard)+1:]
			for _, candidate := range slices.Sorted(maps.Keys(r.named)) {
				if strings.HasPrefix(candidate, prefix) && strings.HasSuffix(candidate, suffix) {
					trees = append(trees, r.named[candidate]...)
				}
			}
		}
		if len(trees) == 0 {
			r.useWhole(dot)
		}
		for _, t := range trees {
			r.execute(t, dot)
		}
	}
}

// useWhole marks all values in v as used whole.
func (r *runner) useWhole(v value) {
	v.each(func(s *symbol) {
		if s.key != nil && (s.kind == values || !r.dotAssumed) {
			s.key.whole = true
		}
	})
}

func (r *runner) list(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		if r.steps++; r.steps > maxSteps {
			return
		}
		switch node := node.(type) {
		case *parse.ActionNode:
			if result := r.declare(node.Pipe, &s); len(node.Pipe.Decl) == 0 {
				r.useWhole(result)
			}
		case *parse.TemplateNode:
			r.include(literal(node.Name), r.declare(node.Pipe, &s))
		case *parse.IfNode:
			r.branch(&node.BranchNode, s)
		case *parse.WithNode:
			r.branch(&node.BranchNode, s)
		case *parse.RangeNode:
			r.loop(node, s)
		}
	}
}

func (r *runner) branch(node *parse.BranchNode, s scope) {
	tested := r.declare(node.Pipe, &s)
	r.list(node.ElseList, s)
	if node.NodeType == parse.NodeWith {
		s.dot = tested
	}
	r.list(node.List, s)
}

func (r *runner) loop(node *parse.RangeNode, s scope) {
	var items value
	for _, over := range r.pipe(node.Pipe, &s).flat() {
		if over.kind == values {
			over.key.whole = true
			items = union(items, unknown())
		} else {
			items = union(items, over.field(wildcard))
		}
	}
	r.list(node.ElseList, s)
	for i, name := range node.Pipe.Decl {
		if i == len(node.Pipe.Decl)-1 {
			s.define(name, items)
		} else {
			s.define(name, unknown())
		}
	}
	s.dot, s.inLoop = items, true
	r.list(node.List, s)
}

// declare evaluates a pipeline and binds its variable.
func (r *runner) declare(pipe *parse.PipeNode, s *scope) value {
	if pipe == nil {
		return nil
	}
	result := r.pipe(pipe, s)
	for _, name := range pipe.Decl {
		if !pipe.IsAssign {
			s.define(name, result)
			continue
		}
		target := s.lookup(name.Ident[0])
		target.value = union(target.value, result)
		if s.inLoop {
			r.useParts(result) // the next iteration may read the variable above this line
		}
	}
	return result
}

// useParts is like useWhole, but leaves out a whole context and the whole of .Values.
func (r *runner) useParts(v value) {
	v.each(func(s *symbol) {
		if s.kind == values && s.key != r.root {
			s.key.whole = true
		}
	})
}

func (s *scope) define(name *parse.VariableNode, v value) {
	s.vars = append(slices.Clip(s.vars), &variable{name.Ident[0], v})
}

func (s *scope) lookup(name string) *variable {
	for _, v := range slices.Backward(s.vars) {
		if v.name == name {
			return v
		}
	}
	return &variable{}
}

func (r *runner) pipe(pipe *parse.PipeNode, s *scope) value {
	var result value
	for i, command := range pipe.Cmds {
		var args []value
		for _, arg := range command.Args[1:] {
			args = append(args, r.operand(arg, s))
		}
		if i > 0 {
			args = append(args, result)
		}
		if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
			result = r.apply(function.Ident, args)
			continue
		}
		result = r.operand(command.Args[0], s)
		r.useWhole(union(args...)) // a method, such as .Files.Get
	}
	return result
}

func (r *runner) operand(node parse.Node, s *scope) value {
	switch node := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return r.chain(s.dot, node.Ident)
	case *parse.VariableNode:
		return r.chain(s.lookup(node.Ident[0]).value, node.Ident[1:])
	case *parse.ChainNode:
		return r.chain(r.operand(node.Node, s), node.Field)
	case *parse.PipeNode:
		return r.declare(node, s)
	case *parse.IdentifierNode:
		return r.apply(node.Ident, nil)
	case *parse.StringNode:
		return literal(node.Text)
	case *parse.NumberNode:
		return literal(node.Text)
	}
	return unknown()
}

func (r *runner) chain(v value, names []string) value {
	for _, name := range names {
		switch name {
		case "AsMap": // these are methods of Helm's Values
		case "Table", "PathValue", "YAML":
			r.useWhole(v)
		default:
			v = v.field(name)
		}
	}
	return v
}
