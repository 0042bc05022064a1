package effect

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rbac"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
	"github.com/chartkit/chartkit/internal/text/versions"
)

// editedObject is an object that the effect added or edited, followed into the new version.
type editedObject struct {
	*change
	// old and now have the container names of the old object with the effect. Rendered is now as it is.
	old      Object
	now      *manifest.Object
	rendered *manifest.Object
	// nowWithout is now in the render without the effect.
	nowWithout func() *manifest.Object
	// changes are what differs between the versions with the effect, and still is the effect on the new version.
	changes map[string]Edit
	still   func() map[string]Edit
	// oldValues and newValues are those of the objects with the effect.
	oldValues, newValues func() Values
}

func (c *change) follow(old Object, now *manifest.Object) *editedObject {
	o := &editedObject{change: c, rendered: now}
	o.old = Object{WithContainerNamesOf(old.With, old.Without), old.With}
	o.now = WithContainerNamesOf(old.With, now)
	o.nowWithout = sync.OnceValue(func() *manifest.Object {
		return WithContainerNamesOf(old.With, c.after.Effect().without(now))
	})
	before, after := o.old.With, o.now
	if old.Without != nil && !editsSchemas(old) {
		before, after = withoutSchemas(before), withoutSchemas(after)
	}
	o.changes = byKey(Object{before, after}.Edits())
	o.still = sync.OnceValue(func() map[string]Edit {
		if len(o.changes) == 0 {
			return nil
		}
		return byKey(Object{o.nowWithout(), o.now}.Edits())
	})
	o.oldValues = sync.OnceValue(func() Values { return ValuesOf(before) })
	o.newValues = sync.OnceValue(func() Values { return ValuesOf(after) })
	return o
}

func byKey(edits []Edit) map[string]Edit {
	index := make(map[string]Edit, len(edits))
	for _, e := range edits {
		index[e.Key()] = e
	}
	return index
}

func (o *editedObject) losses(digests digests) (losses []Loss) {
	if o.old.Without == nil && o.old.With.IsCRD() && len(o.changes) == 0 {
		return nil // it is large, and no other object overrides it
	}
	for _, e := range o.old.Edits() {
		l := cmp.Or(o.overriddenValue(e), o.changedImage(e), o.lostValue(e, digests), o.returnedValue(e),
			o.returnedElsewhere(e))
		if l != nil {
			losses = append(losses, *l)
		}
	}
	return losses
}

// loss starts the loss of one value of an edit. Now are the values that came in its place.
func (o *editedObject) loss(cause finding.Cause, e Edit, value string, now ...string) *Loss {
	l := &Loss{Cause: cause, Edit: e, Object: o.rendered, Field: e.Field, Was: e.Show(value)}
	l.IsSpelledOut = o.words.SpellOut(e, value)
	if len(now) > 0 {
		l.Now = e.Show(now[len(now)-1])
	}
	return l
}

// changedImage finds an image that the effect still edits, and that is no longer the one that it meant.
func (o *editedObject) changedImage(e Edit) *Loss {
	oldDefault, old, isImage := e.Images()
	if !isImage {
		return nil
	}
	newDefault, now, isImage := o.still()[e.Key()].Images()
	if !isImage {
		return nil
	}
	setsTag := old.Tag != oldDefault.Tag && now.Tag != newDefault.Tag
	setDigest := old.Digest != "" && old.Digest != oldDefault.Digest
	hasDefaultDigest := now.Digest != "" && now.Digest == newDefault.Digest
	gainsPrefix := now.HasSecondRegistry() || strings.HasSuffix(now.Repository(), "/"+old.Repository())
	switch {
	case setsTag && hasDefaultDigest && (old.Digest == "" || setDigest):
		return o.loss(ValueOverridden, e, old.String(), now.Digest)
	case setDigest && now.Digest == old.Digest && now.Tag != old.Tag:
		return o.loss(ValueChanged, e, old.String(), now.String()) // the digest keeps the old image under a new tag
	case !old.SameRepository(oldDefault) && gainsPrefix && !old.HasSecondRegistry() && !old.SameRepository(now):
		return o.loss(ValueChanged, e, old.String(), now.String())
	}
	return nil
}

// lostValue looks at the values that the effect gave a field, and that the field no longer has.
func (o *editedObject) lostValue(e Edit, digests digests) *Loss {
	diff := o.changes[e.Key()]
	for _, value := range intersect(e.Added, diff.Removed) {
		// These are the values that the effect gives the field now, and did not before.
		others := intersect(diff.Added, o.still()[e.Key()].Added)
		var l *Loss
		switch {
		case slices.Contains(o.newValues()[e.Key()], value): // another item of the list has it
		case len(others) > 0 && o.isSpoilt(e, value, others):
			l = o.loss(ValueChanged, e, value, closest(value, others))
		case len(others) > 0, !o.isNeeded(e, value), o.hasMoved(e, value):
		case e.IsSet:
			l = o.loss(ValueGone, e, value)
		default:
			l = o.loss(ValueGone, e, value, diff.Added...)
		}
		if l != nil && !digests.include(o.old.With, e.Field, value) {
			return l
		}
	}
	return nil
}

// isSpoilt takes a value that the effect now gives in another form. That is how it follows upstream's names, versions
// and defaults, unless the new form shows that something which it reads is missing or means something else.
func (o *editedObject) isSpoilt(e Edit, value string, now []string) bool {
	other := closest(value, now)
	if hasNewMisprint(value, other) || slices.Contains(e.Removed, other) {
		return true
	}
	lost, gained := minus(wordsOf(value), wordsOf(now...)), minus(wordsOf(other), wordsOf(value))
	isEmptied := len(lost) > 0 && len(gained) == 0
	return isEmptied && o.words.SpellOut(e, value) && !o.upstreamDropped(lost)
}

