package compare

import "github.com/chartkit/chartkit/internal/render/manifest"

// CRDVersion is one version of a CustomResourceDefinition.
type CRDVersion struct {
	Name            string
	Served, Storage bool
	// Schema is its openAPIV3Schema, or nil.
	Schema any
}

// CRDVersions returns the versions of a CRD, also of one in the layout of apiextensions.k8s.io/v1beta1.
func CRDVersions(crd *manifest.Object) []CRDVersion {
	shared := manifest.Get(crd.Data, "spec", "validation", "openAPIV3Schema")
	var versions []CRDVersion
	for _, v := range manifest.List(crd.Data, "spec", "versions") {
		version := CRDVersion{
			Name:    manifest.Text(v, "name"),
			Served:  manifest.Get(v, "served") == true,
			Storage: manifest.Get(v, "storage") == true,
			Schema:  manifest.Get(v, "schema", "openAPIV3Schema"),
		}
		if version.Schema == nil {
			version.Schema = shared
		}
		versions = append(versions, version)
	}
	if name := manifest.Text(crd.Data, "spec", "version"); versions == nil && name != "" {
		return []CRDVersion{{Name: name, Served: true, Storage: true, Schema: shared}}
	}
	return versions
}
