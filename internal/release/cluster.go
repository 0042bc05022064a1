// Package release models a running Helm release: the cluster that an install leaves, the order of hooks, and
// the data on its claims. An upgrade is rendered against that cluster, which answers `lookup` and .Capabilities.
//
// Invariants:
//   - The release was installed once, and never upgraded.
//   - The cluster holds what the release made and what every cluster has. What users made besides is not known.
//   - A cluster is not changed once it is made, and is safe for concurrent use.
package release

import (
	"context"
	"slices"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
)

// Cluster is a cluster in memory with one release in it.
type Cluster struct {
	installed *render.Result
	// objects are in the order of the render.
	objects []*manifest.Object
	byID    map[manifest.ID]*manifest.Object
	apis    []string
}

// Install returns the cluster after the install of a render that did not fail.
func Install(r *render.Result) *Cluster {
	c := &Cluster{installed: r, byID: map[manifest.ID]*manifest.Object{}}
	for _, o := range r.Objects {
		id := o.ID(r.Namespace)
		stays := Managed(r, o) || Lasts(o) && (o.Static || RunsOn(o, "install"))
		if stays && c.byID[id] == nil {
			c.objects, c.byID[id] = append(c.objects, o), o
		}
	}
	c.apis = manifest.CustomAPIs(c.objects)
	return c
}

// Get returns the rendered object that the cluster holds under an ID, or nil.
func (c *Cluster) Get(id manifest.ID) *manifest.Object { return c.byID[id] }

// Objects returns the rendered objects that the cluster holds.
func (c *Cluster) Objects() []*manifest.Object { return c.objects }

// CustomAPIs returns what the release's CRDs serve, as .Capabilities.APIVersions lists it.
func (c *Cluster) CustomAPIs() []string { return c.apis }

// Defines reports whether one of the release's CRDs serves the kind of o in its version.
func (c *Cluster) Defines(o *manifest.Object) bool {
	return slices.Contains(c.apis, o.APIVersion+"/"+o.Kind)
}

// Upgrade renders the chart and values of r as `helm upgrade` does in this cluster. Where the chart refuses, the
// first result goes on past its guards, and the second is the render that failed. The first may have failed too.
func (c *Cluster) Upgrade(ctx context.Context, r *render.Result) (upgraded, refused *render.Result) {
	if r.Kubectl() {
		return r, nil
	}
	if upgraded = r.Upgrade(ctx, c); upgraded.Err == nil {
		return upgraded, nil
	}
	in := upgraded.Input
	in.Lenient = true
	return upgraded.Again(ctx, in), upgraded
}
