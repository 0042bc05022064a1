package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// entry is an object of one side.
type entry struct {
	*manifest.Object
	id manifest.ID
}

func entries(objects []*manifest.Object, namespace string) []*entry {
	all := make([]*entry, len(objects))
	for i, o := range objects {
		id := o.ID(namespace)
		id.Name = o.Generated.Mask(id.Name, "*")
		if prefix := manifest.Text(o.Data, "metadata", "generateName"); id.Name == "" && prefix != "" {
			id.Name = prefix + "*"
		}
		if id.Group == "extensions" {
			id.Group = groupAfterExtensions(id.Kind)
		}
		all[i] = &entry{Object: o, id: id}
	}
	return all
}

// groupAfterExtensions returns the group that serves the objects that were made through the extensions group.
func groupAfterExtensions(kind string) string {
	switch kind {
	case "Ingress", "NetworkPolicy":
		return "networking.k8s.io"
	case "PodSecurityPolicy":
		return "policy"
	}
	return "apps"
}

// changes returns what became of each object, with the fields that differ.
func changes(before, after []*entry) []*Change {
	schemas := customSchemas(after)
	return pair(before, after, func(old, now *entry) []Field {
		fields := diffObjects(old.Object, now.Object, schemas[now.APIVersion+" "+now.Kind])
		if old.id.Namespace == now.id.Namespace { // whether or not the template writes it out
			fields = slices.DeleteFunc(fields, func(f Field) bool { return f.Under("metadata", "namespace") })
		}
		return fields
	})
}

// pair finds the new version of each object, and takes the fields of each pair from a function.
func pair(before, after []*entry, fields func(old, now *entry) []Field) []*Change {
	diff := func(old, now *entry) *Change {
		return &Change{ID: now.id, Old: old.Object, New: now.Object, Fields: fields(old, now)}
	}
	var all []*Change
	keep := func(old, now *entry) { all = append(all, diff(old, now)) }
	// A chart can have a hook and an ordinary object of one name, or one hook for each event.
	before, after = match(before, after, keep, func(e *entry) any {
		return [3]any{e.id, e.Static, strings.Join(e.Hooks(), ",")}
	})
	before, after = match(before, after, keep, func(e *entry) any { return e.id })
	// A generated name that `lookup` keeps is known as generated in the old render alone.
	before, after = match(before, after, keep, func(e *entry) any {
		return manifest.ID{Group: e.id.Group, Kind: e.Kind, Namespace: e.id.Namespace, Name: cmp.Or(e.Name, e.id.Name)}
	})

	removed := map[*entry]*Change{}
	for _, old := range before {
		removed[old] = &Change{ID: old.id, Old: old.Object}
		all = append(all, removed[old])
	}
	for _, now := range after {
		all = append(all, &Change{ID: now.id, New: now.Object})
	}
	matchRenamed(before, after, func(old, now *entry) { removed[old].Successor = diff(old, now) })
	slices.SortStableFunc(all, func(a, b *Change) int { return OrderIDs(a.ID, b.ID) })
	return all
}

// OrderIDs sorts objects by kind and name.
func OrderIDs(a, b manifest.ID) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Group, b.Group))
}

// match calls found for the objects that have the same key, in their order, and returns the others.
func match(before, after []*entry, found func(old, now *entry), key func(*entry) any) (removed, added []*entry) {
	waiting, paired := groupBy(before, key), map[*entry]bool{}
	for _, now := range after {
		k := key(now)
		if len(waiting[k]) == 0 {
			added = append(added, now)
			continue
		}
		old := waiting[k][0]
		waiting[k], paired[old] = waiting[k][1:], true
		found(old, now)
	}
	return slices.DeleteFunc(slices.Clone(before), func(e *entry) bool { return paired[e] }), added
}

func groupBy(all []*entry, key func(*entry) any) map[any][]*entry {
	groups := map[any][]*entry{}
	for _, e := range all {
		k := key(e)
		groups[k] = append(groups[k], e)
	}
	return groups
}

// matchRenamed pairs a removed object with an added one of its kind, where the two alone share a template,
// or the last word of their names, or most of their lines.
func matchRenamed(removed, added []*entry, found func(old, now *entry)) {
	for _, clue := range []func(*entry) string{
		func(e *entry) string { return e.File + " " + e.Member },
		func(e *entry) string { return e.Name[strings.LastIndex(e.Name, "-")+1:] },
		func(*entry) string { return "" },
	} {
		key := func(e *entry) any { return [3]string{e.id.Group, e.Kind, clue(e)} }
		olds, news, paired := groupBy(removed, key), groupBy(added, key), map[*entry]bool{}
		for _, old := range removed {
			k := key(old)
			// A CRD's name is its API, so another name is another CRD.
			if len(olds[k]) != 1 || len(news[k]) != 1 || old.IsCRD() {
				continue
			}
			if now := news[k][0]; old.File == now.File && old.Member == now.Member || similar(old.Text, now.Text) {
				paired[old], paired[now] = true, true
				found(old, now)
			}
		}
		isPaired := func(e *entry) bool { return paired[e] }
		removed = slices.DeleteFunc(slices.Clone(removed), isPaired)
		added = slices.DeleteFunc(slices.Clone(added), isPaired)
	}
}

// similar reports whether at least half of the lines of the longer text are in the other.
func similar(a, b string) bool {
	count := map[string]int{}
	for line := range strings.Lines(a) {
		count[strings.TrimSpace(line)]++
	}
	shared := 0
	for line := range strings.Lines(b) {
		if line = strings.TrimSpace(line); count[line] > 0 {
			count[line]--
			shared++
		}
	}
	return 2*shared > max(strings.Count(a, "\n"), strings.Count(b, "\n"))
}

// customSchemas returns the schemas that the CRDs among objects define, by apiVersion and kind.
func customSchemas(objects []*entry) map[string]any {
	schemas := map[string]any{}
	for _, o := range objects {
		if !o.IsCRD() {
			continue
		}
		group, kind := manifest.Text(o.Data, "spec", "group"), manifest.Text(o.Data, "spec", "names", "kind")
		for _, version := range manifest.CRDVersions(o.Object) {
			schemas[group+"/"+version.Name+" "+kind] = version.Schema
		}
	}
	return schemas
}
