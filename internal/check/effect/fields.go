package effect

import (
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rbac"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// field is a place in an object, under a path that holds in any version of the object. The path has no
// index, so one field can have several values: the items of a list, the lines of a text, or a role's verbs.
type field struct {
	path   fieldpath.Path
	values []string
	// isSet marks a field whose values do not replace each other.
	isSet bool
}

// fields are those of one object, by their path.
type fields map[string]*field

func (all fields) values(key string) []string {
	if f := all[key]; f != nil {
		return f.values
	}
	return nil
}

// fieldCache holds the fields of the objects that have been looked at.
type fieldCache map[*manifest.Object]fields

// of returns the fields of an object. A nil object has none.
func (cache fieldCache) of(o *manifest.Object) fields {
	if o == nil || cache[o] != nil {
		return cache[o]
	}
	all, data := fields{}, maps.Clone(o.Data)
	if secret := compare.SecretData(o); secret != nil {
		delete(data, "data")
		delete(data, "stringData")
		for key, value := range secret {
			all.add(fieldpath.Path{"data", key}, value, false)
		}
	}
	if rbac.IsRole(o) {
		delete(data, "rules")
		for _, p := range rbac.Gained(nil, rbac.Rules(o)) {
			target := strings.TrimSuffix(strings.TrimSuffix(p.Resource+"."+p.Group, ".")+"/"+p.Name, "/")
			all.add(fieldpath.Path{"rules", fieldpath.Where("resource", target), "verbs"}, p.Verb, true)
		}
	}
	all.add(nil, data, false)
	cache[o] = all
	return all
}

func (all fields) add(path fieldpath.Path, value any, isSet bool) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, item := range value {
			all.add(path.With(key), item, isSet)
		}
	case []any:
		for _, item := range value {
			all.addItem(path, item)
		}
	default:
		key, lines := path.String(), strings.Split(strings.TrimSpace(manifest.Text(value)), "\n")
		if all[key] == nil {
			all[key] = &field{path: path, isSet: isSet || len(lines) > 1}
		}
		for _, line := range lines {
			if line = strings.TrimSpace(line); line != "" || len(lines) == 1 {
				all[key].values = append(all[key].values, line)
			}
		}
	}
}

// addItem files a list's item under its name, or a flag under all that comes before its value.
func (all fields) addItem(list fieldpath.Path, item any) {
	text, _ := item.(string)
	switch name := manifest.Text(item, "name"); {
	case name != "":
		all.add(list.With(fieldpath.Where("name", name)), item, false)
	case strings.HasPrefix(text, "-") && strings.Contains(text, "=") && !strings.Contains(text, "\n"):
		at := strings.LastIndex(text, "=")
		all.add(list.With(fieldpath.Where("flag", text[:at])), text[at+1:], false)
	default:
		all.add(list.With(fieldpath.Any), item, true)
	}
}

// name is the path as a message shows it.
func (f *field) name() string {
	return strings.NewReplacer(".*", "[]", "[flag=", "[", "[resource=", "[").Replace(compare.PathName(f.path))
}

func (f *field) last() string { return f.path[len(f.path)-1] }

// tail is the end of the path, by which a field is recognised when it has moved.
func (f *field) tail() string {
	if _, _, isItem := fieldpath.Filter(f.last()); isItem {
		return f.last()
	}
	tail := f.path[max(len(f.path)-2, 0):]
	if containerAt(f.path) == len(f.path)-2 || tail[0] == "spec" || f.last() == fieldpath.Any {
		return f.last()
	}
	return tail.String()
}

// containerAt returns the index of the step that names a container, or -1.
func containerAt(path fieldpath.Path) int {
	for i := 1; i < len(path); i++ {
		if _, _, isItem := fieldpath.Filter(path[i]); isItem && strings.HasSuffix(strings.ToLower(path[i-1]), "containers") {
			return i
		}
	}
	return -1
}

// containers returns the paths of the containers, in order.
func (all fields) containers() (paths []fieldpath.Path) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if path := all[key].path; containerAt(path) == len(path)-2 && path[len(path)-1] == "name" && len(path) > 2 {
			paths = append(paths, path[:len(path)-1])
		}
	}
	return paths
}

// withContainerNamesOf returns the fields with a renamed container under the name that it has in old.
// A container counts as renamed if it is the only one that came and another is the only one that went.
func (all fields) withContainerNamesOf(old fields) fields {
	onlyIn := func(a, b fields) []fieldpath.Path {
		return slices.DeleteFunc(a.containers(), func(path fieldpath.Path) bool { return b[path.With("name").String()] != nil })
	}
	came, went := onlyIn(all, old), onlyIn(old, all)
	if len(came) != 1 || len(went) != 1 {
		return all
	}
	renamed := fields{}
	for key, f := range all {
		if len(f.path) > len(came[0]) && slices.Equal(f.path[:len(came[0])], came[0]) {
			f = &field{went[0].With(f.path[len(came[0]):]...), f.values, f.isSet}
			key = f.path.String()
		}
		renamed[key] = f
	}
	return renamed
}

// edit is what the patches do to one field.
type edit struct {
	*field
	key            string
	removed, added []string
}

// edits returns the fields that differ between an object without and with the patches, in a fixed order.
func edits(pristine, patched fields) (all []edit) {
	union := fields{}
	maps.Copy(union, pristine)
	maps.Copy(union, patched)
	for key, f := range union {
		e := edit{f, key, minus(pristine.values(key), patched.values(key)), minus(patched.values(key), pristine.values(key))}
		if len(e.removed)+len(e.added) > 0 {
			all = append(all, e)
		}
	}
	slices.SortFunc(all, func(a, b edit) int { return strings.Compare(a.key, b.key) })
	return all
}

// minus returns the items of a that b lacks.
func minus(a, b []string) []string {
	if slices.Equal(a, b) {
		return nil
	}
	inB := map[string]bool{}
	for _, item := range b {
		inB[item] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(item string) bool { return inB[item] })
}
