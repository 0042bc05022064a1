package schemagen

import (
	"maps"
	"net/url"
	"slices"
)

// object is a schema, or any other JSON object.
type object = map[string]any

// Subschemas calls visit for each schema directly inside s, in a fixed order.
// Data such as a default or an enum is not visited, whatever keys it holds.
func Subschemas(s object, visit func(keyword string, sub object)) {
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		var subs []any
		switch keyword {
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			named, _ := s[keyword].(object)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				subs = append(subs, named[name])
			}
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems",
			"contains", "additionalProperties", "propertyNames", "unevaluatedProperties", "unevaluatedItems":
			subs = List(s[keyword])
		}
		for _, sub := range subs {
			if sub, ok := sub.(object); ok {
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

// ResolveAddress resolves the address under keyword against base and drops its
// fragment. Without such an address it returns base.
func ResolveAddress(base *url.URL, s object, keyword string) *url.URL {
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
func Embedded(root map[string]any, base *url.URL) map[string]map[string]any {
	known := map[string]object{base.String(): root}
	var collect func(s object, base *url.URL)
	collect = func(s object, base *url.URL) {
		base = ResolveAddress(base, s, "$id")
		if address := base.String(); known[address] == nil {
			known[address] = s
		}
		Subschemas(s, func(_ string, sub object) { collect(sub, base) })
	}
	collect(root, base)
	return known
}
