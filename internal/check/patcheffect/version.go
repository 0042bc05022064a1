package patcheffect

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/check/trial"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/pkg/tree"
)

// version is one version of a tree inside its host.
type version struct {
	Tree
	ctx context.Context
	// host has the patched tree, and a render for each profile under one Helm.
	host     trial.Chart
	pristine *variant
	// without has the renders that lack one patch, and nil where there is none.
	without map[patchedRender]*render.Result
	// text returns the lines that the patches add.
	text func() string
}

func newVersion(ctx context.Context, t Tree) *version {
	v := &version{Tree: t, ctx: ctx, host: trial.Chart{Chart: t.Renders[0].Usage()}}
	for _, r := range t.Renders {
		if r.Helm != t.Renders[0].Helm {
			continue
		}
		if r.Err != nil || r.Profile != nil && r.Profile.Kustomize != "" {
			r = v.render(r.Input)
		}
		v.host.Renders = append(v.host.Renders, r)
	}
	v.pristine, v.without = v.newVariant(t.Pristine), map[patchedRender]*render.Result{}
	v.pristine.defines = definesOnlyIn(t.Patched, t.Pristine)
	v.text = sync.OnceValue(func() string { return addedLines(t.Pristine, t.Patched, v.reachesObjects) })
	return v
}

// render renders the patched tree.
func (v *version) render(in render.Input) *render.Result {
	return v.Renders[0].Again(v.ctx, lenient(in))
}

// lenient makes a render go on past `required` and `fail`, so that it reaches more lines, and leaves out the
// kustomization, which may need what a patch adds.
func lenient(in render.Input) render.Input {
	in.Lenient = true
	if in.Profile != nil {
		in.Profile = new(*in.Profile)
		in.Profile.Kustomize = ""
	}
	return in
}

// patchedRoutes returns the routes to the lines that the patches add, delete or give another default.
func (v *version) patchedRoutes() trial.Routes {
	pristine, err := chart.Load(v.pristine.files(), v.Renders[0].Chart.Path)
	if err != nil {
		return trial.Routes{} // its render fails too, which is reported
	}
	deleted, added := trial.Touched(usage.Of(pristine), v.host.Chart)
	return trial.Routes{All: slices.Concat(deleted.All, added.All), Capped: deleted.Capped || added.Capped}
}

// reachesObjects reports whether a file of the tree can have a part in an object.
func (v *version) reachesObjects(name string) bool {
	switch path.Base(name) {
	case "NOTES.txt":
		return false
	case chart.MetadataFile, chart.ValuesFile, chart.RequirementsFile:
		return true
	}
	return isIn("templates", name) || isIn("crds", name) || v.host.LoadsFile(path.Join(v.Dir, name))
}

// isIn reports whether a file lies below a folder of that name.
func isIn(folder, name string) bool { return strings.Contains("/"+name, "/"+folder+"/") }

// addedLines returns the lines of some files that only the second tree has, but for comments.
func addedLines(before, after tree.Tree, counts func(name string) bool) string {
	var text strings.Builder
	for _, name := range tree.Changed(before, after) {
		if !counts(name) {
			continue
		}
		lines := diff.Split(after[name].Data)
		for _, e := range diff.Lines(diff.Split(before[name].Data), lines) {
			for _, line := range lines[e.B0:e.B1] {
				if !strings.HasPrefix(strings.TrimSpace(line), "#") {
					text.WriteString(line + "\n")
				}
			}
		}
	}
	return text.String()
}
