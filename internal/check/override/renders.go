package override

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/check/image"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/versions"
)

// maxTrials is how many overrides of one chart are tested by rendering without them.
const maxTrials = 16

// changedField is a field that differs between the old and the new render of an install.
type changedField struct {
	compare.Field
	object *manifest.Object
}

// staleInRenders finds what only renders show: an override whose value left the objects, or names another image.
func (c *Change) staleInRenders(ctx context.Context) (found []finding.Finding) {
	olds := map[string]*install{}
	for _, in := range c.before.installs(ctx) {
		olds[in.name] = in
	}
	judged, trials := map[*entry]bool{}, 0
	for _, in := range c.after.installs(ctx) {
		settings := slices.DeleteFunc(c.after.scalars(in), func(s setting) bool {
			owner := c.after.top.owner(s.keys)
			return judged[s.entry] || !c.reaches(s.keys) || in.ci != nil && s.layer != in.ci.Layer ||
				!owner.isGlobal(s.keys) && !owner.uses(s.keys)
		})
		if olds[in.name] == nil || len(settings) == 0 {
			continue
		}
		before, after := olds[in.name].render(), in.render()
		if before.Err != nil || after.Err != nil {
			continue
		}
		fields := changedFields(before, after)
		for _, s := range settings {
			if !compare.Equal(manifest.Get(before.Values, s.keys...), manifest.Get(after.Values, s.keys...)) {
				continue // the override was updated along with the chart
			}
			message, fix := c.judgeImage(s, before, after, fields)
			left := slices.IndexFunc(fields, s.left)
			if message == "" && left >= 0 && trials < maxTrials {
				trials++
				message, fix = c.judgeEffect(ctx, s, before, after, fields[left])
			}
			if message == "" {
				continue
			}
			if in.ci == nil && in.name != config.DefaultProfile {
				message += " (profile " + in.name + ")"
			}
			found, judged[s.entry] = append(found, s.finding(message, fix)), true
		}
	}
	return found
}

// changedFields leaves out CRDs, which are large and hold no overrides.
func changedFields(before, after *render.Result) (fields []changedField) {
	objects := func(r *render.Result) []*manifest.Object {
		return slices.DeleteFunc(slices.Clone(r.Objects), (*manifest.Object).IsCRD)
	}
	for _, change := range compare.Objects(objects(before), objects(after), after.Namespace) {
		if change.Successor != nil {
			change = change.Successor
		}
		for _, f := range change.Fields {
			if !f.VersionLabel && !f.Reordered {
				fields = append(fields, changedField{f, change.New})
			}
		}
	}
	return fields
}

// left reports whether the field held the setting's value, and no longer does.
func (s setting) left(f changedField) bool {
	name := f.Path[len(f.Path)-1]
	_, isSecret := f.Old.(compare.Hidden)
	return isSecret && !s.isShort() || s.isIn(name, f.Old, true) && !s.isIn(name, f.New, true)
}

// isShort reports whether the value would be found in objects by chance.
func (s setting) isShort() bool { return typeOf(s.entry) != "text" || len(s.node.Value) < 3 }

// isIn reports whether a field's value holds the setting's. A short value counts in the field that changed
// itself, and deeper inside only under the setting's own name.
func (s setting) isIn(name string, value any, isTop bool) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			if s.isIn(key, item, false) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return s.isIn(name, item, false) })
	}
	text, own := manifest.Text(value), manifest.Text(s.value())
	if !s.isShort() {
		return strings.Contains(text, own)
	}
	return (isTop || name == s.name) && own != "" && (text == own || strings.HasSuffix(text, "="+own))
}

