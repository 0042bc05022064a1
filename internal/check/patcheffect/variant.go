package patcheffect

import (
	"io/fs"
	"path"
	"sync"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/template"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// variant is the host with a tree in it that lacks some of the patches.
type variant struct {
	of *version
	// files returns the host's files, at their places in the project.
	files func() fs.FS
	// defines are those that only the missing patches have, since the host may call them.
	defines string
	// first has loaded the chart for all later renders.
	first *render.Result
}

func (v *version) newVariant(files tree.Tree) *variant {
	return &variant{of: v, files: sync.OnceValue(func() fs.FS { return v.hostWith(files) })}
}

// hostWith returns a copy of the host in memory, with other files in place of the tree's.
func (v *version) hostWith(files tree.Tree) fs.FS {
	project := tree.Tree{}
	for _, c := range v.Renders[0].Source.All() {
		if c.Parent == nil || c.Live {
			for name, file := range c.Files {
				project[c.Path(name)] = file
			}
		}
	}
	for name := range v.Patched { // own files and nested entries are no part of the tree, and stay
		delete(project, path.Join(v.Dir, name))
	}
	for name, file := range files {
		if path.Base(name) == chart.MetadataFile {
			file.Data = withNameAndVersion(file.Data, v.Patched[name].Data)
		}
		project[path.Join(v.Dir, name)] = file
	}
	return project.FS()
}

// withNameAndVersion gives a Chart.yaml the name and version of another. A patch that renames
// the chart would otherwise change the name and labels of every object.
func withNameAndVersion(metadata, other []byte) []byte {
	want, _ := yamlfile.Parse(chart.MetadataFile, other)
	editor, err := yamlfile.Edit(chart.MetadataFile, metadata)
	if err != nil {
		return metadata
	}
	for _, key := range []string{"name", "version"} {
		node, text := yamlfile.Get(editor.Root(), key), yamlfile.Text(want, key)
		if node != nil && text != "" && text != node.Value {
			_ = editor.Set(node, text) // what cannot be edited stays as it is
		}
	}
	return editor.Bytes()
}

// definesOnlyIn returns the text of the defines whose names the other tree lacks.
func definesOnlyIn(files, other tree.Tree) (defines string) {
	changed, known := tree.Changed(files, other), map[string]bool{}
	scan := func(files tree.Tree, name string) []template.Define {
		if !isIn("templates", name) || !template.MayDefine(files[name].Data) {
			return nil
		}
		return template.Scan(string(files[name].Data)).Defines()
	}
	for name := range other {
		for _, d := range scan(other, name) {
			known[d.Name] = true
		}
	}
	for _, name := range changed {
		for _, d := range scan(files, name) {
			if !known[d.Name] {
				defines += string(files[name].Data[d.Actions[0].Start:d.Actions[len(d.Actions)-1].End])
				known[d.Name] = true
			}
		}
	}
	return defines
}

// render renders the variant with an input that needs no file of the project: see [trial.Chart.Input].
func (v *variant) render(in render.Input) *render.Result {
	in = lenient(in)
	in.FS, in.Defines = v.files(), v.defines
	if v.first == nil {
		v.first = v.of.Renders[0].Renderer().Render(v.of.ctx, in)
		return v.first
	}
	return v.first.Again(v.of.ctx, in)
}
