// Package compare finds what differs between two renders, as a cluster would see it.
//
// Invariants:
//   - A generated value is shown as "(random)", and differs from another only in an [Upgrade], which replaces it.
//   - A default of the API server equals the same value written out, and 1024Mi equals 1Gi.
//   - List items are paired by their keys, so one new item does not shift the others.
//   - No [Field] of a Secret holds its data.
//   - Results come in a fixed order. Documents with the same bytes are not walked.
package compare

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/chartkit/chartkit/internal/release"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
)

// Pair is the comparison of two renders.
type Pair struct {
	Old, New *render.Result
	// Install is the new version on a first install, where New is its upgrade. It may have failed.
	Install *render.Result
	// Cluster is what an upgrade meets. Refusal is the render of an upgrade that the chart refuses; New has then gone
	// on past the chart's guards, or is Install. Both are nil unless the pair is an [Upgrade].
	Cluster *release.Cluster
	Refusal *render.Result
	// Objects has an entry for every object of either render, changed or not, by kind and name.
	Objects []*Change
	// Outside is the path of the new chart's folder or archive where the files of its objects are not project paths.
	Outside string

	indexOnce sync.Once
	byOld     map[*manifest.Object]*Change
}

// Change is what became of one object.
type Change struct {
	// ID has a star in place of each generated part of the name.
	ID manifest.ID
	// Old is nil if the object is added, and New is nil if it is removed.
	Old, New *manifest.Object
	// Fields is empty for an object that is added, removed or the same.
	Fields []Field
	// Successor is set on a removed object that an added one seems to replace under another name.
	// Its Old is that removed object, its New is the added one, and its Fields are what differs between them.
	Successor *Change
}

// Object returns the new object, or the old one if it is removed.
func (c *Change) Object() *manifest.Object { return cmp.Or(c.New, c.Old) }

// NewName returns the name of the object's successor, with its namespace if that is another.
func (c *Change) NewName() string {
	if id := c.Successor.ID; id.Namespace != c.ID.Namespace {
		return id.Namespace + "/" + id.Name
	}
	return c.Successor.ID.Name
}

// Changed reports whether the object is added, removed, edited, or moved into or out of crds/.
func (c *Change) Changed() bool {
	return c.Old == nil || c.New == nil || len(c.Fields) > 0 || c.Old.Static != c.New.Static
}

// Changes returns the entries of Objects that are not the same on both sides.
func (p *Pair) Changes() []*Change {
	return slices.DeleteFunc(slices.Clone(p.Objects), func(c *Change) bool { return !c.Changed() })
}

// Results compares two renders that did not fail, as they are. What differs only in generated values is the same.
func Results(before, after *render.Result) *Pair {
	found := changes(entries(before.Objects, before.Namespace), entries(after.Objects, after.Namespace))
	return &Pair{Old: before, New: after, Install: after, Objects: withoutGenerated(found, everywhere)}
}

// Objects is [Results] for two lists of objects in one namespace.
func Objects(before, after []*manifest.Object, namespace string) []*Change {
	return withoutGenerated(changes(entries(before, namespace), entries(after, namespace)), everywhere)
}

// Match is [Objects] without the fields: it only says which object became which.
func Match(before, after []*manifest.Object, namespace string) []*Change {
	return pair(entries(before, namespace), entries(after, namespace), func(_, _ *entry) []Field { return nil })
}

// Upgrade installs old, which must have rendered, into a cluster in memory, and compares it with the upgrade to the
// chart and values of now. That render may have failed. The result is nil if no object of it can be had at all.
func Upgrade(ctx context.Context, old, now *render.Result) *Pair {
	p := &Pair{Old: old, Install: now, Cluster: release.Install(old)}
	p.New, p.Refusal = p.Cluster.Upgrade(ctx, now)
	if p.New.Err != nil {
		p.New = now
	}
	if p.New.Err != nil {
		return nil
	}
	untouched := func(o *manifest.Object) bool { return !p.Managed(o) && !release.RunsOn(o, "upgrade") }
	found := changes(entries(old.Objects, old.Namespace), entries(p.New.Objects, now.Namespace))
	p.Objects = withoutGenerated(found, untouched)
	return p
}
