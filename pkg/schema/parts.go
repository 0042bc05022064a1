package schema

import (
	"maps"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/chartkit/chartkit/internal/generate/schemagen"
)

// partSize is the number of subschemas up to which one compiler is quick.
const partSize = 500

// compileCurrent compiles a large schema in parts where no reference ties them
// together, because the library takes time in the square of a schema's size.
func compileCurrent(doc any) (*jsonschema.Schema, error) {
	root, _ := doc.(object)
	if size, linked := measure(root); size > partSize && !linked {
		if compiled, err := compileParts(root, root["$schema"]); err == nil {
			return compiled, nil
		}
	}
	return compileWhole(doc) // whose errors name the right place
}

func compileParts(s, draft any) (*jsonschema.Schema, error) {
	part, ok := s.(object)
	if !ok {
		return compileWhole(s)
	}
	part = maps.Clone(part)
	if draft != nil {
		part["$schema"] = draft
	}
	properties, ok := part["properties"].(object)
	if size, _ := measure(part); size <= partSize || !ok {
		return compileWhole(part)
	}
	delete(part, "properties")
	compiled, err := compileWhole(part)
	if err != nil {
		return nil, err
	}
	compiled.Properties = map[string]*jsonschema.Schema{}
	for name, sub := range properties {
		if compiled.Properties[name], err = compileParts(sub, draft); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

// measure counts the schemas in s, and tells whether one of them depends on another.
func measure(s object) (size int, linked bool) {
	for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef", "unevaluatedProperties"} {
		linked = linked || s[keyword] != nil
	}
	schemagen.Subschemas(s, func(_ string, sub object) {
		below, alsoLinked := measure(sub)
		size, linked = size+below, linked || alsoLinked
	})
	return size + 1, linked
}
