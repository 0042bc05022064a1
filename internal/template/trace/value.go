package trace

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/template"
)

// Limits on one value. Variables that are built from each other could otherwise double it with each line.
const (
	maxSymbols  = 128
	maxExprSize = 100
)

// value is all that an expression may be. The zero value is nothing at all.
type value struct {
	symbols []*symbol
	// formula is how it was computed, where its symbols do not show that.
	formula *template.Expr
}

// symbol is one thing that an expression may be.
type symbol struct {
	kind kind
	// text is a pattern, or the key that is missing.
	text string
	// constant marks a text that is a number, true, false or nil.
	constant bool
	field    *field
	// entries are what a template put into a dict, or into the root. A computed name is filed under anyText.
	entries map[string]value
	// merged are the maps whose keys a dict has too.
	merged value
	// items are those of a list. One that is not ordered has a single item, which stands for them all.
	items   []value
	ordered bool
	// born is the step at which a symbol with entries was made.
	born int
}

type kind int

const (
	textKind    kind = iota // a string, or anything else that holds no values
	fieldKind               // the root, or a part of it
	dictKind                // made by a template
	listKind                // made by a template
	missingKind             // a key that a dict does not have
)

func valueOf(s *symbol) value { return value{symbols: []*symbol{s}} }

func text(pattern string) value { return valueOf(&symbol{text: pattern}) }

func unknown() value { return text(anyText) }

func orderedList(items []value) value {
	return valueOf(&symbol{kind: listKind, items: items, ordered: true})
}

func listOf(items value) value { return valueOf(&symbol{kind: listKind, items: []value{items}}) }

// union returns a value that may be any of the given ones.
func union(all ...value) value {
	if len(all) == 1 {
		return all[0]
	}
	var out value
	for _, v := range all {
		for _, s := range v.symbols {
			if slices.ContainsFunc(out.symbols, s.same) {
				continue
			}
			if len(out.symbols) == maxSymbols {
				valueOf(s).useParts()
				out.symbols[0] = overflow(out.symbols[0])
				continue
			}
			out.symbols = append(out.symbols, s)
		}
	}
	return out
}

// overflow gives up on a symbol, to make room for the one that stands for anything.
func overflow(s *symbol) *symbol {
	valueOf(s).useParts()
	return &symbol{text: anyText}
}

func (s *symbol) same(other *symbol) bool {
	if s.kind != other.kind || s.kind == listKind || s.entries != nil {
		return s == other
	}
	return s.field == other.field && s.text == other.text && s.constant == other.constant
}

// withMerged returns the symbols of v, and all that was merged into them.
func (v value) withMerged() []*symbol {
	for i := 0; i < len(v.symbols); i++ {
		if merged := v.symbols[i].merged; merged.symbols != nil {
			v = union(v, merged)
		}
	}
	return v.symbols
}

// get reads a key or a position of v, and records that. The name is a pattern.
func (v value) get(name string) value {
	if strings.Contains(name, anyText) {
		name = anyText
	}
	var found []value
	for _, s := range v.withMerged() {
		found = append(found, s.get(name)...)
	}
	if len(found) == 0 && name != anyText {
		return valueOf(&symbol{kind: missingKind, text: name})
	}
	return union(found...)
}

func (s *symbol) get(name string) []value {
	switch s.kind {
	case textKind:
		return []value{unknown()}
	case missingKind:
		return nil
	case listKind:
		// The result of split has its parts under _0, _1 and so on.
		if i, err := strconv.ParseUint(strings.TrimPrefix(name, "_"), 10, 16); err == nil && s.ordered {
			return s.items[min(int(i), len(s.items)):min(int(i)+1, len(s.items))]
		}
		return s.items
	}
	var found []value
	for _, entry := range s.entryNames(name) {
		found = append(found, s.entries[entry])
	}
	if s.kind == dictKind {
		return found
	}
	if name == anyText {
		name = template.AnyItem
		if s.field.values != nil {
			found = append(found, valueOf(&symbol{kind: fieldKind, field: s.field.values}))
		}
	}
	return append(found, valueOf(&symbol{kind: fieldKind, field: s.field.child(name)}))
}

