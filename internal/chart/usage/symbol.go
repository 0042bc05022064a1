package usage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// wildcard stands for text that is not known, alone or as part of a string.
const wildcard = "\x00"

// value is everything that an expression may be.
type value []*symbol

// symbol is one thing that an expression may be.
type symbol struct {
	kind kind
	// key is the place in the values; for a context, the place of its .Values.
	key  *key
	text string
	// fields are what a template put into a dict or a context. A list's items are under their
	// positions, or under wildcard.
	fields map[string]value
	// merged are the maps whose keys this one has too.
	merged value
}

type kind int

const (
	text      kind = iota // a string, or anything that holds no values
	values                // a part of .Values
	container             // a dict or list that a template made
	context               // the dot that a template file starts with
	subcharts             // .Subcharts
)

func literal(s string) value { return value{{text: s}} }

func unknown() value { return literal(wildcard) }

func newContainer() *symbol { return &symbol{kind: container, fields: map[string]value{}} }

func newContext(k *key) *symbol { return &symbol{kind: context, key: k, fields: map[string]value{}} }

func union(all ...value) value {
	var out value
	for _, v := range all {
		for _, s := range v {
			if !slices.ContainsFunc(out, s.same) {
				out = append(out, s)
			}
		}
	}
	return out
}

func (s *symbol) same(other *symbol) bool {
	return s == other || s.fields == nil && s.kind == other.kind && s.key == other.key && s.text == other.text
}

// flat returns v and all that was merged into it.
func (v value) flat() value {
	out := slices.Clone(v)
	for i := 0; i < len(out); i++ {
		if merged := out[i].merged; merged != nil {
			out = union(out, merged)
		}
	}
	return out
}

// texts returns the strings that v may be.
func (v value) texts() []string {
	const most = 64
	if len(v) == 0 || len(v) > most {
		return []string{wildcard}
	}
	out := make([]string, len(v))
	for i, s := range v {
		if out[i] = s.text; s.kind != text {
			out[i] = wildcard
		}
	}
	return out
}

// field reads one key of v, and records that.
func (v value) field(name string) value {
	if strings.Contains(name, wildcard) {
		name = wildcard
	}
	var out value
	for _, s := range v.flat() {
		out = union(out, s.field(name))
	}
	return out
}

func (s *symbol) field(name string) value {
	switch s.kind {
	case text:
		return unknown()
	case values:
		return value{{kind: values, key: s.key.child(name)}}
	case subcharts:
		return value{newContext(s.key.child(name))}
	}
	out := union(s.fields[name], s.fields[wildcard])
	if name == wildcard {
		for _, each := range slices.Sorted(maps.Keys(s.fields)) {
			out = union(out, s.fields[each])
		}
	}
	switch {
	case s.kind != context:
		return out
	case name == "Values" || name == wildcard:
		return append(out, &symbol{kind: values, key: s.key})
	case name == "Subcharts":
		return append(out, &symbol{kind: subcharts, key: s.key})
	}
	return union(out, unknown())
}

// index reads the key that name evaluates to.
func (v value) index(name value) value {
	var out value
	for _, one := range name.texts() {
		out = union(out, v.field(one))
	}
	return out
}

// each calls visit for every symbol that can be reached from v.
func (v value) each(visit func(*symbol)) {
	seen := map[*symbol]bool{}
	for queue := slices.Clone(v); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s] = true
			visit(s)
			queue = append(queue, s.merged...)
			for _, name := range slices.Sorted(maps.Keys(s.fields)) {
				queue = append(queue, s.fields[name]...)
			}
		}
	}
}

// signature is equal for two values that a template cannot tell apart.
func (v value) signature() string {
	out := fmt.Append(nil, len(v))
	v.each(func(s *symbol) {
		out = fmt.Appendf(out, "(%d %p %q %d", s.kind, s.key, s.text, len(s.merged))
		for _, name := range slices.Sorted(maps.Keys(s.fields)) {
			out = fmt.Appendf(out, " %q %d", name, len(s.fields[name]))
		}
	})
	return string(out)
}
