package effect

import (
	"context"
	"slices"
	"sync"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// Lost returns what an effect did to the old version of a chart, and does not do to the new one. Text is what the
// patch or the override says now: the lines that it adds, or its keys and values. Upstream is free to change lines
// of its own that the effect only turns on, and the text tells those apart.
func Lost(ctx context.Context, before *Effect, after Pending, text string) (losses []Loss) {
	if !slices.ContainsFunc(before.Objects, Object.Differs) {
		return nil
	}
	c := newChange(before, after, text)
	digests := digestsIn(ctx, before.With)
	for _, o := range before.Objects {
		switch now := c.successors[o.With]; {
		case !o.Differs():
		case o.With == nil:
			losses = append(losses, c.returnedObject(o)...)
		case now != nil:
			losses = append(losses, c.follow(o, now).losses(digests)...)
		case o.Without == nil && !c.isReplaced(o.With):
			losses = append(losses, Loss{Cause: ObjectGone, Edit: Edit{Object: o}, Object: o.With})
		}
	}
	return losses
}

// change is one effect on the old and on the new version of a chart.
type change struct {
	before *Effect
	after  Pending
	// words are those of the patch or the override.
	words Words
	// successors and predecessors link the objects of the two renders that have the effect.
	successors, predecessors map[*manifest.Object]*manifest.Object
	// successorsWithout does so for the two renders that lack it.
	successorsWithout func() map[*manifest.Object]*manifest.Object
	// gains returns what the fields of the render with the effect gain in the new version.
	gains func() []Edit
	// upstreamEdits returns what changes between the renders without the effect.
	upstreamEdits func() []Edit
}

func newChange(before *Effect, after Pending, text string) *change {
	c := &change{
		before: before, after: after, words: WordsOf(text),
		successors: Successors(before.With, after.With), predecessors: map[*manifest.Object]*manifest.Object{},
	}
	for old, now := range c.successors {
		c.predecessors[now] = old
	}
	c.successorsWithout = sync.OnceValue(func() map[*manifest.Object]*manifest.Object {
		return Successors(before.Without, after.Effect().Without)
	})
	c.gains = sync.OnceValue(func() (all []Edit) {
		for _, now := range after.With.Objects {
			if !now.IsCRD() { // its schema has every name and value
				all = append(all, Object{c.predecessors[now], now}.Edits()...)
			}
		}
		return all
	})
	c.upstreamEdits = sync.OnceValue(func() (all []Edit) {
		for _, o := range Of(before.Without, after.Effect().Without).Objects {
			if o.Without != nil && o.With != nil {
				all = append(all, Object{withoutSchemas(o.Without), withoutSchemas(o.With)}.Edits()...)
			}
		}
		return all
	})
	return c
}

// newObjects returns the objects with the effect that only the new version has.
func (c *change) newObjects() []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(c.after.With.Objects), func(o *manifest.Object) bool {
		return c.predecessors[o] != nil
	})
}

// isReplaced reports whether a new object takes the place of one that is gone: it comes from the same template,
// or does the same.
func (c *change) isReplaced(old *manifest.Object) bool {
	return slices.ContainsFunc(c.newObjects(), func(now *manifest.Object) bool {
		return isRenamed(old, now) && c.after.Effect().without(now) == nil || DoesTheSame(old, now)
	})
}

// returnedObject looks for an object that the effect removed, under its own name or another.
func (c *change) returnedObject(o Object) []Loss {
	old := o.Without
	for _, now := range c.newObjects() {
		after, successor := c.after.Effect(), c.successorsWithout()[old]
		stillRemoved := slices.Contains(after.Objects, Object{Without: successor})
		hasItsName := now.Kind == old.Kind && now.Name == old.Name
		isSuccessor := successor != nil && after.without(now) == successor
		if hasItsName || isSuccessor || !stillRemoved && DoesTheSame(old, now) {
			return []Loss{{Cause: ObjectBack, Edit: Edit{Object: o}, Object: now}}
		}
	}
	return nil
}
