package override

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/effect"
)

// otherMeanings finds the overrides that still reach their field, and mean something else there, because the
// template puts other text around them.
func otherMeanings(before *effect.Effect, after effect.Pending, group []setting) (losses []effect.Loss) {
	successors := effect.Successors(before.With, after.With)
	for _, old := range before.Objects {
		successor := successors[old.With]
		if successor == nil || !old.Differs() {
			continue
		}
		values := sync.OnceValue(func() effect.Values { return effect.ValuesOf(successor) })
		still := sync.OnceValue(func() map[string]effect.Edit { return after.Effect().EditsOf(successor) })
		for _, was := range old.Edits() {
			if !mayBeMisread(was, values) {
				continue
			}
			now := still()[was.Key()]
			isMisread := func(s setting) bool { return isOtherImage(s, was, now) || hasOtherUnit(s, was, now) }
			if len(now.Added) == 1 && slices.ContainsFunc(group, isMisread) {
				losses = append(losses, changedValue(was, now))
			}
		}
	}
	return losses
}

// mayBeMisread reports whether an edit gives an image, or a number that the field no longer has as it was.
func mayBeMisread(was effect.Edit, now func() effect.Values) bool {
	if _, _, isImage := was.Images(); isImage || len(was.Added) != 1 {
		return isImage
	}
	return numberWithUnit.MatchString(was.Added[0]) && !slices.Equal(now()[was.Key()], was.Added)
}

func changedValue(was, now effect.Edit) effect.Loss {
	l := effect.Loss{
		Cause: effect.ValueChanged, Edit: was, Object: now.With, Field: now.Field, IsSpelledOut: true,
		Was: was.Show(was.Added[0]), Now: now.Show(now.Added[0]),
	}
	if was.Added[0] == now.Added[0] {
		l.Now = "it in place of the newer " + now.Show(now.Removed[0])
	}
	return l
}

// isOtherImage holds the part of an image that an override sets against what that part needs: a name must stay in
// its repository, a tag must stay as it is, and a digest belongs to the tag that it replaced.
func isOtherImage(s setting, was, now effect.Edit) bool {
	oldDefault, old, wasImage := was.Images()
	newDefault, ours, isImage := now.Images()
	if !wasImage || !isImage {
		return false
	}
	switch text := s.Value.Value; {
	case text == "":
		return false
	case old.Digest != oldDefault.Digest && strings.HasSuffix(old.Digest, text):
		return cmp.Or(oldDefault.Tag, oldDefault.Digest) != cmp.Or(newDefault.Tag, newDefault.Digest)
	case old.Tag != oldDefault.Tag && slices.Contains([]string{old.Tag, ours.Tag}, text):
		return old.Tag != ours.Tag
	}
	return old.IsNamed(s.Value.Value) && !old.SameRepository(oldDefault) && !old.SameRepository(ours)
}

var numberWithUnit = regexp.MustCompile(`(?:^|[= ])(\d+)([a-zA-Z]{0,3})$`)

// hasOtherUnit reports whether the template now prints another unit behind a number.
func hasOtherUnit(s setting, was, now effect.Edit) bool {
	old, changed := numberWithUnit.FindStringSubmatch(was.Added[0]), numberWithUnit.FindStringSubmatch(now.Added[0])
	if old == nil || changed == nil || old[1] != s.Value.Value {
		return false
	}
	return changed[1] == old[1] && changed[2] != old[2]
}
