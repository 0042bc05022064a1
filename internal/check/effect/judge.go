package effect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/check/image"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
	"github.com/chartkit/chartkit/internal/text/versions"
)

// judge decides what became of the edits of one object.
type judge struct {
	*bump
	outcome *outcome
	object  object
	all     []*outcome

	oldPristine, oldPatched fields
	newPristine, newPatched fields
}

func newJudge(b *bump, o *outcome, one object, all []*outcome) *judge {
	j := &judge{bump: b, outcome: o, object: one, all: all}
	j.oldPatched = o.fields.of(one.oldPatched)
	j.oldPristine = o.fields.of(one.oldPristine).withContainerNamesOf(j.oldPatched)
	j.newPristine = o.fields.of(one.newPristine).withContainerNamesOf(j.oldPatched)
	j.newPatched = o.fields.of(one.newPatched).withContainerNamesOf(j.oldPatched)
	return j
}

func (j *judge) losses() (found []loss) {
	// The comparison knows the API server's defaults, and that 1Gi is 1024Mi.
	changed := slices.DeleteFunc(compare.Fields(j.object.oldPatched, j.object.newPatched), func(f compare.Field) bool { return f.VersionLabel })
	if len(changed) == 0 {
		return nil
	}
	for _, e := range edits(j.oldPristine, j.oldPatched) {
		if isIncidental(e) {
			continue
		}
		l, isLost := j.overridden(e)
		if !isLost && slices.ContainsFunc(changed, func(f compare.Field) bool { return sameKeys(f.Path, e.path) }) {
			l, isLost = j.judge(e)
		}
		if isLost && !j.isRandom(e) {
			found = append(found, l)
		}
	}
	return found
}

// isIncidental reports whether a field only follows others: a checksum, or what identifies the object.
func isIncidental(e edit) bool {
	return e.key == "apiVersion" || e.key == "kind" || strings.Contains(strings.ToLower(e.last()), "checksum") ||
		len(e.added) == 1 && len(e.added[0]) == 64 && strings.Trim(e.added[0], "0123456789abcdef") == ""
}

// sameKeys reports whether two paths overlap, whichever way each names the items of lists.
func sameKeys(a, b fieldpath.Path) bool {
	isItem := func(step string) bool {
		return step == fieldpath.Any || strings.HasPrefix(step, "[") || strings.Trim(step, "0123456789") == ""
	}
	a, b = slices.DeleteFunc(slices.Clone(a), isItem), slices.DeleteFunc(slices.Clone(b), isItem)
	return overlap(a, b) || a[0] == "rules" && b[0] == "rules"
}

func (j *judge) isRandom(e edit) bool {
	for r, o := range map[*render.Result]*manifest.Object{
		j.outcome.oldPristine: j.object.oldPristine, j.outcome.oldPatched: j.object.oldPatched,
	} {
		if again := r.Repeat(j.ctx); o != nil && again != r {
			twin := newLink(r, again).forward[o]
			if !slices.Equal(j.outcome.fields.of(o).values(e.key), j.outcome.fields.of(twin).values(e.key)) {
				return true
			}
		}
	}
	return false
}

func (j *judge) loss(e edit, message, fix string) (loss, bool) {
	return j.outcome.loss(j.object, e, j.object.newPatched, message, fix), true
}

// show formats values of the object for a message.
func (j *judge) show(e edit, values ...string) string { return show(j.object.old(), e, values...) }

func show(o *manifest.Object, e edit, values ...string) string {
	if o.Kind == "Secret" && e.path[0] == "data" {
		return compare.Hidden{}.String()
	}
	return manifest.Show(values[len(values)-1])
}

// sets starts a message about a value that the patches gave a field.
func (j *judge) sets(e edit, value string) string {
	if e.isSet {
		return fmt.Sprintf("added %s to %s of %s", j.show(e, value), strings.TrimSuffix(e.name(), "[]"), j.object.old())
	}
	return fmt.Sprintf("set %s of %s to %s", e.name(), j.object.old(), j.show(e, value))
}