// entryNames returns the entries that a name may stand for.
func (s *symbol) entryNames(name string) (names []string) {
	if name == anyText {
		return slices.Sorted(maps.Keys(s.entries))
	}
	for _, entry := range []string{name, anyText} {
		if _, has := s.entries[entry]; has {
			names = append(names, entry)
		}
	}
	return names
}

// index reads the key that name evaluates to.
func (v value) index(name value) value {
	var found []value
	for _, pattern := range name.patterns() {
		found = append(found, v.get(pattern))
	}
	return union(found...)
}

// each calls visit once for every symbol that can be reached from v.
func (v value) each(visit func(*symbol)) {
	seen := map[*symbol]bool{}
	for queue := slices.Clone(v.symbols); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		visit(s)
		for _, inner := range s.inner() {
			queue = append(queue, inner.symbols...)
		}
	}
}

// inner returns the values that s holds, in a fixed order.
func (s *symbol) inner() []value {
	if s.entries == nil {
		return s.items
	}
	inner := []value{s.merged}
	for _, name := range s.entryNames(anyText) {
		inner = append(inner, s.entries[name])
	}
	return inner
}

// useParts marks the parts of the values in v as used whole, but not the root or the whole of .Values.
func (v value) useParts() {
	v.each(func(s *symbol) {
		if s.kind == fieldKind && len(s.field.path) > 1 {
			s.field.whole = true
		}
	})
}

// keys returns the parts of the values that v may be.
func (v value) keys() (all [][]string) {
	for _, s := range v.symbols {
		if s.kind != fieldKind {
			continue
		}
		if keys, ok := s.field.keys(); ok {
			all = append(all, keys)
		}
	}
	return all
}

// signature is equal for two values that a template cannot tell apart.
func (v value) signature() string {
	var out []byte
	numbers := map[*symbol]int{}
	var write func(v value)
	write = func(v value) {
		if v.formula != nil {
			out = append(out, v.formula.String()...)
		}
		for _, s := range v.symbols {
			if number, seen := numbers[s]; seen {
				out = fmt.Appendf(out, "#%d", number)
				continue
			}
			if s.kind != textKind {
				numbers[s] = len(numbers)
			}
			out = fmt.Appendf(out, "(%d %p %q %t %t %q",
				s.kind, s.field, s.text, s.constant, s.ordered, s.entryNames(anyText))
			for _, inner := range s.inner() {
				write(inner)
			}
			out = append(out, ')')
		}
		out = append(out, ';')
	}
	write(v)
	return string(out)
}

// OneOf is the function in an expression that stands for any one of its arguments.
const OneOf = "oneOf"

// expr writes v in terms of the root.
func (v value) expr() template.Expr {
	switch {
	case v.formula != nil:
		return *v.formula
	case len(v.symbols) == 1:
		return v.symbols[0].expr()
	case len(v.symbols) == 0 || len(v.symbols) > maxExprSize:
		return template.Expr{}
	}
	either := template.Expr{Kind: template.Call, Name: OneOf}
	for _, s := range v.symbols {
		either.Args = append(either.Args, s.expr())
	}
	return either
}

func (s *symbol) expr() template.Expr {
	switch {
	case s.kind == fieldKind:
		return s.field.expr()
	case s.kind == missingKind:
		return template.Expr{Kind: template.Missing, Name: s.text}
	case s.constant:
		return template.Expr{Kind: template.Constant, Name: s.text}
	case s.kind == textKind && !strings.Contains(s.text, anyText):
		return template.Expr{Kind: template.String, Name: s.text}
	}
	return template.Expr{}
}

// computedBy returns v as the result of a function.
func (v value) computedBy(function string, args ...value) value {
	return v.withFormula(template.Expr{Kind: template.Call, Name: function}, args)
}

func (v value) withFormula(e template.Expr, args []value) value {
	e.Args = slices.Grow(slices.Clip(e.Args), len(args))
	for _, arg := range args {
		e.Args = append(e.Args, arg.expr())
	}
	if v.formula = &e; size(e) > maxExprSize {
		v.formula = nil
	}
	return v
}

func size(e template.Expr) int {
	total := 1
	for _, arg := range e.Args {
		total += size(arg)
	}
	return total
}
