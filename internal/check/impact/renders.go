package impact

import (
	"fmt"
	"maps"
	"slices"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report"
)

// Renders returns the images and objects that differ between two sets of renders.
func Renders(before, after []*render.Result) ([]report.ImageChange, []report.ObjectChange) {
	var objects []report.ObjectChange
	for _, c := range render.Compare(before, after) {
		if c.More > 0 {
			c.Fields = append(c.Fields, fmt.Sprintf("and %d more", c.More))
		}
		objects = append(objects, report.ObjectChange{Change: c.Change, Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, Fields: c.Fields})
	}
	// What failed to render now has not lost its images.
	before = slices.DeleteFunc(slices.Clone(before), func(old *render.Result) bool {
		return slices.ContainsFunc(after, func(now *render.Result) bool {
			return now.Err != nil && now.Chart.Path == old.Chart.Path && now.Name() == old.Name()
		})
	})
	return imageChanges(repositories(before), repositories(after)), objects
}

// repositories maps each image reference to its repository.
func repositories(results []*render.Result) map[string]string {
	refs := map[string]string{}
	for _, image := range render.Images(results) {
		refs[image.Ref] = image.Repository
	}
	return refs
}

// imageChanges pairs a reference that came with one of the same repository that went.
func imageChanges(before, after map[string]string) []report.ImageChange {
	gone := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(ref string) bool { return after[ref] != "" })
	var changes []report.ImageChange
	for _, ref := range slices.Sorted(maps.Keys(after)) {
		if _, kept := before[ref]; kept {
			continue
		}
		change := report.ImageChange{To: ref}
		if i := slices.IndexFunc(gone, func(old string) bool { return before[old] == after[ref] }); i >= 0 {
			change.From = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
		changes = append(changes, change)
	}
	for _, ref := range gone {
		changes = append(changes, report.ImageChange{From: ref})
	}
	return changes
}