// overridden finds a value that is still there, and that the cluster no longer heeds: the container has its own
// security context, or the same flag or variable comes again further down.
func (j *judge) overridden(e edit) (loss, bool) {
	now := j.newPatched.values(e.key)
	if len(e.added) != 1 || e.isSet || !slices.Contains(now, e.added[0]) {
		return loss{}, false
	}
	isVariable := len(e.path) > 2 && e.path[len(e.path)-3] == "env" && e.last() == "value"
	if (isVariable || strings.HasPrefix(e.last(), "[flag=")) && len(j.oldPatched.values(e.key)) == 1 && now[len(now)-1] != e.added[0] {
		return j.loss(e, fmt.Sprintf("%s, and upstream now sets it again further down, to %s", j.sets(e, e.added[0]), j.show(e, now...)),
			"change upstream's line, and remove the patch's own")
	}
	at := slices.Index(e.path, "securityContext")
	if at < 0 || containerAt(e.path) >= 0 {
		return loss{}, false
	}
	for _, container := range j.newPatched.containers() {
		key := container.With(e.path[at:]...).String()
		if own := j.newPatched.values(key); len(own) == 1 && own[0] != e.added[0] && j.oldPatched[key] == nil {
			_, name, _ := fieldpath.Filter(container[len(container)-1])
			return j.loss(e, fmt.Sprintf("%s, and the container %s now overrides that with %s", j.sets(e, e.added[0]), name, j.show(e, own...)),
				"set it in the container too")
		}
	}
	return loss{}, false
}

func (j *judge) judge(e edit) (loss, bool) {
	if l, isLost := j.judgeImage(e); isLost {
		return l, true
	}
	for _, value := range minus(e.added, j.newPatched.values(e.key)) {
		if l, isLost := j.judgeMissing(e, value); isLost {
			return l, true
		}
	}
	return j.judgeRemoved(e)
}

// judgeImage finds an image that the patches still edit, and that is no longer the one they meant.
func (j *judge) judgeImage(e edit) (loss, bool) {
	var images [4]render.Image
	for i, all := range []fields{j.oldPristine, j.oldPatched, j.newPristine, j.newPatched} {
		values, ok := all.values(e.key), false
		if len(values) == 1 {
			images[i], ok = image.In(e.last(), values[0])
		}
		if !ok {
			return loss{}, false
		}
	}
	oldUpstream, old, upstream, now := images[0], images[1], images[2], images[3]
	sets := j.sets(e, old.Ref)
	switch {
	case old.Tag != oldUpstream.Tag && now.Tag != upstream.Tag && now.Digest != "" && now.Digest == upstream.Digest &&
		(old.Digest == "" || old.Digest != oldUpstream.Digest):
		return j.loss(e, sets+", and upstream now pins a digest, which wins over the tag", "set the digest of your image too, or empty it")
	case old.Digest != "" && old.Digest != oldUpstream.Digest && now.Digest == old.Digest && now.Tag != old.Tag:
		return j.loss(e, fmt.Sprintf("%s, and that digest keeps the old image though the tag is now %s", sets, now.Tag), "set the digest of the new image")
	case old.Repository == oldUpstream.Repository || now.Repository == upstream.Repository || now.Repository == old.Repository:
	case image.HasSecondRegistry(now.Repository) && !image.HasSecondRegistry(old.Repository),
		strings.HasSuffix(now.Repository, "/"+old.Repository) && image.Misnamed(old, now, old.Repository):
		return j.loss(e, fmt.Sprintf("%s, and it is now %s", sets, j.show(e, now.Ref)),
			"upstream builds the image's name from other keys; split the registry and the repository among them")
	}
	return loss{}, false
}

// brokenText is what a template prints for a value that is missing or of the wrong type.
var brokenText = []string{"<no value>", "<nil>", "%!", "map["}

// judgeMissing looks at a value that the patches gave a field, and that the field no longer has.
func (j *judge) judgeMissing(e edit, value string) (loss, bool) {
	fresh := minus(j.newPatched.values(e.key), j.oldPatched.values(e.key))
	patched := minus(fresh, j.newPristine.values(e.key))
	keepsOurWords := len(j.words.patchWords(value, slices.Concat(e.removed, fresh)...)) == 0
	if keepsOurWords && slices.ContainsFunc(fresh, func(now string) bool { return differOnlyInVersions(value, now) }) {
		return loss{}, false
	}
	isOurs := j.words.oldPatches.wrote(e, value) || !keepsOurWords && len(e.removed) > 0 || strings.Contains(value, sampleText)
	if len(patched) > 0 {
		isBroken := func(text string) bool { return strings.Contains(patched[0], text) && !strings.Contains(value, text) }
		if !slices.ContainsFunc(brokenText, isBroken) && (!isOurs || keepsOurWords && j.followsUpstream(e, value, patched)) {
			return loss{}, false
		}
		return j.loss(e, fmt.Sprintf("%s, and now gives %s", j.sets(e, value), j.show(e, patched...)),
			"check the values and named templates that its line reads")
	}
	if j.hasMoved(e, value) || j.isNoLongerNeeded(e, value) {
		return loss{}, false
	}
	message := j.sets(e, value) + ", and that is gone"
	if len(fresh) > 0 && !e.isSet {
		message = fmt.Sprintf("%s, and it is now %s", j.sets(e, value), j.show(e, fresh...))
	}
	l, _ := j.loss(e, message, "make the edit where upstream now sets this field")
	l.ifPatchIsIdle = !isOurs
	return l, true
}

