package schema

import (
	"maps"
	"net/url"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// object is a schema, or any other JSON object.
type object = map[string]any

// subschemas calls visit for each schema directly inside s, in a fixed order.
// Data such as a default or an enum is not visited, whatever keys it holds.
func subschemas(s object, visit func(keyword string, sub object)) {
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		var subs []any
		switch keyword {
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			named, _ := s[keyword].(object)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				subs = append(subs, named[name])
			}
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
			"additionalProperties", "propertyNames", "unevaluatedProperties", "unevaluatedItems":
			subs = asList(s[keyword])
		}
		for _, sub := range subs {
			if sub, ok := sub.(object); ok {
				visit(keyword, sub)
			}
		}
	}
}

// asList reads a keyword that holds one value or a list of them.
func asList(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// document resolves the address under keyword against base and drops its
// fragment. Without such an address it returns base.
func document(base *url.URL, s object, keyword string) *url.URL {
	address, _ := s[keyword].(string)
	if address == "" || address[0] == '#' {
		return base
	}
	target, err := base.Parse(address)
	if err != nil {
		return base
	}
	target.Fragment, target.RawFragment = "", ""
	return target
}

// embedded returns the addresses of the documents that root holds, its own included.
func embedded(root object) map[string]bool {
	known := map[string]bool{}
	var collect func(s object, base *url.URL)
	collect = func(s object, base *url.URL) {
		base = document(base, s, "$id")
		known[base.String()] = true
		subschemas(s, func(_ string, sub object) { collect(sub, base) })
	}
	collect(root, rootAddress())
	return known
}

func rootAddress() *url.URL {
	return &url.URL{Scheme: "file", Path: "/values.schema.json"}
}

// detach rewrites doc so that whatever depends on another document accepts all.
func detach(doc any) {
	root, _ := doc.(object)
	known := embedded(root)
	var walk func(s object, base *url.URL) bool
	walk = func(s object, base *url.URL) (unknown bool) {
		base = document(base, s, "$id")
		if !known[document(base, s, "$ref").String()] {
			s["$ref"], unknown = "file:///unfetched.json", true
		}
		subschemas(s, func(keyword string, sub object) {
			if walk(sub, base) {
				unknown = true
				relax(s, keyword)
			}
		})
		return unknown
	}
	walk(root, rootAddress())
}

// relax disarms a keyword under which a schema that accepts all would refuse values.
func relax(s object, keyword string) {
	switch branches, ok := s[keyword]; {
	case keyword == "not", keyword == "if":
		delete(s, keyword)
	case keyword == "oneOf" && ok:
		delete(s, keyword)
		s["allOf"] = append(asList(s["allOf"]), object{"anyOf": branches})
	}
}

// findLoop returns a schema that applies itself to the very value it judges.
func findLoop(root *jsonschema.Schema) *jsonschema.Schema {
	const open, done = 1, 2
	state := map[*jsonschema.Schema]int{}
	queue := []*jsonschema.Schema{root}
	var loops func(s *jsonschema.Schema) bool
	loops = func(s *jsonschema.Schema) bool {
		if s == nil || state[s] != 0 {
			return state[s] == open
		}
		state[s] = open
		same, below := applied(s)
		queue = append(queue, below...)
		found := slices.ContainsFunc(same, loops)
		state[s] = done
		return found
	}
	for i := 0; i < len(queue); i++ {
		if loops(queue[i]) {
			return queue[i]
		}
	}
	return nil
}

// applied returns the schemas that s applies to the same value, and to its parts.
func applied(s *jsonschema.Schema) (same, below []*jsonschema.Schema) {
	same = slices.Concat([]*jsonschema.Schema{s.Ref, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
	for _, dependency := range s.Dependencies {
		sub, _ := dependency.(*jsonschema.Schema)
		same = append(same, sub)
	}
	below = []*jsonschema.Schema{s.PropertyNames, s.Contains, s.Items2020}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		below = append(below, s.Properties[name])
	}
	below = slices.AppendSeq(below, maps.Values(s.PatternProperties))
	for _, field := range []any{s.AdditionalProperties, s.Items, s.AdditionalItems} {
		switch sub := field.(type) {
		case *jsonschema.Schema:
			below = append(below, sub)
		case []*jsonschema.Schema:
			below = append(below, sub...)
		}
	}
	return same, below
}
