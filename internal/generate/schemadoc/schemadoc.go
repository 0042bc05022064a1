// Package schemadoc walks JSON Schema documents held as plain JSON data.
//
// Only schemas are visited: data such as a default or an enum is left alone,
// whatever keys it holds.
package schemadoc

import (
	"maps"
	"net/url"
	"slices"
)

// Object is a schema, or any other JSON object.
type Object = map[string]any

// Subschemas calls visit for each schema directly inside s, in a fixed order.
func Subschemas(s Object, visit func(keyword string, sub Object)) {
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		var subs []any
		switch keyword {
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			named, _ := s[keyword].(Object)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				subs = append(subs, named[name])
			}
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
			"additionalProperties", "propertyNames", "unevaluatedProperties", "unevaluatedItems":
			subs = List(s[keyword])
		}
		for _, sub := range subs {
			if sub, ok := sub.(Object); ok {
				visit(keyword, sub)
			}
		}
	}
}

// List reads a keyword that holds one value or a list of them.
func List(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// Document resolves the address under keyword against base and drops its
// fragment. Without such an address it returns base.
func Document(base *url.URL, s Object, keyword string) *url.URL {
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

// Embedded returns the documents that root holds, itself included, by their addresses.
func Embedded(root Object, base *url.URL) map[string]Object {
	known := map[string]Object{base.String(): root}
	var collect func(s Object, base *url.URL)
	collect = func(s Object, base *url.URL) {
		base = Document(base, s, "$id")
		if address := base.String(); known[address] == nil {
			known[address] = s
		}
		Subschemas(s, func(_ string, sub Object) { collect(sub, base) })
	}
	collect(root, base)
	return known
}
