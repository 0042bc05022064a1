package render

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// maxNesting ends an archive that holds itself.
const maxNesting = 20

// Source is a chart as it stands in the project, loaded once for all its renders.
type Source struct {
	// Files are what `helm package` would take, with paths from the chart's folder.
	Files tree.Tree
	// Chart has all its subcharts, enabled or not. It is never changed.
	Chart *chart.Chart
	// places is keyed by a chart's first file, which Helm's copies of it share.
	places map[*chart.File]place
	// names holds each chart's own name under the same key, since an alias replaces it in a copy.
	names map[*chart.File]string
	// uses says what the chart's files use, once a render has asked.
	uses func() features
}

// place is where a chart's files are: in the folder dir, or below inner in the archive dir.
type place struct {
	dir, inner string
}

func (p place) join(name string) place {
	if p.inner != "" {
		return place{p.dir, path.Join(p.inner, name)}
	}
	return place{dir: path.Join(p.dir, name)}
}

// problem points at the file name, or at the archive that holds it.
func (p place) problem(name string, line int, cause, fix string) error {
	if p = p.join(name); p.inner != "" {
		return &finding.Problem{File: p.dir, Cause: finding.Place(p.inner, line) + ": " + cause, Fix: fix}
	}
	return &finding.Problem{File: p.dir, Line: line, Cause: cause, Fix: fix}
}

// Path returns the project path of a file of c, which is the loaded chart, one of
// its subcharts or a render's copy of either. If packed, that is the path of an archive.
func (s *Source) Path(c *chart.Chart, name string) (file string, packed bool) {
	p := s.place(c).join(name)
	return p.dir, p.inner != ""
}

func (s *Source) place(c *chart.Chart) place { return s.places[c.Raw[0]] }

func (s *Source) template(c *chart.Chart, file *chart.File) *manifest.Template {
	p := s.place(c).join(file.Name)
	return &manifest.Template{
		File: p.dir, Member: p.inner, Source: file.Data, Owner: s.owner(c),
		Versions: []string{c.Metadata.Version, c.Metadata.AppVersion},
	}
}

func (s *Source) owner(c *chart.Chart) manifest.Owner {
	o := manifest.Owner{
		Name: s.names[c.Raw[0]], Version: c.Metadata.Version, AppVersion: c.Metadata.AppVersion, Dir: s.place(c).dir,
	}
	if c.Name() != o.Name {
		o.Alias = c.Name()
	}
	for ; !c.IsRoot(); c = c.Parent() {
		o.Keys = slices.Insert(o.Keys, 0, c.Name())
	}
	return o
}

func load(fsys fs.FS, dir string) (*Source, error) {
	files, err := ReadFiles(fsys, dir)
	if err != nil {
		return nil, err
	}
	s := &Source{Files: files, places: map[*chart.File]place{}, names: map[*chart.File]string{}}
	s.uses = sync.OnceValue(func() features { return chartFeatures(s.Chart) })
	if s.Chart, err = s.assemble(files, place{dir: dir}, 0); err != nil {
		return nil, err
	}
	return s, nil
}

// assemble hands Helm's loader one chart at a time. Given the whole tree, it would
// order subcharts at random and forget which folder each came from.
func (s *Source) assemble(files tree.Tree, at place, depth int) (*chart.Chart, error) {
	if depth > maxNesting {
		return nil, at.problem("Chart.yaml", 0, fmt.Sprintf("subcharts nest more than %d deep", maxNesting), "nest fewer charts")
	}
	var own []*loader.BufferedFile
	entries := map[string]tree.Tree{}
	for _, name := range files.Paths() {
		rest, below := strings.CutPrefix(name, "charts/")
		if !below || path.Ext(name) == ".prov" {
			own = append(own, &loader.BufferedFile{Name: name, Data: bytes.TrimPrefix(files[name].Data, []byte("\xef\xbb\xbf"))})
			continue
		}
		entry, inner, _ := strings.Cut(rest, "/")
		if entries[entry] == nil {
			entries[entry] = tree.Tree{}
		}
		entries[entry][inner] = files[name]
	}
	c, err := loader.LoadFiles(own)
	if err != nil {
		return nil, explainLoad(files, at, err)
	}
	if _, ok := files["Chart.yaml"]; !ok { // a requirements.yaml satisfies the loader
		return nil, explainLoad(files, at, errors.New("no Chart.yaml"))
	}
	s.places[c.Raw[0]], s.names[c.Raw[0]] = at, c.Name()
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		if entry[0] == '_' || entry[0] == '.' {
			continue
		}
		sub, err := s.subchart(entries[entry], at, entry, depth+1)
		if err != nil {
			return nil, err
		}
		c.AddDependency(sub)
	}
	return c, nil
}

// subchart loads an entry of charts/; one that is a file stands under the empty name.
func (s *Source) subchart(files tree.Tree, parent place, entry string, depth int) (*chart.Chart, error) {
	name := path.Join("charts", entry)
	archive, isFile := files[""]
	if !isFile {
		return s.assemble(files, parent.join(name), depth)
	}
	if path.Ext(entry) != ".tgz" {
		return nil, parent.problem(name, 0, "Helm takes everything in charts/ for a chart, and this file is none", "remove it, or list it in .helmignore")
	}
	members, err := loader.LoadArchiveFiles(bytes.NewReader(archive.Data))
	if err != nil {
		return nil, parent.problem(name, 0, "Helm cannot unpack the subchart: "+err.Error(), "fetch the archive again")
	}
	files = tree.Tree{}
	for _, member := range members {
		files[member.Name] = tree.File{Data: member.Data}
	}
	at := parent.join(name)
	if at.inner == "" {
		at.inner = "."
	}
	return s.assemble(files, at, depth)
}

// explainLoad finds the file and line behind an error of Helm's loader.
func explainLoad(files tree.Tree, at place, err error) error {
	if _, ok := files["Chart.yaml"]; !ok {
		return at.problem("Chart.yaml", 0, "the chart has no Chart.yaml", "add it, or correct the path; `chartkit revendor` restores a vendored chart")
	}
	name, cause := "Chart.yaml", strings.TrimPrefix(err.Error(), "validation: ")
	if rest, ok := strings.CutPrefix(cause, "cannot load "); ok {
		name, cause, _ = strings.Cut(rest, ": ")
	}
	root, err := yamlfile.Parse(name, files[name].Data)
	if p, ok := errors.AsType[*finding.Problem](err); ok {
		return at.problem(name, p.Line, p.Cause, p.Fix)
	}
	line := 0
	for _, pair := range yamlfile.Pairs(root) {
		if strings.Contains(strings.ToLower(cause), "metadata."+strings.ToLower(pair.Key.Value)+" ") {
			line = pair.Key.Line
		}
	}
	return at.problem(name, line, "Helm cannot load the file: "+cause, "correct "+name)
}

// clone copies as much of c as Helm changes while it processes dependencies.
func clone(c *chart.Chart) *chart.Chart {
	twin, metadata := *c, *c.Metadata
	twin.Metadata = &metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	twin.SetDependencies()
	for _, sub := range c.Dependencies() {
		twin.AddDependency(clone(sub))
	}
	return &twin
}
