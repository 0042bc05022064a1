// Package effect answers one question about a patch, an override or a switch: which fields differ between the
// renders with and without it? [Lost] then holds the answers for two versions of a chart against one rule: an effect
// that was there must not be gone or changed.
//
// Invariants:
//   - Package compare decides what differs. This package only splits its answer into single values.
//   - A new effect is never a loss, nor is a field that holds the wanted value anyway.
//   - A field holds a digest if it changes with the hash function, whatever its name or its look.
//   - Nothing that is made for a reader shows a Secret's data.
package effect

import (
	"context"
	"slices"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
)

// Effect is what one patch, override or switch does to a render.
type Effect struct {
	Without, With *render.Result
	// Objects has every object of either render, changed or not.
	Objects []Object
}

// Pending is an effect whose render without the patch, override or switch is made only once a question needs it.
type Pending struct {
	With   *render.Result
	Effect func() *Effect
}

// Pending returns an effect that is rendered already as a pending one.
func (e *Effect) Pending() Pending { return Pending{e.With, func() *Effect { return e }} }

// Object is one object in both renders of an effect. It is nil in the render that lacks it.
type Object struct{ Without, With *manifest.Object }

// Any returns the object with the effect, or without it if the effect is to remove it.
func (o Object) Any() *manifest.Object {
	if o.With != nil {
		return o.With
	}
	return o.Without
}

// Differs reports whether the text of the object differs at all between the two renders.
func (o Object) Differs() bool {
	return o.Without == nil || o.With == nil || o.Without.Text != o.With.Text
}

// Of returns the effect that lies between two renders, neither of which failed.
func Of(without, with *render.Result) *Effect {
	e := &Effect{Without: without, With: with}
	successors := Successors(without, with)
	predecessors := map[*manifest.Object]*manifest.Object{}
	for _, o := range without.Objects {
		if next := successors[o]; next != nil {
			predecessors[next] = o
		} else {
			e.Objects = append(e.Objects, Object{Without: o})
		}
	}
	for _, o := range with.Objects {
		e.Objects = append(e.Objects, Object{Without: predecessors[o], With: o})
	}
	return e
}

// Edits returns all that the effect does, but for digests, which only follow other fields.
// An object that is added or removed gives one edit, without a field.
func (e *Effect) Edits(ctx context.Context) (all []Edit) {
	digests := digestsIn(ctx, e.With)
	for _, o := range e.Objects {
		if o.Without == nil || o.With == nil {
			all = append(all, Edit{Object: o})
			continue
		}
		all = append(all, slices.DeleteFunc(o.Edits(), digests.explain)...)
	}
	return all
}

// EditsOf returns what the effect does to one object of the render that has it, by the [Field.Key] of each edit.
func (e *Effect) EditsOf(with *manifest.Object) map[string]Edit {
	return byKey(Object{e.without(with), with}.Edits())
}

// without returns what an object of the render with the effect is in the other render, or nil.
func (e *Effect) without(with *manifest.Object) *manifest.Object {
	at := slices.IndexFunc(e.Objects, func(o Object) bool { return o.With == with })
	return e.Objects[at].Without
}
