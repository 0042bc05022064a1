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

// stage is a copy in memory of the chart that holds a tree, cut down to what the tree's patches can reach.
// The tree can be swapped for a variant with fewer patches. All paths are those of the project.
type stage struct {
	Tree
	host *chart.Chart
	// around are the files of the host that are not the tree's.
	around tree.Tree
	// withPatches and withoutPatches are the tree as it is rendered.
	withPatches, withoutPatches tree.Tree
	// skipped are the templates that are left empty in every variant.
	skipped map[string]bool

	pristine, patched func() *variant
	templates         func() *templates
	patchedPlaces     func() []place
	// without has the variants that lack one patch, by its name.
	without map[string]*variant
	// defaults holds the values.yaml of the subcharts that have been asked for.
	defaults map[*chart.Chart]map[string]any
}

func newStage(t Tree) *stage {
	s := &stage{
		Tree: t, host: t.Renders[0].Source, around: tree.Tree{},
		without: map[string]*variant{}, defaults: map[*chart.Chart]map[string]any{},
	}
	s.withPatches, s.withoutPatches = s.prepare(t.Patched), s.prepare(t.Pristine)
	s.copyHost()
	s.pristine = sync.OnceValue(func() *variant { return s.variant(s.withoutPatches) })
	s.patched = sync.OnceValue(func() *variant { return s.variant(s.withPatches) })
	s.templates = sync.OnceValue(func() *templates { return newTemplates(s.around, s.withPatches) })
	s.patchedPlaces = sync.OnceValue(s.findPatchedPlaces)
	return s
}

// prepare returns a variant of the tree at its place in the project, without what is slow and shows nothing.
func (s *stage) prepare(files tree.Tree) tree.Tree {
	prepared := make(tree.Tree, len(files))
	for name, file := range files {
		switch {
		case name == chart.MetadataFile:
			file.Data = withIdentity(file.Data, s.Patched[name].Data)
		case isNotes(name), isStatic(name) && bytes.Equal(s.Pristine[name].Data, s.Patched[name].Data):
			file.Data = nil
		case isTemplate(name) || isStatic(name):
			file.Data = cutUnpatchedSchemas(file.Data, s.Pristine[name].Data, s.Patched[name].Data)
		}
		prepared[path.Join(s.Dir, name)] = file
	}
	return prepared
}

// withIdentity gives a Chart.yaml the name and version of another. A patch that renames
// the chart would otherwise change the name and labels of every object.
func withIdentity(metadata, other []byte) []byte {
	want, _ := yamlfile.Parse(chart.MetadataFile, other)
	editor, err := yamlfile.Edit(chart.MetadataFile, metadata)
	if err != nil {
		return metadata
	}
	for _, key := range []string{"name", "version"} {
		if node, text := yamlfile.Get(editor.Root(), key), yamlfile.Text(want, key); node != nil && text != "" && text != node.Value {
			_ = editor.Set(node, text) // what cannot be edited stays as it is
		}
	}
	return editor.Bytes()
}

func isTemplate(name string) bool { return strings.Contains("/"+name, "/templates/") }

func isStatic(name string) bool { return !isTemplate(name) && strings.Contains("/"+name, "/crds/") }

func isNotes(name string) bool { return isTemplate(name) && path.Base(name) == "NOTES.txt" }

func hasDefine(file tree.File) bool {
	return (bytes.Contains(file.Data, []byte("define")) || bytes.Contains(file.Data, []byte("block"))) &&
		len(template.Scan(string(file.Data)).Defines()) > 0
}

// copyHost fills in around. The other charts keep their values and named templates. They keep their
// objects only if they call one of the tree's named templates, or lie above it and its defaults are patched.
func (s *stage) copyHost() {
	var defines []string
	for _, files := range []tree.Tree{s.withPatches, s.withoutPatches} {
		for name, file := range files {
			if isTemplate(name) && hasDefine(file) {
				for _, d := range template.Scan(string(file.Data)).Defines() {
					defines = append(defines, d.Name)
				}
			}
		}
	}
	callsTree := func(c *chart.Chart) bool {
		for name, file := range c.OwnFiles() {
			mentions := func(define string) bool { return bytes.Contains(file.Data, []byte(`"`+define+`"`)) }
			if isTemplate(name) && slices.ContainsFunc(defines, mentions) {
				return true
			}
		}
		return false
	}
	defaultsDiffer := !bytes.Equal(s.Pristine[chart.ValuesFile].Data, s.Patched[chart.ValuesFile].Data)
	for _, c := range s.host.All() {
		holdsTree := config.Within(s.Dir, c.Dir)
		keepsObjects := config.Within(c.Dir, s.Dir) || holdsTree && (defaultsDiffer || !s.isChart()) || callsTree(c)
		for name, file := range c.OwnFiles() {
			if s.hasFile(c, name) {
				continue
			}
			if isStatic(name) || isNotes(name) || isTemplate(name) && !keepsObjects && !hasDefine(file) {
				file.Data = nil
			}
			s.around[path.Join(unpackedDir(c), name)] = file
		}
	}
}

