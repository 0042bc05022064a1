package effect

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/check/image"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// part is a pod or a container of one object.
type part struct {
	object object
	// path leads to the pod's template or to the container.
	path fieldpath.Path
	// pristine and patched are its fields, with paths that start at it.
	pristine, patched fields
}

// gaps finds the new pods, containers and images that lack what the patches give to all the old ones.
func (b *bump) gaps(outcomes []*outcome) (found []loss) {
	for _, o := range outcomes {
		found = slices.Concat(found, b.partGaps(o, "workload", pods), b.partGaps(o, "container", fields.containers), b.imageGaps(o))
	}
	return found
}

// pods returns the path of what holds an object's pod spec and the pod's labels.
func pods(all fields) []fieldpath.Path {
	for _, container := range all.containers() {
		if len(container) >= 3 {
			return []fieldpath.Path{container[:len(container)-3]}
		}
	}
	return nil
}

// below returns the fields under path. Those of a pod leave out its containers.
func (all fields) below(path fieldpath.Path) fields {
	inner := fields{}
	for _, f := range all {
		if len(f.path) > len(path) && slices.Equal(f.path[:len(path)], path) && containerAt(f.path[len(path):]) < 0 {
			inner[f.path[len(path):].String()] = &field{f.path[len(path):], f.values, f.isSet}
		}
	}
	return inner
}

// rank orders objects by how likely a patch is to leave them out: an ordinary object, a hook, a test.
func rank(o *manifest.Object) int {
	if slices.ContainsFunc(o.Hooks(), func(event string) bool { return strings.HasPrefix(event, "test") }) {
		return 2
	}
	return min(len(o.Hooks()), 1)
}

func (b *bump) isOfTree(o *manifest.Object) bool {
	return o != nil && !o.IsCRD() && config.Within(o.File, b.after.Dir)
}

func (b *bump) partGaps(o *outcome, noun string, find func(fields) []fieldpath.Path) (found []loss) {
	var olds, news []part
	for _, one := range slices.Concat(o.pairs().known, o.pairs().added) {
		isWorkload := func(o *manifest.Object) bool { return b.isOfTree(o) && strings.Contains(o.Text, "containers") }
		if one.oldPristine != nil && isWorkload(one.oldPatched) {
			pristine, patched := o.fields.of(one.oldPristine), o.fields.of(one.oldPatched)
			for _, at := range find(pristine) {
				if len(patched.below(at)) > 0 {
					olds = append(olds, part{one, at, pristine.below(at), patched.below(at)})
				}
			}
		}
		if one.newPristine == nil || !isWorkload(one.newPatched) {
			continue
		}
		old := o.fields.of(one.old())
		pristine, patched := o.fields.of(one.newPristine).withContainerNamesOf(old), o.fields.of(one.newPatched).withContainerNamesOf(old)
		for _, at := range find(patched) {
			isNewPod := noun == "workload" && one.old() == nil
			if isNewPod || noun != "workload" && len(old.below(at)) == 0 && len(pristine.below(at)) > 0 {
				news = append(news, part{one, at, pristine.below(at), patched.below(at)})
			}
		}
	}
	for _, now := range news {
		if b.isNew(o, now) {
			found = append(found, partGap(o, noun, now, olds)...)
		}
	}
	return found
}

// isNew tells a new part from an old one that the trial's values did not turn on in the old version.
func (b *bump) isNew(o *outcome, p part) bool {
	file := p.object.newPatched.File
	old, existed := b.before.withPatches[file]
	if p.object.old() == nil {
		return !existed || slices.ContainsFunc(o.oldPatched.Objects, func(other *manifest.Object) bool { return other.File == file })
	}
	name := p.patched.values("name")
	return len(name) == 0 || !bytes.Contains(old.Data, []byte("name: "+name[0]+"\n"))
}