// hasNewMisprint reports whether a text has gained what a template prints for a missing value, or one of another type.
func hasNewMisprint(old, now string) bool {
	hasSecondScheme := strings.Contains(old, "://") && strings.HasSuffix(now, "://"+old)
	marks := []string{"<no value>", "<nil>", "%!", "map["}
	return hasSecondScheme || slices.ContainsFunc(marks, func(mark string) bool {
		return strings.Contains(now, mark) && !strings.Contains(old, mark)
	})
}

// upstreamDropped reports whether the words also leave a field that the effect has no part in.
func (o *editedObject) upstreamDropped(words []string) bool {
	return slices.ContainsFunc(o.upstreamEdits(), func(e Edit) bool {
		dropped := minus(wordsOf(e.Removed...), wordsOf(e.Added...))
		if len(e.Added) == 0 {
			dropped = append(dropped, wordsOf(e.Name())...)
		}
		return len(minus(words, dropped)) == 0
	})
}

// isNeeded takes a value that the effect no longer gives. It is false where that is upstream's own business: the
// container or a reference is gone, only a version or a port's spelling differs, or the effect only turned upstream's
// line on.
func (o *editedObject) isNeeded(e Edit, value string) bool {
	now := o.changes[e.Key()].Added
	if o.losesContainer(e) || slices.ContainsFunc(now, func(name string) bool { return o.namesPort(name, value) }) {
		return false
	}
	if len(intersect(now, e.Removed)) > 0 {
		return true // the field has the very value that the effect replaced
	}
	if len(o.newValues()[e.Key()]) == 0 && o.followsName(e, value) {
		return false
	}
	differsInVersions := func(other string) bool {
		moves, only := versions.Changes(value, other)
		isOurs := func(m versions.Change) bool { return o.words.hasAll(wordsOf(m.Old)) }
		return only && !slices.ContainsFunc(moves, isOurs)
	}
	if slices.ContainsFunc(now, differsInVersions) {
		return false
	}
	if len(e.Removed) == 0 && o.upstreamDropped(wordsOf(e.Name(), value)) {
		return false // it came from one of upstream's named templates
	}
	return o.words.SpellOut(e, value) || len(o.still()) == 0
}

// followsName reports whether an edit only makes one of upstream's references follow an object that the effect renames.
func (o *editedObject) followsName(e Edit, value string) bool {
	return slices.ContainsFunc(o.before.Objects, func(named Object) bool {
		if named.Without == nil || named.With == nil || named.Without.Name == named.With.Name {
			return false
		}
		return slices.ContainsFunc(e.Removed, func(was string) bool {
			return strings.ReplaceAll(was, named.Without.Name, named.With.Name) == value
		})
	})
}

// losesContainer reports whether upstream took away the container that an edit is in.
func (o *editedObject) losesContainer(e Edit) bool {
	container := e.Container()
	if container == nil || o.old.Without == nil {
		return false
	}
	name := Field{Path: container}.Name()
	return slices.Contains(ContainerNames(o.old.Without), name) && !slices.Contains(ContainerNames(o.now), name)
}

// namesPort reports whether a container of the new version has a port of that name and number.
func (o *editedObject) namesPort(name, number string) bool {
	for _, workload := range o.after.With.Workloads() {
		for _, container := range workload.Containers {
			for _, port := range manifest.List(container.Value, "ports") {
				if manifest.Text(port, "name") == name && manifest.Text(port, "containerPort") == number {
					return true
				}
			}
		}
	}
	return false
}

// hasMoved reports whether the effect now puts the value somewhere else, because the field has moved or has another
// form. A value that merely turns up under the same name in another place has landed in the wrong one.
func (o *editedObject) hasMoved(e Edit, value string) bool {
	// What takes its place may be a default of the API server, which no object sets.
	hasOtherValue := len(o.changes[e.Key()].Added)+len(o.newValues()[e.Key()]) > 0
	if !e.IsSet && hasOtherValue {
		return false
	}
	own := minus(wordsOf(value), wordsOf(e.Removed...))
	mayKeepName := len(e.Removed) > 0 || rbac.IsRole(o.old.With) || !o.words.SpellOut(e, value) || !o.hasParent(e.Field)
	return slices.ContainsFunc(o.gains(), func(gain Edit) bool {
		holdsValue := func(text string) bool {
			return text == value || len(own) > 0 && len(e.Removed) > 0 && len(minus(own, wordsOf(text))) == 0
		}
		hasItsName := gain.Name() == e.Name()
		if !slices.ContainsFunc(gain.Added, holdsValue) || hasItsName && !mayKeepName {
			return false
		}
		if isPlain(value) && joinedWords(gain.Name()) != joinedWords(e.Name()) {
			return false
		}
		still := o.after.Effect().EditsOf(gain.With)[gain.Key()]
		return slices.ContainsFunc(still.Added, holdsValue)
	})
}

// hasParent reports whether the new object still has the map or the list that held a field.
func (o *editedObject) hasParent(f Field) bool {
	parent := f.Path[:len(f.Path)-1]
	if at := slices.Index(parent, fieldpath.Any); at >= 0 {
		parent = parent[:at]
	}
	prefix := Field{Path: parent.With("")}.Key()
	for key := range o.newValues() {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}
