package effect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/image"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rbac"
	"github.com/chartkit/chartkit/internal/secret"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// Edit is what an effect does to one field. It has no path where the effect adds or removes the whole object.
type Edit struct {
	Object
	Field
	// Removed are the values that the field has only without the effect, and Added those that it has only with it.
	// They may be a Secret's: show them with [Edit.Show].
	Removed, Added []string
}

// Show formats a value of the edit's field for a message.
func (e Edit) Show(value string) string {
	if shown := secret.Field(e.Any().Kind, e.Path, value); shown != value {
		return manifest.Show(shown)
	}
	if _, notNumber := strconv.Atoi(value); notNumber == nil || value == "true" || value == "false" {
		return value
	}
	return manifest.Show(value)
}

// Images returns what an edit of an image gives without and with the effect.
func (e Edit) Images() (without, with image.Ref, isImage bool) {
	if len(e.Removed) != 1 || len(e.Added) != 1 {
		return without, with, false
	}
	// Without an override, the template may print a separator with nothing behind it.
	without, wasImage := image.In(e.lastStep(), strings.TrimRight(e.Removed[0], ":@"))
	with, isImage = image.In(e.lastStep(), strings.TrimRight(e.Added[0], ":@"))
	return without, with, wasImage && isImage
}

// String says what happens to the object, as in `spec.replicas: 1 → 3`.
func (e Edit) String() string {
	show := func(values []string) string {
		const most = 3
		var shown []string
		for _, value := range values[:min(len(values), most)] {
			shown = append(shown, e.Show(value))
		}
		if len(values) > most {
			shown = append(shown, "…")
		}
		return strings.Join(shown, ", ")
	}
	switch {
	case e.With == nil:
		return "removed"
	case e.Path == nil:
		return "added"
	case len(e.Removed) == 0:
		return e.Field.String() + ": added " + show(e.Added)
	case len(e.Added) == 0:
		return e.Field.String() + ": removed " + show(e.Removed)
	}
	return e.Field.String() + ": " + show(e.Removed) + " → " + show(e.Added)
}

// Edits returns the fields in which the two sides differ, in a fixed order. Where Without is nil, those are all the
// fields that the object sets. With must not be nil.
func (o Object) Edits() []Edit {
	if !o.Differs() {
		return nil
	}
	with := asRun(o.With)
	without := &manifest.Object{Template: with.Template, APIVersion: with.APIVersion, Kind: with.Kind}
	if o.Without != nil {
		without = asRun(o.Without)
	}
	list := editList{object: o, index: map[string]int{}}
	for _, f := range compare.Fields(without, with) {
		switch {
		case f.Reordered, f.Under("apiVersion"), f.Under("kind"):
		case rbac.IsRole(with) && f.Under("rules"):
		case compare.SecretData(with) != nil && f.Under("data"):
			list.addSecretData(f.Path, without, with)
		default:
			list.addField(f, with)
		}
	}
	if rbac.IsRole(with) {
		list.addPermissions(rbac.Gained(rbac.Rules(with), rbac.Rules(without)), list.remove)
		list.addPermissions(rbac.Gained(rbac.Rules(without), rbac.Rules(with)), list.add)
	}
	return list.net()
}

// editList collects the values that the fields of one object lose and gain.
type editList struct {
	object Object
	edits  []Edit
	index  map[string]int
}

func (l *editList) at(f Field) *Edit {
	if _, known := l.index[f.Key()]; !known {
		l.index[f.Key()] = len(l.edits)
		l.edits = append(l.edits, Edit{Object: l.object, Field: f})
	}
	e := &l.edits[l.index[f.Key()]]
	e.IsSet = e.IsSet || f.IsSet
	return e
}

func (l *editList) remove(f Field, value string) {
	e := l.at(f)
	e.Removed = append(e.Removed, value)
}

func (l *editList) add(f Field, value string) {
	e := l.at(f)
	e.Added = append(e.Added, value)
}

// net returns the edits without the values that only moved inside their field.
func (l *editList) net() []Edit {
	for i, e := range l.edits {
		l.edits[i].Removed, l.edits[i].Added = minus(e.Removed, e.Added), minus(e.Added, e.Removed)
	}
	return slices.DeleteFunc(l.edits, func(e Edit) bool { return len(e.Removed)+len(e.Added) == 0 })
}

// addField follows the path of a field that differs through the object, to name the items of lists on the way.
func (l *editList) addField(f compare.Field, o *manifest.Object) {
	var place Field
	var value any = o.Data
	before, after := f.Old, f.New
	for i, step := range f.Path {
		_, isList := value.([]any)
		switch isItem := isList || isItemStep(step) && value == nil; {
		case !isItem:
			place, value = place.below(step), manifest.Get(value, step)
		case i == len(f.Path)-1:
			before, after = []any{before}, []any{after}
		default:
			value = fieldpath.Field{Value: value}.Find(fieldpath.Path{step})[0].Value
			place = place.item(value)
		}
	}
	place.split(before, l.remove)
	place.split(after, l.add)
}

// isItemStep recognises a step into a list that the object no longer has: a filter or an index.
func isItemStep(step string) bool {
	_, _, isFilter := fieldpath.Filter(step)
	return isFilter || !slices.ContainsFunc([]byte(step), func(c byte) bool { return c < '0' || c > '9' })
}

// addSecretData reads the values from the objects, since a field of package compare does not hold them.
func (l *editList) addSecretData(path fieldpath.Path, without, with *manifest.Object) {
	split := func(o *manifest.Object, found func(Field, string)) {
		data := map[string]any{}
		for key, value := range compare.SecretData(o) {
			data[key] = value
		}
		Field{Path: path}.split(manifest.Get(data, path[1:]...), found)
	}
	split(without, l.remove)
	split(with, l.add)
}

func (l *editList) addPermissions(permissions []rbac.Permission, found func(Field, string)) {
	for _, p := range permissions {
		path := fieldpath.Path{"rules", fieldpath.Where(resourceKey, p.Target()), "verbs"}
		found(Field{Path: path, IsSet: true}, p.Verb)
	}
}

// Values are the values of an object's fields, by the [Field.Key] of each.
type Values map[string][]string

// ValuesOf returns what an object sets. A nil object sets nothing.
func ValuesOf(o *manifest.Object) Values {
	values := Values{}
	if o != nil {
		for _, e := range (Object{With: o}).Edits() {
			values[e.Key()] = e.Added
		}
	}
	return values
}

// minus returns the items of a that b lacks.
func minus(a, b []string) []string {
	inB := make(map[string]bool, len(b))
	for _, item := range b {
		inB[item] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(item string) bool { return inB[item] })
}

// intersect returns the items of a that b has too.
func intersect(a, b []string) []string { return minus(a, minus(a, b)) }
