package patcheffect

import (
	"slices"

	"github.com/chartkit/chartkit/internal/check/trial"
	"github.com/chartkit/chartkit/internal/effect"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/merge"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/vendored"
	"github.com/chartkit/chartkit/pkg/patch"
)

var lossFixes = map[finding.Cause]string{
	effect.ObjectGone:      "correct the condition or the default that turns it on",
	effect.ObjectBack:      "remove it there too",
	effect.ValueGone:       "make the edit where upstream now sets this field",
	effect.ValueChanged:    "check the values and named templates that the field is made of",
	effect.ValueOverridden: "change what upstream sets there",
	effect.ValueBack:       "remove it where upstream now has it",
}

// losses returns one finding for each thing that a patch no longer does, with all the objects that show it.
func (b *bump) losses() []finding.Finding {
	type place struct{ object, field string }
	var all joined
	seen := map[place]bool{}
	for _, c := range b.comparisons {
		// A sample value is set for the patches' sake, so it counts as theirs.
		for _, l := range effect.Lost(b.ctx, c.before, c.after.Pending(), b.after.text()+trial.SampleText) {
			at := place{l.Edit.Any().String(), l.Edit.Key()}
			if seen[at] || b.isDroppedByUpstream(l) || b.isDueToTrialValues(c, l) {
				continue
			}
			seen[at] = true
			p := b.before.blame(c.before, l.Edit)
			if b.wasGivenUp(p, l) {
				continue
			}
			f := l.Finding(p.Name(), b.fix(lossFixes[l.Cause], p))
			f.Subject = p.Name()
			b.nameValues(&f, c.after.With, c.group)
			all.addLoss(f, l.Field.Name())
		}
		if !c.isForNewLines {
			for _, f := range b.unusedObjects(c) {
				all.addLoss(f, "")
			}
		}
	}
	return all.findings()
}

// isDroppedByUpstream reports whether a patch only turned on an object whose template upstream has deleted.
func (b *bump) isDroppedByUpstream(l effect.Loss) bool {
	name, isOfTree := b.before.inTree(l.Object.File)
	if l.Cause != effect.ObjectGone || !isOfTree {
		return false
	}
	_, wasUpstreams := b.before.Pristine[name]
	_, isThere := b.after.Patched[name]
	return wasUpstreams && !isThere
}

// isDueToTrialValues reports whether a trial lacks an effect only because of its values: they are for new lines, or
// upstream changed the conditions around the patched ones, and another trial has the effect.
func (b *bump) isDueToTrialValues(in *comparison, l effect.Loss) bool {
	isMissing := slices.Contains([]finding.Cause{effect.ObjectGone, effect.ValueGone, effect.ValueChanged}, l.Cause)
	if in.group == nil || !isMissing {
		return false
	}
	if in.isForNewLines {
		return true
	}
	return slices.ContainsFunc(b.comparisons, func(c *comparison) bool {
		now := effect.WithContainerNamesOf(l.Edit.With, find(c.after.With.Objects, l.Object))
		if now == nil || l.Cause == effect.ObjectGone {
			return now != nil
		}
		values := effect.ValuesOf(now)[l.Edit.Key()]
		return !slices.ContainsFunc(l.Edit.Added, func(value string) bool { return !slices.Contains(values, value) })
	})
}

// find returns the object that has the kind and the name of o, or nil.
func find(objects []*manifest.Object, o *manifest.Object) *manifest.Object {
	for _, other := range objects {
		if other.Kind == o.Kind && other.Name == o.Name {
			return other
		}
	}
	return nil
}

// wasGivenUp reports whether the merge took the lost edit out of the patch on purpose, and has said so. A rule of the
// merge may drop a value of ours, but only a person's decision brings back what the patch removed.
func (b *bump) wasGivenUp(p *patch.Patch, l effect.Loss) bool {
	decisions := []finding.Cause{merge.DecidedRule, merge.PreferredRule, merge.ByHandRule}
	return slices.ContainsFunc(b.notes, func(note finding.Finding) bool {
		isResolution := note.Check == finding.PatchResolved || note.Cause == merge.RemovedRule
		if !isResolution || note.Subject != p.Name() {
			return false
		}
		if !slices.Contains(decisions, note.Cause) && l.Cause != effect.ValueGone {
			return false
		}
		name, _ := b.before.inTree(note.File)
		if note.File != l.Edit.Any().File && b.before.standsAlone(name) {
			return false
		}
		return !l.IsSpelledOut || b.before.spellsOut(name, l.Edit) && !b.after.spellsOut(name, l.Edit)
	})
}

// spellsOut reports whether the lines that the patches add to one file have a value of an edit.
func (v *version) spellsOut(name string, e effect.Edit) bool {
	words := effect.WordsOf(addedLines(v.Pristine, v.Patched, func(other string) bool { return other == name }))
	return slices.ContainsFunc(e.Added, func(value string) bool { return words.SpellOut(e, value) })
}

// fix ends an instruction with the command that captures the edit in a patch.
func (b *bump) fix(edit string, p *patch.Patch) string {
	return edit + ", then run " + vendored.CaptureCommand(b.after.Name, p.Name())
}
