package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rbac"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/text/diff"
)

// differences returns what a reviewer should know of the object in one profile.
func (v view) differences(secrets *redactor) []report.Difference {
	if v.Successor != nil { // the added object has them
		return nil
	}
	old, now, fields := cmp.Or(v.predecessor, v.Change).Old, v.New, v.fields
	var lines []string
	without := func(skip func(compare.Field) bool) { fields = slices.DeleteFunc(slices.Clone(fields), skip) }
	if old != nil && now != nil && old.Static != now.Static {
		lines = append(lines, fmt.Sprintf("moves from %s to %s", old.File, now.File))
	}
	switch o := v.Object(); {
	case old != nil && now != nil && len(fields) == 0:
	case rbac.IsRole(o):
		gained, lost := rbac.Diff(old, now)
		lines = slices.Concat(lines, prefixed("gains ", gained), prefixed("loses ", lost))
		without(func(f compare.Field) bool { return f.Under("rules") })
	case rbac.IsBinding(o) && (old == nil || now == nil):
		lines = append(lines, describeBinding(o))
	case o.IsCRD():
		lines = append(lines, crdChanges(old, now)...)
		without(inVersionOrSchema)
	}
	var found []report.Difference
	for _, line := range lines {
		found = append(found, report.Difference{Text: line})
	}
	for _, f := range fields {
		if v.predecessor == nil || !f.Under("metadata", "name") {
			found = append(found, fieldDifference(secrets.hide(f)))
		}
	}
	return found
}

func fieldDifference(f compare.Field) report.Difference {
	d := report.Difference{Text: f.String(), Field: f.Name()}
	d.From, d.To = f.Values()
	before, wasText := f.Old.(string)
	after, isText := f.New.(string)
	if wasText && isText && strings.Contains(strings.TrimSpace(before)+strings.TrimSpace(after), "\n") {
		const maxLines = 200
		d.Text, d.Diff = d.Field+":", diff.Short([]byte(before), []byte(after), maxLines)
	}
	return d
}

func describeBinding(o *manifest.Object) string {
	var subjects []string
	for _, s := range manifest.List(o.Data, "subjects") {
		subjects = append(subjects, manifest.Text(s, "kind")+" "+manifest.Text(s, "name"))
	}
	return fmt.Sprintf("%s %s for %s", manifest.Text(o.Data, "roleRef", "kind"), manifest.Text(o.Data, "roleRef", "name"),
		cmp.Or(strings.Join(subjects, ", "), "nobody"))
}

// crdChanges describes a CRD by its versions and their fields. Either side may be nil.
func crdChanges(before, after *manifest.Object) []string {
	var old, now []compare.CRDVersion
	if before != nil {
		old = compare.CRDVersions(before)
	}
	if after != nil {
		now = compare.CRDVersions(after)
	}
	named := func(all []compare.CRDVersion, name string) int {
		return slices.IndexFunc(all, func(v compare.CRDVersion) bool { return v.Name == name })
	}
	var versions, stricter, others []string
	for _, v := range old {
		if named(now, v.Name) < 0 {
			versions = append(versions, fmt.Sprintf("version %s: removed (was %s)", v.Name, state(v)))
		}
	}
	for _, v := range now {
		i := named(old, v.Name)
		if i < 0 {
			versions = append(versions, fmt.Sprintf("version %s: added (%s)", v.Name, state(v)))
			continue
		}
		if state(old[i]) != state(v) {
			versions = append(versions, fmt.Sprintf("version %s: %s → %s", v.Name, state(old[i]), state(v)))
		}
		changes := compare.SchemaChanges(old[i].Schema, v.Schema)
		if len(changes) == 0 && !compare.Equal(old[i].Schema, v.Schema) {
			others = append(others, v.Name+": only descriptions or their order change")
		}
		for _, c := range changes {
			if c.Stricter {
				stricter = append(stricter, v.Name+" "+c.String())
			} else {
				others = append(others, v.Name+" "+c.String())
			}
		}
	}
	return slices.Concat(versions, stricter, others)
}

func state(v compare.CRDVersion) string {
	text := "served"
	if !v.Served {
		text = "not served"
	}
	if v.Storage {
		text += " and stored"
	}
	return text
}

// inVersionOrSchema reports whether [crdChanges] covers a field of a CRD.
func inVersionOrSchema(f compare.Field) bool {
	const depth = 3 // spec.versions[name=v1]
	return f.Under("spec", "validation") || f.Under("spec", "versions") &&
		(len(f.Path) <= depth || slices.Contains([]string{"schema", "served", "storage"}, f.Path[depth]))
}

func prefixed(prefix string, lines []string) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = prefix + line
	}
	return all
}
