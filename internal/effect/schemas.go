package effect

import (
	"maps"

	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
)

// editsSchemas reports whether the two sides of an object differ in what [withoutSchemas] leaves out.
func editsSchemas(o Object) bool {
	versions := func(crd *manifest.Object) any { return manifest.Get(crd.Data, "spec", "versions") }
	return o.With.IsCRD() && !compare.Equal(versions(o.Without), versions(o.With))
}

// withoutSchemas returns a CRD without its versions, whose schemas are most of its size and hold every name and value.
// Other objects are returned as they are.
func withoutSchemas(o *manifest.Object) *manifest.Object {
	spec, isMap := o.Data["spec"].(map[string]any)
	if !o.IsCRD() || !isMap {
		return o
	}
	twin := *o
	twin.Data, spec = maps.Clone(o.Data), maps.Clone(spec)
	twin.Data["spec"] = spec
	delete(spec, "versions")
	return &twin
}