// judgeEffect renders both versions with the default in place of the override.
func (c *Change) judgeEffect(ctx context.Context, s setting, before, after *render.Result, f changedField) (message, fix string) {
	owner := c.after.top.owner(s.keys)
	fallback := owner.defaultOf(s.keys, s.layer).value()
	if manifest.Text(fallback) == manifest.Text(s.value()) {
		return "", ""
	}
	matters := func(r *render.Result) bool {
		without := r.With(ctx, nil, WithValue(r.Extra, s.keys, fallback))
		return without.Err != nil || len(compare.Results(ctx, r, without).Changes()) > 0
	}
	if matters(after) || !matters(before) {
		return "", ""
	}
	return fmt.Sprintf("no longer changes any object; it used to set %s in %s", f.Path, f.object),
		fmt.Sprintf("look in the values.yaml of %s %s for a key that replaces it or turns it on", owner.Name, owner.Version)
}

// WithValue returns a copy of values in which keys lead to value.
func WithValue(values map[string]any, keys []string, value any) map[string]any {
	with := map[string]any{}
	maps.Copy(with, values)
	if len(keys) > 1 {
		inner, _ := with[keys[0]].(map[string]any)
		value = WithValue(inner, keys[1:], value)
	}
	with[keys[0]] = value
	return with
}

// judgeImage looks at an override that is a part of an image's reference.
func (c *Change) judgeImage(s setting, before, after *render.Result, fields []changedField) (message, fix string) {
	text := s.node.Value
	if typeOf(s.entry) == "boolean" || text == "" {
		return "", ""
	}
	for _, f := range fields {
		old, wasImage := image.In(f.Path[len(f.Path)-1], f.Old)
		now, isImage := image.In(f.Path[len(f.Path)-1], f.New)
		if !wasImage || !isImage || !strings.Contains(old.Ref, text) || !strings.Contains(now.Ref, text) {
			continue
		}
		switch {
		case versions.HasDigest(text) && old.Tag != now.Tag:
			return keepsOldImage(now.Repository, old.Tag, now.Tag)
		case strings.HasPrefix(old.Ref, text) && image.Misnamed(old, now, text):
			return fmt.Sprintf("has another meaning now: the image of %s was %s, and is %s", f.object, old.Repository, now.Repository),
				"upstream builds the image's name from other keys; split the override among them"
		case text == now.Tag && now.Digest != "" && now.Digest != old.Digest && !c.setsDigest(now.Digest) &&
			text != c.after.top.owner(s.keys).defaultOf(s.keys, s.layer).value():
			return fmt.Sprintf("no longer picks the image %s: upstream pins a digest, which wins over the tag", now.Repository),
				"set the digest of your image too, or set the digest to an empty text"
		}
	}
	if versions.HasDigest(text) && !strings.Contains(text, "@") {
		return c.judgeDigest(s, before, after)
	}
	return "", ""
}

// judgeDigest covers the templates that leave the tag out where there is a digest. It compares the key "tag" beside it.
func (c *Change) judgeDigest(s setting, before, after *render.Result) (message, fix string) {
	images := render.Images([]*render.Result{after})
	at := slices.IndexFunc(images, func(i render.Image) bool { return i.Tag == "" && strings.HasSuffix(i.Digest, s.node.Value) })
	if at < 0 {
		return "", ""
	}
	tag := func(o *Overrides, r *render.Result) string {
		if tag := manifest.Text(manifest.Get(r.Values, s.keys[:len(s.keys)-1]...), "tag"); tag != "" {
			return tag
		}
		return o.top.owner(s.keys).AppVersion
	}
	if old, now := tag(c.before, before), tag(c.after, after); old != now {
		return keepsOldImage(images[at].Repository, old, now)
	}
	return "", ""
}

func keepsOldImage(repository, oldTag, newTag string) (message, fix string) {
	return fmt.Sprintf("keeps the old image: the tag of %s moved from %s to %s, but the digest decides what is pulled",
			repository, oldTag, newTag),
		fmt.Sprintf("set the digest of %s:%s, or remove the override", repository, newTag)
}

// setsDigest reports whether the digest is one of the project's own.
func (c *Change) setsDigest(digest string) (found bool) {
	for _, l := range c.after.layers() {
		l.root.walk(nil, func(keys []string, e *entry) bool {
			found = found || versions.HasDigest(e.node.Value) && strings.HasSuffix(digest, e.node.Value)
			return c.after.isOverride(l, keys)
		})
	}
	return found
}
