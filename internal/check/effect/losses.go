package effect

import (
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
)

// loss is one thing that the patches did in a trial, and do not do after the bump.
type loss struct {
	outcome *outcome
	// object and edit are what the patches did in the old version. The edit has no field for a whole object.
	object object
	edit   edit
	// message follows the name of the patch.
	message, fix string
	// file and line are in the new version.
	file string
	line int
	// ifPatchIsIdle marks a field that upstream's own lines wrote. It counts only if the patch that
	// turned them on no longer changes the object at all.
	ifPatchIsIdle bool
	// image is the repository of a new image that the patches miss.
	image string
}

// losses judges each effect of the old patches in one trial. All are the trials that rendered.
func (b *bump) losses(o *outcome, all []*outcome) (found []loss) {
	for _, one := range o.pairs().known {
		switch {
		case one.oldPatched == nil:
			found = append(found, returnedObject(o, one)...)
		case one.newPatched == nil:
			found = append(found, b.missingObject(o, one, all)...)
		case one.oldPristine == nil || one.oldPristine.Text != one.oldPatched.Text:
			found = append(found, newJudge(b, o, one, all).losses()...)
		}
	}
	return append(found, collisions(o)...)
}

func (o *outcome) loss(one object, e edit, at *manifest.Object, message, fix string) loss {
	l := loss{outcome: o, object: one, edit: e, message: message, fix: fix, file: at.File}
	if e.field != nil {
		l.line = at.Line(e.path...)
	} else if at != one.old() {
		l.line = at.Line("kind")
	}
	return l
}

// returnedObject finds an object that the patches deleted, under its own name or another.
func returnedObject(o *outcome, one object) []loss {
	old := one.oldPristine
	candidates := append([]object{one}, o.pairs().added...)
	for _, candidate := range candidates {
		now := candidate.newPatched
		if now == nil || now.Kind != old.Kind {
			continue
		}
		isContent := func(f compare.Field) bool { return !f.Under("metadata") && !f.VersionLabel }
		if now.Name == old.Name || candidate == one && now.File == old.File || !slices.ContainsFunc(compare.Fields(old, now), isContent) &&
			len(old.Data) > len([]string{"apiVersion", "kind", "metadata"}) {
			message := fmt.Sprintf("removed %s, and it is back", old)
			if now.Name != old.Name {
				message += " as " + now.Name
			}
			return []loss{o.loss(one, edit{}, now, message, "remove it there too")}
		}
	}
	return nil
}

// missingObject judges an object that the patches added, and that the new version lacks.
func (b *bump) missingObject(o *outcome, one object, all []*outcome) []loss {
	old := one.oldPatched
	_, hasTemplate := b.after.withPatches[old.File]
	_, wasUpstreams := b.before.withoutPatches[old.File]
	rendersIt := func(other *outcome) bool {
		return slices.ContainsFunc(other.newPatched.Objects, func(now *manifest.Object) bool { return now.Kind == old.Kind && now.Name == old.Name })
	}
	usesTemplate := func(now *manifest.Object) bool { return now.File == old.File }
	switch {
	case one.oldPristine != nil, !o.before.isProfile && slices.ContainsFunc(all, rendersIt):
		return nil
	case wasUpstreams && !b.words.kinds[old.Kind] && (!hasTemplate || slices.ContainsFunc(o.newPatched.Objects, usesTemplate)):
		return nil // the patch only turned it on, and upstream has dropped it
	}
	return []loss{o.loss(one, edit{}, old, fmt.Sprintf("no longer adds %s", old), "correct the condition or the default that turns it on")}
}

// collisions finds an object that the patches add, and that upstream now has too.
func collisions(o *outcome) (found []loss) {
	for _, one := range o.pairs().known {
		if one.oldPristine != nil || one.newPatched == nil {
			continue
		}
		isTwin := func(other *manifest.Object) bool {
			return other.ID(o.newPatched.Namespace) == one.newPatched.ID(o.newPatched.Namespace) &&
				slices.Equal(other.Hooks(), one.newPatched.Hooks())
		}
		count := func(r *render.Result) int {
			return len(slices.DeleteFunc(slices.Clone(r.Objects), func(other *manifest.Object) bool { return !isTwin(other) }))
		}
		if at := slices.IndexFunc(o.newPristine.Objects, isTwin); at >= 0 && count(o.newPatched) > max(count(o.newPristine), count(o.oldPatched)) {
			message := fmt.Sprintf("adds %s, which upstream now has too, and Helm refuses to create it twice", one.oldPatched)
			found = append(found, o.loss(one, edit{}, o.newPristine.Objects[at], message, "remove one of the two"))
		}
	}
	return found
}

// failure is the loss of a trial that renders in every variant but the new patched one.
func failure(o *outcome) loss {
	f := finding.FromError("", "", "", o.newPatched.Err)[0]
	return loss{
		outcome: o, file: f.File, line: f.Line,
		message: "no longer renders: " + f.Message, fix: "adapt its lines to upstream's new template",
	}
}