func (s *stage) isChart() bool { return len(s.Patched[chart.MetadataFile].Data) > 0 }

// hasFile reports whether a file of c, or the archive that holds it, is one of the tree's.
func (s *stage) hasFile(c *chart.Chart, name string) bool {
	file, _ := c.Locate(name)
	_, ok := s.withPatches[file]
	return ok
}

// unpackedDir is the folder that a chart is laid out in, so that no archive is unpacked again for each variant.
func unpackedDir(c *chart.Chart) string {
	return path.Clean(strings.ReplaceAll(c.Dir+"/", ".tgz/", "/"))
}

var (
	kindLine = regexp.MustCompile(`(?m)^kind: *"?(\w*)`)
	// mayRunPods matches the templates that a new workload is compared with.
	mayRunPods = regexp.MustCompile(`(?i)image|containers|template:`)
)

// skipUnreachedTemplates leaves out the templates that cannot show a loss or a gap: they are the same in all
// four variants, reach no patched line or default, run no pods, and give no kind that the patches add or delete.
func (b *bump) skipUnreachedTemplates() {
	reached := map[string]bool{}
	for _, s := range []*stage{b.before, b.after} {
		for _, name := range tree.Changed(s.Pristine, s.Patched) {
			if !isTemplate(name) && !slices.Contains([]string{chart.ValuesFile, chart.MetadataFile, "README.md"}, name) {
				return // any template may read that file
			}
		}
		for _, p := range s.patchedPlaces() {
			reached[p.template] = true
		}
	}
	skipped := map[string]bool{}
	for name, file := range b.after.withPatches {
		isSame := func(files tree.Tree) bool { return bytes.Equal(files[name].Data, file.Data) }
		if !isTemplate(name) || reached[name] ||
			!isSame(b.after.withoutPatches) || !isSame(b.before.withPatches) || !isSame(b.before.withoutPatches) {
			continue
		}
		kinds := kindLine.FindAllSubmatch(file.Data, -1)
		isPatchedKind := func(match [][]byte) bool { return len(match[1]) == 0 || b.words.kinds[string(match[1])] }
		skipped[name] = len(kinds) > 0 && !slices.ContainsFunc(kinds, isPatchedKind) && !mayRunPods.Match(file.Data) && !hasDefine(file)
	}
	b.before.skipped, b.after.skipped = skipped, skipped
}

// variant is the host with one variant of the tree in it.
type variant struct {
	stage *stage
	files fstest.MapFS
	// first is the render that has loaded the chart for all the others.
	first   *render.Result
	renders map[*trial]*render.Result
}

func (s *stage) variant(files tree.Tree) *variant {
	v := &variant{stage: s, files: fstest.MapFS{}, renders: map[*trial]*render.Result{}}
	all := maps.Clone(s.around)
	maps.Copy(all, files)
	for name, file := range all {
		if !s.skipped[name] {
			v.files[name] = &fstest.MapFile{Data: file.Data}
		} else {
			v.files[name] = &fstest.MapFile{} // another template may include it for a checksum
		}
	}
	return v
}

// variantWithout returns the tree with all patches but the one at index i, or nil if the later ones need its lines.
func (s *stage) variantWithout(i int) *variant {
	p := s.Series[i]
	if len(s.Series) == 1 {
		return s.pristine()
	}
	if _, known := s.without[p.Name()]; !known {
		s.without[p.Name()] = nil
		if files, err := p.Undo(s.Patched); err == nil {
			s.without[p.Name()] = s.variant(s.prepare(files))
		}
	}
	return s.without[p.Name()]
}

func (v *variant) render(ctx context.Context, t *trial) *render.Result {
	host := v.stage.Renders[0]
	in := render.Input{FS: v.files, Chart: host.Chart, Profile: t.profile, Extra: t.values, Helm: host.Helm, Lenient: true}
	if v.first == nil {
		v.first = host.Renderer().Render(ctx, in)
		v.renders[t] = v.first
	} else if v.renders[t] == nil {
		v.renders[t] = v.first.Again(ctx, in)
	}
	return v.renders[t]
}
