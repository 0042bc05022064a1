// Package reference finds the names and selectors that the old render satisfied and the new one does not.
//
// A name that neither render satisfies is taken to be the user's own, such as an existing Secret.
package reference

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// reference is a field of one object that names or selects others.
type reference struct {
	path fieldpath.Path
	// target has no name where selector picks the objects. Its kind is then Pod, for any workload, or Service.
	target   manifest.ID
	selector labels.Selector
	// key is a key of a Secret or ConfigMap, and port the name or number of a port. Both may be empty.
	key, port string
}

func (r reference) String() string {
	what := r.target.Kind + " " + r.target.Name
	if r.selector != nil {
		what = fmt.Sprintf("a %s with the labels %s", r.target.Kind, r.selector)
	}
	switch {
	case r.key != "":
		return "the key " + r.key + " of " + what
	case r.port != "":
		return "the port " + r.port + " of " + what
	}
	return what
}

// whole returns the reference without its key or port.
func (r reference) whole() reference {
	r.key, r.port = "", ""
	return r
}

// Check returns the findings for one pair of renders.
func Check(p *compare.Pair) []finding.Finding {
	before, after := newIndex(p.Old), newIndex(p.New)
	removedServices := removedServices(p)
	var missing []string
	uses := map[string][]use{}
	for _, c := range p.Objects {
		if c.New == nil {
			continue
		}
		for _, r := range slices.Concat(after.references(c.New), after.hostNames(c.New, removedServices)) {
			if after.satisfies(r) || !before.satisfies(r) && !changedFromWorking(before, after, c.Old, r) {
				continue
			}
			if !after.satisfies(r.whole()) {
				r = r.whole()
			}
			key := r.target.Namespace + " " + r.String()
			if n := len(uses[key]); n > 0 && uses[key][n-1].object == c.New || after.madeByJob(r) {
				continue
			} else if n == 0 {
				missing = append(missing, key)
			}
			uses[key] = append(uses[key], use{c.New, r})
		}
	}
	var found []finding.Finding
	for _, key := range missing {
		found = append(found, describeAll(p, after, uses[key])...)
	}
	return found
}

// use is a reference in an object.
type use struct {
	object *manifest.Object
	reference
}

// foldFrom is the number of objects from which those that miss the same thing share one finding.
const foldFrom = 4

func describeAll(p *compare.Pair, after *index, uses []use) (found []finding.Finding) {
	if len(uses) < foldFrom {
		for _, u := range uses {
			found = append(found, describe(p, after, u.object, u.reference))
		}
		return found
	}
	f := describe(p, after, uses[0].object, uses[0].reference)
	f.Message += fmt.Sprintf(", and so do %d more objects", len(uses)-1)
	f.Subject = cmp.Or(uses[0].target.Name, f.Subject) // excusing one object must not hide the others
	for _, u := range uses[1:] {
		f.Detail += fmt.Sprintf("%s: %s\n", u.object, compare.Field{Path: u.path}.Name())
	}
	return []finding.Finding{f}
}

// changedFromWorking reports whether a field that worked now has a selector, key or port that finds nothing.
// Another name alone does not count, since it may be that of an object from outside the chart.
func changedFromWorking(before, after *index, old *manifest.Object, r reference) bool {
	if old == nil || r.selector == nil && !after.satisfies(r.whole()) {
		return false
	}
	return slices.ContainsFunc(before.references(old), func(was reference) bool {
		return slices.Equal(was.path, r.path) && (was.key+was.port == "") == (r.key+r.port == "") && before.satisfies(was)
	})
}

func describe(p *compare.Pair, after *index, o *manifest.Object, r reference) finding.Finding {
	fix := "refer to what the new version has, or bring the old name back" + compare.ByOverride(o)
	switch offered := after.offered(r); {
	case r.key+r.port != "" && len(offered) > 0:
		fix = "use one that it has now: " + list(offered)
	case r.selector != nil:
		fix = "select the labels that the new version sets, or bring the old ones back" + compare.ByOverride(o)
	}
	for _, c := range p.Objects {
		if c.ID == r.target && c.Successor != nil {
			fix = "refer to " + c.Successor.ID.Name + ", which takes its place"
		}
	}
	message := fmt.Sprintf("needs %s, which the new version no longer has (%s)", r, compare.Field{Path: r.path}.Name())
	return p.Finding(o, message, fix, r.path...)
}

// UsedBy reports whether an object of the render names the one with that ID.
func UsedBy(r *render.Result, id manifest.ID) bool {
	return newIndex(r).usedBy(id, func(*manifest.Object) bool { return true })
}

// UsedByRelease reports whether an object of the new render that is not a hook names the one with that ID.
func UsedByRelease(p *compare.Pair, id manifest.ID) bool {
	return newIndex(p.New).usedBy(id, p.Managed)
}

func (x *index) usedBy(id manifest.ID, counts func(*manifest.Object) bool) bool {
	return slices.ContainsFunc(x.result.Objects, func(o *manifest.Object) bool {
		return counts(o) && slices.ContainsFunc(x.references(o), func(r reference) bool { return r.target == id })
	})
}