func differOnlyInVersions(a, b string) bool {
	_, only := versions.Moves(a, b)
	return only
}

// followsUpstream reports whether a value changed because upstream changed it, or something that it is built from.
func (j *judge) followsUpstream(e edit, value string, now []string) bool {
	if !slices.Equal(j.oldPristine.values(e.key), j.newPristine.values(e.key)) {
		return true
	}
	if gained := minus(wordsOf(now...), wordsOf(value)); len(gained) > 0 {
		return !slices.ContainsFunc(gained, func(w string) bool { return !j.words.upstream()[w] && !j.words.newPatches[w] })
	}
	lost := minus(wordsOf(value), wordsOf(now...))
	return len(lost) == 0 || j.upstreamDropped(lost)
}

// upstreamDropped reports whether the words left a field of upstream's own objects too.
func (j *judge) upstreamDropped(words []string) bool {
	return slices.ContainsFunc(j.outcome.pairs().upstream, func(f compare.Field) bool {
		old, now := manifest.JSON(f.Old), manifest.JSON(f.New)
		if f.New == nil {
			old += " " + f.Path[len(f.Path)-1]
		}
		return len(minus(words, minus(wordsOf(old), wordsOf(now)))) == 0
	})
}

// hasMoved reports whether the value is now in a field of the same name, here or in a new object.
func (j *judge) hasMoved(e edit, value string) bool {
	has := func(pristine, patched, old fields) bool {
		return slices.ContainsFunc(edits(pristine, patched), func(other edit) bool {
			isSame := func(now string) bool { return now == value || differOnlyInVersions(value, now) }
			// A flag or a variable that upstream renamed keeps its value.
			isRenamed := len(e.removed) > 0 && slices.Equal(e.removed, other.removed) && j.newPatched[e.key] == nil
			return (other.tail() == e.tail() || isRenamed) && slices.ContainsFunc(minus(other.added, old.values(other.key)), isSame)
		})
	}
	return has(j.newPristine, j.newPatched, j.oldPatched) || slices.ContainsFunc(j.outcome.pairs().added, func(one object) bool {
		return has(j.outcome.fields.of(one.newPristine), j.outcome.fields.of(one.newPatched), nil)
	})
}

// isNoLongerNeeded reports whether upstream took away what the value was for, or only turned it off.
func (j *judge) isNoLongerNeeded(e edit, value string) bool {
	if at := containerAt(e.path); at >= 0 {
		name := e.path[:at+1].With("name").String()
		if j.oldPristine[name] != nil && j.newPatched[name] == nil {
			return true
		}
	}
	if len(e.removed) == 0 && j.upstreamDropped(slices.Concat(nameWords(e.field), wordsOf(value))) {
		return true // the patch calls a named template of upstream's, which has changed
	}
	isOff := j.oldPristine[e.key] != nil && j.newPristine[e.key] == nil
	return (isOff || !j.outcome.before.isProfile) && slices.ContainsFunc(j.all, func(other *outcome) bool {
		return slices.ContainsFunc(other.newPatched.Objects, func(now *manifest.Object) bool {
			return now.Kind == j.object.newPatched.Kind && now.Name == j.object.newPatched.Name &&
				slices.Contains(other.fields.of(now).withContainerNamesOf(j.oldPatched).values(e.key), value)
		})
	})
}

// judgeRemoved looks for what the patches took out of a field.
func (j *judge) judgeRemoved(e edit) (loss, bool) {
	if len(e.removed) == 0 || len(e.added) > 0 && !e.isSet && len(j.newPatched.values(e.key)) < 2 {
		return loss{}, false
	}
	now := minus(j.newPatched.values(e.key), j.oldPatched.values(e.key))
	back := minus(e.removed, minus(e.removed, now))
	switch {
	case len(back) > 0 && e.isSet:
		return j.loss(e, fmt.Sprintf("removed %s from %s of %s, and it is back", j.show(e, back...), strings.TrimSuffix(e.name(), "[]"), j.object.old()),
			"remove it where upstream now has it")
	case len(back) > 0, !e.isSet && len(e.added) == 0 && len(now) > 0 && slices.Equal(now, j.newPristine.values(e.key)):
		return j.loss(e, fmt.Sprintf("removed %s from %s, and it is back as %s", e.name(), j.object.old(), j.show(e, now...)),
			"remove it where upstream now has it")
	}
	return loss{}, false
}
