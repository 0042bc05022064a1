package effect

import (
	"bytes"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/template"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// sandbox is a copy in memory of the host chart, cut down to what the tree's patches can reach.
// The tree can be swapped for a variant with fewer patches. All paths are those of the project.
type sandbox struct {
	Tree
	host *chart.Chart
	// hostFiles are the files of the host that are not the tree's.
	hostFiles tree.Tree
	// withPatches and withoutPatches are the tree as it is rendered.
	withPatches, withoutPatches tree.Tree
	// skipped are the templates that are left empty in every variant.
	skipped map[string]bool

	scans *scanCache
	// templates are those of the host with the patched tree.
	templates       *templates
	patchedDefaults []patchedDefault
	// patchedRoutes lead to the lines that the patches add or delete, and to the reads of patched defaults.
	patchedRoutes []route

	pristine, patched func() *variant
	// without has the variants that lack one patch, by its name.
	without map[string]*variant
	// defaults holds the values.yaml of the subcharts that have been asked for.
	defaults map[*chart.Chart]map[string]any
}

func newSandbox(t Tree, scans *scanCache) *sandbox {
	s := &sandbox{
		Tree: t, host: t.Renders[0].Source, scans: scans,
		without: map[string]*variant{}, defaults: map[*chart.Chart]map[string]any{},
	}
	s.withPatches, s.withoutPatches = s.prepare(t.Patched), s.prepare(t.Pristine)
	s.patchedDefaults = s.findPatchedDefaults()
	s.hostFiles = s.copyHost()
	s.templates = newTemplates(scans, s.hostFiles, s.withPatches)
	s.patchedRoutes = s.findPatchedRoutes()
	s.pristine = sync.OnceValue(func() *variant { return s.newVariant(s.withoutPatches) })
	s.patched = sync.OnceValue(func() *variant { return s.newVariant(s.withPatches) })
	return s
}

// prepare returns a variant of the tree at its place in the project, without what is slow and shows nothing.
func (s *sandbox) prepare(files tree.Tree) tree.Tree {
	prepared := make(tree.Tree, len(files))
	for name, file := range files {
		inProject := path.Join(s.Dir, name)
		ready, isReady := s.withPatches[inProject]
		switch {
		case isReady && bytes.Equal(file.Data, s.Patched[name].Data):
			file = ready
		case name == chart.MetadataFile:
			file.Data = withNameAndVersion(file.Data, s.Patched[name].Data)
		case isNotes(name):
			file.Data = nil
		case isTemplate(name) || isInCRDs(name):
			file.Data = withoutKeyGeneration(cutUnpatchedSchemas(file.Data, s.Pristine[name].Data, s.Patched[name].Data))
		}
		prepared[inProject] = file
	}
	return prepared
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

func isTemplate(name string) bool { return strings.Contains("/"+name, "/templates/") }

func isInCRDs(name string) bool { return !isTemplate(name) && strings.Contains("/"+name, "/crds/") }

func isNotes(name string) bool { return isTemplate(name) && path.Base(name) == "NOTES.txt" }

// defines returns the named templates in a file.
func (s *sandbox) defines(name string, file tree.File) []template.Define {
	if !isTemplate(name) || !bytes.Contains(file.Data, []byte("define")) && !bytes.Contains(file.Data, []byte("block")) {
		return nil
	}
	return s.scans.scan(file.Data).Defines()
}

// copyHost returns the files of the other charts. They keep their values and named templates. They keep their
// objects only if they call one of the tree's named templates, or lie above it and its defaults are patched.
func (s *sandbox) copyHost() tree.Tree {
	pristine, patched := s.definedIn(s.withoutPatches), s.definedIn(s.withPatches)
	onlyPatched := minus(patched, pristine)
	calls := func(file tree.File, defines []string) bool {
		return slices.ContainsFunc(defines, func(name string) bool { return bytes.Contains(file.Data, []byte(`"`+name+`"`)) })
	}
	isChart := len(s.Patched[chart.MetadataFile].Data) > 0
	files := tree.Tree{}
	for _, c := range s.host.All() {
		own := c.OwnFiles()
		maps.DeleteFunc(own, func(name string, _ tree.File) bool { return s.isOfTree(c, name) })
		keepsObjects := config.Within(c.Dir, s.Dir) ||
			config.Within(s.Dir, c.Dir) && (len(s.patchedDefaults) > 0 || !isChart)
		for name, file := range own {
			keepsObjects = keepsObjects || isTemplate(name) && calls(file, pristine)
		}
		for name, file := range own {
			// A template that calls what only a patch defines would fail in the pristine variant.
			isDropped := isTemplate(name) && (!keepsObjects || calls(file, onlyPatched)) && len(s.defines(name, file)) == 0
			if isInCRDs(name) || isNotes(name) || isDropped {
				file.Data = nil
			} else if isTemplate(name) {
				file.Data = withoutKeyGeneration(cutUnpatchedSchemas(file.Data, nil, nil))
			}
			files[path.Join(unpackedDir(c), name)] = file
		}
	}
	return files
}

func (s *sandbox) definedIn(files tree.Tree) (names []string) {
	for name, file := range files {
		for _, d := range s.defines(name, file) {
			names = append(names, d.Name)
		}
	}
	return names
}

// isOfTree reports whether a file of c, or the archive that holds it, is one of the tree's.
func (s *sandbox) isOfTree(c *chart.Chart, name string) bool {
	file, _ := c.Locate(name)
	_, ok := s.withPatches[file]
	return ok
}

// unpackedDir is the folder that a chart is laid out in, so that no archive is unpacked again for each variant.
func unpackedDir(c *chart.Chart) string {
	return path.Clean(strings.ReplaceAll(c.Dir+"/", ".tgz/", "/"))
}

// kindLine gives an empty kind where an action writes it.
var kindLine = regexp.MustCompile(`^kind: *["']?(\w*)`)

// kindsIn returns the kinds of the objects in the text of a template.
func kindsIn(text string) (kinds []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "kind:") {
			kinds = append(kinds, kindLine.FindStringSubmatch(line)[1])
		}
	}
	return kinds
}

