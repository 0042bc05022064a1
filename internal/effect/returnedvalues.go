package effect

import (
	"slices"

	"github.com/chartkit/chartkit/internal/image"
	"github.com/chartkit/chartkit/internal/render/rbac"
)

// returnedValue looks in the same field for what the effect took out.
func (o *editedObject) returnedValue(e Edit) *Loss {
	diff := o.changes[e.Key()]
	back := intersect(e.Removed, diff.Added)
	switch {
	case len(e.Removed) == 0:
	case rbac.IsRole(o.old.With) && e.Path[0] == "rules":
		// A wildcard may allow the verbs, so they are those that the new role does not lack.
		back = minus(e.Removed, byKey(Object{o.old.Without, o.now}.Edits())[e.Key()].Removed)
	case e.IsSet:
	case len(e.Added) > 0 && len(diff.Removed) > 0:
		return nil // the loss of the added value says it
	case len(e.Added) == 0 && len(diff.Added) > 0 && len(o.still()[e.Key()].Added) == 0:
		back = diff.Added // whatever its value is now
	}
	if len(back) == 0 || e.isFlag() && len(e.Added) > 0 {
		return nil
	}
	return o.loss(ValueBack, e, e.Removed[0], back[0])
}

// returnedElsewhere finds a value that the effect took out, and that upstream has moved to a field of the same name.
// Of a container that the effect removed only the image counts, since any other container has its other values.
func (o *editedObject) returnedElsewhere(e Edit) *Loss {
	if len(e.Added) > 0 || e.lastStep() == "name" {
		return nil
	}
	container := Field{Path: e.Container()}
	removesContainer := container.Path != nil && !slices.Contains(ContainerNames(o.old.With), container.Name())
	if removesContainer && e.lastStep() != "image" {
		return nil
	}
	name := joinedWords(e.Name())
	for _, gain := range o.gains() {
		if joinedWords(gain.Name()) != name {
			continue
		}
		for _, value := range e.Removed {
			at := slices.IndexFunc(gain.Added, func(other string) bool { return sameValue(e.Field, value, other) })
			if at < 0 || slices.Contains(ValuesOf(o.nowWithout())[e.Key()], value) || !o.mayTakeOver(gain) {
				continue
			}
			l := o.loss(ValueBack, e, value)
			l.Object, l.Field, l.Now = gain.With, gain.Field, gain.Show(gain.Added[at])
			return l
		}
	}
	return nil
}

// mayTakeOver reports whether a field that gains a value can stand for one of this object. The labels of other
// objects, for one, cannot.
func (o *editedObject) mayTakeOver(gain Edit) bool {
	other := gain.With
	switch {
	case other == o.rendered, gain.Path[0] == "data":
		return true
	case gain.Path[0] == "metadata":
		return false
	case rbac.IsRole(other):
		return rbac.IsRole(o.rendered)
	}
	areWorkloads := len(ContainerNames(other)) > 0 && len(ContainerNames(o.rendered)) > 0
	return gain.Without == nil && (areWorkloads || other.Kind == o.rendered.Kind)
}

// sameValue reports whether two values are the same, or two versions of one image.
func sameValue(f Field, a, b string) bool {
	return a == b || f.lastStep() == "image" && image.Parse(a).SameRepository(image.Parse(b))
}
