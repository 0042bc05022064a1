package render

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// What can happen to an object.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// maxFields keeps a change to one line of a report.
const maxFields = 4

// versionKeys are labels and annotations that hold nothing but a version.
var versionKeys = []string{"helm.sh/chart", "app.kubernetes.io/version", "controller-gen.kubebuilder.io/version"}

// Change is what happened to one object, over all profiles.
type Change struct {
	Kind, Namespace, Name string
	// Change is Added or Removed only where no render on the other side has the object.
	Change string
	// Fields are the first few paths that differ, and More counts the rest.
	Fields []string
	More   int
}

// Compare returns the objects that differ between two runs of [All], by kind and
// name. Renders are paired by chart and profile, and a pair with a failure is
// skipped. Labels and annotations that only carry a version or a checksum do not
// count, nor does whatever a template makes up anew each time.
func Compare(before, after []*Result) []Change {
	all := map[identity]*history{}
	for _, b := range before {
		i := slices.IndexFunc(after, func(a *Result) bool { return a.Chart.Path == b.Chart.Path && a.Name() == b.Name() })
		if i >= 0 && b.Err == nil && after[i].Err == nil {
			comparePair(all, b, after[i])
		}
	}
	var changes []Change
	for _, id := range slices.SortedFunc(maps.Keys(all), identity.compare) {
		if change, ok := all[id].change(id); ok {
			changes = append(changes, change)
		}
	}
	return changes
}

// identity pairs an object across renders.
type identity struct {
	manifest.ID
	chart string
}

func (a identity) compare(b identity) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Group, b.Group), cmp.Compare(a.chart, b.chart))
}

// history gathers what the pairs of renders say of one object.
type history struct {
	namespace     string
	before, after bool
	fields        []string
	noted         map[string]bool
}

func (h *history) note(field string) {
	if !h.noted[field] {
		h.fields, h.noted[field] = append(h.fields, field), true
	}
}

func (h *history) change(id identity) (Change, bool) {
	change := Change{Kind: id.Kind, Namespace: h.namespace, Name: id.Name}
	switch {
	case !h.before:
		change.Change = Added
	case !h.after:
		change.Change = Removed
	default:
		shown := min(len(h.fields), maxFields)
		change.Change, change.Fields, change.More = Changed, h.fields[:shown], len(h.fields)-shown
	}
	return change, len(h.fields) > 0
}

func comparePair(all map[identity]*history, before, after *Result) {
	b, a := newSide(before), newSide(after)
	if !maps.EqualFunc(b.objects, a.objects, func(x, y *Object) bool { return len(differences(x, y)) == 0 }) {
		b.findRandom()
		a.findRandom()
	}
	both := maps.Clone(b.objects)
	maps.Copy(both, a.objects)
	for id, o := range both {
		key := identity{id, after.Chart.Path}
		if id.Namespace == after.Namespace {
			key.Namespace = "" // one object, whichever namespace a profile installs it in
		}
		if all[key] == nil {
			all[key] = &history{namespace: o.Namespace, noted: map[string]bool{}}
		}
		h, was, is := all[key], b.objects[id], a.objects[id]
		h.before, h.after = h.before || was != nil, h.after || is != nil
		switch {
		case was == nil:
			h.note("now rendered in profile " + after.Name())
		case is == nil:
			h.note("no longer rendered in profile " + after.Name())
		default:
			for _, d := range differences(was, is) {
				if path := d.Path.String(); d.From == nil || d.To == nil || !b.random[id][path] && !a.random[id][path] {
					h.note(shorten(is, d.Path).String())
				}
			}
		}
	}
}

// shorten folds all changes within the schema of a CRD's version into one.
func shorten(o *Object, path manifest.Path) manifest.Path {
	if i := slices.Index(path, "openAPIV3Schema"); i > 0 && o.IsCRD() {
		return path[:i]
	}
	return path
}

// side is one render of a pair.
type side struct {
	result  *Result
	objects map[manifest.ID]*Object
	// random holds the fields that differ between two renders of the same chart.
	random map[manifest.ID]map[string]bool
}

func newSide(r *Result) *side {
	s := &side{result: r, objects: map[manifest.ID]*Object{}, random: map[manifest.ID]map[string]bool{}}
	for _, o := range r.Objects {
		s.objects[s.id(o, o.Name)] = o
	}
	return s
}

// id tells apart a hook and an object of one name, by a mark that no group can hold.
func (s *side) id(o *Object, name string) manifest.ID {
	id := o.ID(s.result.Namespace)
	id.Name = cmp.Or(name, manifest.Text(o.Data, "metadata", "generateName"))
	for s.objects[id] != nil {
		id.Group += "+"
	}
	return id
}

// findRandom renders once more: what differs then is a password, a certificate or a time.
func (s *side) findRandom() {
	again := s.result.again()
	if len(again) != len(s.result.Objects) {
		return
	}
	clear(s.objects)
	for i, o := range s.result.Objects {
		id := s.id(o, stableName(o.Name, again[i].Name))
		s.objects[id], s.random[id] = o, map[string]bool{}
		for _, d := range differences(o, again[i]) {
			s.random[id][d.Path.String()] = true
		}
	}
}

// again returns the objects of a second render, or nil.
func (r *Result) again() []*Object {
	twin := *r
	run(context.Background(), []*Result{&twin})
	return twin.Objects
}

// stableName puts a star in place of the words that differ between two renders of a name.
func stableName(a, b string) string {
	words, others := strings.Split(a, "-"), strings.Split(b, "-")
	for i := range words {
		if i >= len(others) || words[i] != others[i] {
			words[i] = "*"
		}
	}
	return strings.Join(words, "-")
}

func differences(was, is *Object) []manifest.Difference {
	if was.Text == is.Text {
		return nil
	}
	return slices.DeleteFunc(manifest.Diff(was.Data, is.Data), func(d manifest.Difference) bool {
		return isStamp(d, was.Versions, is.Versions)
	})
}

// isStamp reports whether a difference is a label or annotation that follows the
// chart's version, or the checksum of another object, which is reported itself.
func isStamp(d manifest.Difference, was, is []string) bool {
	n := len(d.Path)
	if n < 3 || d.Path[n-3] != "metadata" || d.Path[n-2] != "labels" && d.Path[n-2] != "annotations" || d.From == nil || d.To == nil {
		return false
	}
	if key := d.Path[n-1]; slices.Contains(versionKeys, key) || strings.Contains(key, "checksum") {
		return true
	}
	for i := range min(len(was), len(is)) {
		if was[i] != "" && strings.ReplaceAll(asLabel(manifest.Text(d.From)), bare(was[i]), bare(is[i])) == asLabel(manifest.Text(d.To)) {
			return true
		}
	}
	return false
}

func asLabel(text string) string { return strings.ReplaceAll(text, "+", "_") }

func bare(version string) string { return asLabel(strings.TrimPrefix(version, "v")) }
