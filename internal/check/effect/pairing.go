package effect

import (
	"cmp"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
)

// object is one object in the four renders of a trial. It is nil in a render that lacks it.
type object struct {
	oldPristine, oldPatched *manifest.Object
	newPristine, newPatched *manifest.Object
}

// old returns the object as it was shipped, or as upstream had it if the patches deleted it.
func (o object) old() *manifest.Object { return cmp.Or(o.oldPatched, o.oldPristine) }

// pairing follows each object through the four renders of a trial, also where it is renamed.
type pairing struct {
	// known are the objects of the old version, and added those that only the new patched render has.
	known, added []object
	// upstream are the fields that upstream changed, in any object.
	upstream []compare.Field
}

// link maps the objects of one render to those of another, both ways.
type link struct {
	forward, back map[*manifest.Object]*manifest.Object
	fields        []compare.Field
}

func newLink(from, to *render.Result) link {
	l := link{forward: map[*manifest.Object]*manifest.Object{}, back: map[*manifest.Object]*manifest.Object{}}
	changes := compare.Objects(from.Objects, to.Objects, to.Namespace)
	for _, c := range changes {
		if c = cmp.Or(c.Successor, c); c.Old != nil && c.New != nil {
			l.forward[c.Old], l.back[c.New] = c.New, c.Old
			l.fields = append(l.fields, c.Fields...)
		}
	}
	// A workload can also change its kind.
	for _, old := range from.Objects {
		if l.forward[old] != nil || manifest.Get(old.Data, "spec", "template") == nil {
			continue
		}
		for _, now := range to.Objects {
			if l.back[now] == nil && now.Name == old.Name && manifest.Get(now.Data, "spec", "template") != nil {
				l.forward[old], l.back[now] = now, old
			}
		}
	}
	return l
}

func newPairing(o *outcome) *pairing {
	oldPatches, newPatches := newLink(o.oldPristine, o.oldPatched), newLink(o.newPristine, o.newPatched)
	upstream, shipped := newLink(o.oldPristine, o.newPristine), newLink(o.oldPatched, o.newPatched)
	p, taken := &pairing{upstream: upstream.fields}, map[*manifest.Object]bool{}
	for _, old := range o.oldPatched.Objects {
		one := object{oldPristine: oldPatches.back[old], oldPatched: old}
		one.newPatched = cmp.Or(shipped.forward[old], newPatches.forward[upstream.forward[one.oldPristine]])
		one.newPristine = newPatches.back[one.newPatched]
		p.known, taken[one.newPatched] = append(p.known, one), true
	}
	for _, old := range o.oldPristine.Objects {
		if oldPatches.forward[old] == nil {
			one := object{oldPristine: old, newPristine: upstream.forward[old]}
			if now := newPatches.forward[one.newPristine]; !taken[now] {
				one.newPatched, taken[now] = now, true
			}
			p.known = append(p.known, one)
		}
	}
	for _, now := range o.newPatched.Objects {
		if !taken[now] {
			p.added = append(p.added, object{newPristine: newPatches.back[now], newPatched: now})
		}
	}
	return p
}
