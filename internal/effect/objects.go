package effect

import (
	"path"
	"slices"

	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/image"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rbac"
)

// Successors maps each object of one render to what it is in another, also under another name or, for a workload,
// as another kind.
func Successors(from, to *render.Result) map[*manifest.Object]*manifest.Object {
	successors := map[*manifest.Object]*manifest.Object{}
	var removed, added []*manifest.Object
	for _, c := range compare.Match(from.Objects, to.Objects, to.Namespace) {
		switch {
		case c.Old == nil:
			added = append(added, c.New)
		case c.New != nil:
			successors[c.Old] = c.New
		case c.Successor != nil && isRenamed(c.Old, c.Successor.New):
			successors[c.Old] = c.Successor.New
		default:
			removed = append(removed, c.Old)
		}
	}
	for _, taken := range successors {
		added = slices.DeleteFunc(added, func(o *manifest.Object) bool { return o == taken })
	}
	for _, old := range removed {
		if at := slices.IndexFunc(added, func(now *manifest.Object) bool { return changesKind(old, now) }); at >= 0 {
			successors[old] = added[at]
			added = slices.Delete(added, at, at+1)
		}
	}
	return successors
}

// isRenamed takes two objects that look alike. Those of one kind often do, so from two templates they must do
// the same.
func isRenamed(old, now *manifest.Object) bool {
	return old.Path() == now.Path() || DoesTheSame(old, now)
}

// changesKind recognises a workload that becomes another kind of workload, by its name or its images.
func changesKind(old, now *manifest.Object) bool {
	oldImages, newImages := ImageNames(old), ImageNames(now)
	if old.Kind == now.Kind || len(oldImages) == 0 || len(newImages) == 0 {
		return false
	}
	if old.Name == now.Name {
		return true
	}
	return slices.Equal(oldImages, newImages) && !runsOnce(old) && !runsOnce(now)
}

func runsOnce(o *manifest.Object) bool { return o.Kind == "Job" || len(o.Hooks()) > 0 }

// DoesTheSame reports whether an object does all that an old one did, whatever it is called: it binds the same role,
// runs the same images at the same time, or has all the old one's values outside its metadata.
func DoesTheSame(old, now *manifest.Object) bool {
	if old.Kind != now.Kind {
		return false
	}
	if rbac.IsBinding(old) {
		return compare.Equal(old.Data["roleRef"], now.Data["roleRef"])
	}
	if images := ImageNames(old); len(images) > 0 {
		return slices.Equal(images, ImageNames(now)) && slices.Equal(old.Hooks(), now.Hooks())
	}
	isContent := func(e Edit) bool { return e.Path[0] != "metadata" }
	losesContent := func(e Edit) bool { return isContent(e) && len(e.Removed) > 0 }
	hasContent := slices.ContainsFunc(Object{With: old}.Edits(), isContent)
	return hasContent && !slices.ContainsFunc(Object{old, now}.Edits(), losesContent)
}

// ImageNames returns the last segment of the name of each image that an object runs, which a mirror keeps.
func ImageNames(o *manifest.Object) (names []string) {
	for _, f := range workloadOf(o).Images {
		names = append(names, path.Base(image.Parse(manifest.Text(f.Value)).Name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func workloadOf(o *manifest.Object) manifest.Workload {
	return manifest.Workloads([]*manifest.Object{o}, nil, "")[o]
}