// partGap compares a new part with the old ones that are at least as important. One alone is no pattern.
func partGap(o *outcome, noun string, now part, olds []part) (found []loss) {
	peers := slices.DeleteFunc(slices.Clone(olds), func(old part) bool { return rank(old.object.oldPatched) > rank(now.object.newPatched) })
	isTest := func(p part) bool { return rank(p.object.oldPatched) == 2 }
	if len(peers) < 2 || rank(now.object.newPatched) == 2 && !slices.ContainsFunc(peers, isTest) {
		return nil
	}
	subject := now.object.newPatched.String()
	if _, name, isContainer := fieldpath.Filter(cmp.Or(append(now.path[max(len(now.path)-1, 0):].With(), "")...)); isContainer {
		subject = "container " + name + " of " + subject
	}
	for _, e := range edits(peers[0].pristine, peers[0].patched) {
		if isIncidental(e) || e.last() == "image" || !slices.Equal(now.pristine.values(e.key), now.patched.values(e.key)) {
			continue
		}
		verb, shared := "sets", e.added
		for _, peer := range peers {
			shared = minus(shared, minus(shared, minus(peer.patched.values(e.key), peer.pristine.values(e.key))))
		}
		lacksIt := len(minus(shared, now.patched.values(e.key))) > 0
		isRemoved := func(p part) bool { return p.pristine[e.key] != nil && p.patched[e.key] == nil }
		if !slices.ContainsFunc(peers, func(p part) bool { return !isRemoved(p) }) && len(minus(now.patched.values(e.key), e.removed)) == 0 {
			verb, lacksIt = "removes", now.patched[e.key] != nil
		}
		if !lacksIt {
			continue
		}
		whole := edit{&field{path: peers[0].path.With(e.path...), isSet: e.isSet}, peers[0].path.With(e.path...).String(), e.removed, shared}
		l := o.loss(peers[0].object, whole, now.object.newPatched,
			fmt.Sprintf("%s %s in every other %s, but not in the new %s", verb, e.name(), noun, subject), "make the same edit there if it is needed")
		l.line = now.object.newPatched.Line(now.path...)
		found = append(found, l)
	}
	return found
}

// imageUse is an image in a field of an object: that of a container, or one that a variable or a flag names.
type imageUse struct {
	object     object
	field      *field
	repository string
}

func imagesOf(o *outcome, one object, in *manifest.Object) (uses []imageUse) {
	all := o.fields.of(in)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		for _, value := range all[key].values {
			if ref, ok := image.In(all[key].last(), value); ok && in.Kind != "Secret" {
				uses = append(uses, imageUse{one, all[key], ref.Repository})
			}
		}
	}
	return uses
}

// imageGaps finds a new image that is not in the registry or namespace to which the patches move the others.
func (b *bump) imageGaps(o *outcome) (found []loss) {
	var olds, moved, news []imageUse
	for _, one := range slices.Concat(o.pairs().known, o.pairs().added) {
		if b.isOfTree(one.oldPatched) {
			upstreams := imagesOf(o, one, one.oldPristine)
			for _, use := range imagesOf(o, one, one.oldPatched) {
				isMoved := func(u imageUse) bool {
					return slices.Equal(u.field.path, use.field.path) && u.repository != use.repository
				}
				if olds = append(olds, use); len(use.field.values) == 1 && slices.ContainsFunc(upstreams, isMoved) {
					moved = append(moved, use)
				}
			}
		}
		if b.isOfTree(one.newPatched) {
			news = append(news, imagesOf(o, one, one.newPatched)...)
		}
	}
	if len(moved) == 0 {
		return nil
	}
	prefix := mirrorOf(moved)
	isElsewhere := func(use imageUse) bool { return !strings.HasPrefix(use.repository, prefix) }
	for _, now := range news {
		isPeerElsewhere := func(old imageUse) bool {
			return rank(old.object.oldPatched) <= rank(now.object.newPatched) && isElsewhere(old)
		}
		// An image in a field that the patches moved before is a loss, not a gap.
		wasMoved := func(old imageUse) bool {
			return old.object == now.object && slices.Equal(old.field.path, now.field.path)
		}
		if prefix == "" || !isElsewhere(now) || slices.ContainsFunc(olds, isPeerElsewhere) || slices.ContainsFunc(moved, wasMoved) ||
			b.before.mentions(now.repository) {
			continue
		}
		first := moved[0]
		l := o.loss(first.object, edit{first.field, first.field.path.String(), nil, first.field.values}, now.object.newPatched,
			fmt.Sprintf("takes every other image from %s, but not the new image %s in %s", prefix, now.repository, now.object.newPatched),
			"mirror the image, and point the chart at the mirror")
		l.line, l.image = now.object.newPatched.Line(now.field.path...), now.repository
		found = append(found, l)
	}
	return found
}

// mirrorOf returns the start that the repositories share, up to a slash.
func mirrorOf(uses []imageUse) string {
	prefix := uses[0].repository
	for _, use := range uses {
		for !strings.HasPrefix(use.repository, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	// Beyond a host and a namespace, a shared start comes from upstream's names.
	segments := strings.SplitAfter(prefix[:strings.LastIndex(prefix, "/")+1], "/")
	if image.Registry(prefix)+"/" == segments[0] && len(uses) > 1 {
		return strings.Join(segments[:min(len(segments), 2)], "")
	}
	return segments[0]
}

// mentions reports whether the patched tree names the repository, so that an image of it is not new.
func (s *stage) mentions(repository string) bool {
	name := []byte(path.Join(path.Base(path.Dir(repository)), path.Base(repository)))
	for file, content := range s.withPatches {
		if !strings.HasSuffix(file, ".md") && bytes.Contains(content.Data, name) {
			return true
		}
	}
	return false
}