// mayHoldImage is a quick test of a template or an object.
func mayHoldImage(text string) bool {
	return slices.ContainsFunc([]string{"image", "Image", "IMAGE", "ontainers", "template:"},
		func(word string) bool { return strings.Contains(text, word) })
}

// skipUnreachedTemplates leaves out the templates that cannot show a loss or a gap: they are the same in all
// four variants, reach no patched line or default, hold no image, and give no kind that is added or deleted.
func (b *bump) skipUnreachedTemplates() {
	reached := map[string]bool{}
	for _, s := range []*sandbox{b.before, b.after} {
		for _, name := range tree.Changed(s.Pristine, s.Patched) {
			isKnown := slices.Contains([]string{chart.ValuesFile, chart.MetadataFile, "README.md"}, name)
			if !isTemplate(name) && !isInCRDs(name) && !isKnown {
				return // any template may read that file
			}
		}
		for _, r := range s.patchedRoutes {
			reached[r.template] = true
		}
	}
	_, upstreamAdded := changedLines(b.before.withPatches, b.after.withPatches)
	needed := slices.Concat([]string{""}, b.authors.patchedKinds, kindsIn(strings.Join(upstreamAdded, "\n")))
	skipped := map[string]bool{}
	for name, file := range b.after.withPatches {
		differs := func(files tree.Tree) bool { return !bytes.Equal(files[name].Data, file.Data) }
		others := []tree.Tree{b.after.withoutPatches, b.before.withPatches, b.before.withoutPatches}
		if !isTemplate(name) && !isInCRDs(name) || reached[name] || slices.ContainsFunc(others, differs) {
			continue
		}
		kinds := kindsIn(string(file.Data))
		skipped[name] = len(kinds) > 0 && len(intersect(kinds, needed)) == 0 &&
			!mayHoldImage(string(file.Data)) && len(b.after.defines(name, file)) == 0
	}
	b.before.skipped, b.after.skipped = skipped, skipped
}

// variant is the host with one variant of the tree in it.
type variant struct {
	host  *render.Result
	files fstest.MapFS
	// first is the render that has loaded the chart for all the others.
	first   *render.Result
	renders map[*trial]*render.Result
}

func (s *sandbox) newVariant(files tree.Tree) *variant {
	v := &variant{host: s.Renders[0], files: fstest.MapFS{}, renders: map[*trial]*render.Result{}}
	for _, part := range []tree.Tree{s.hostFiles, files} {
		for name, file := range part {
			if s.skipped[name] {
				file.Data = nil // it must exist, since another template may include it for a checksum
			}
			v.files[name] = &fstest.MapFile{Data: file.Data}
		}
	}
	return v
}

// variantWithout returns the tree with all patches but the one at index i, or nil if the later ones need its lines.
func (s *sandbox) variantWithout(i int) *variant {
	p := s.Series[i]
	if len(s.Series) == 1 {
		return s.pristine()
	}
	if _, known := s.without[p.Name()]; !known {
		s.without[p.Name()] = nil
		if files, err := p.Undo(s.Patched); err == nil {
			s.without[p.Name()] = s.newVariant(s.prepare(files))
		}
	}
	return s.without[p.Name()]
}

func (v *variant) render(ctx context.Context, t *trial) *render.Result {
	in := render.Input{
		FS: v.files, Chart: v.host.Chart, Profile: t.profile, Extra: t.values, Helm: v.host.Helm, Lenient: true,
	}
	if v.first == nil {
		v.first = v.host.Renderer().Render(ctx, in)
		v.renders[t] = v.first
	} else if v.renders[t] == nil {
		v.renders[t] = v.first.Again(ctx, in)
	}
	return v.renders[t]
}
