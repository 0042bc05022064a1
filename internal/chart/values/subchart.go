package values

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/source/archive"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// maxNesting ends a chain of file:// dependencies that leads back to its start.
const maxNesting = 16

// Subchart is a dependency, or an undeclared chart in charts/, with its local copy.
type Subchart struct {
	Dependency
	chart *Chart
}

// Open reads the subchart's values. It returns nil where the project has no copy of it.
func (s Subchart) Open() (*Chart, error) {
	if s.chart == nil {
		return nil, nil
	}
	if s.chart.depth > maxNesting {
		return nil, &finding.Problem{File: s.chart.Path("Chart.yaml"), Cause: "dependencies nest without end", Fix: "remove the dependency that leads back to this chart"}
	}
	opened := *s.chart
	return &opened, opened.loadValues()
}

// Subcharts returns the dependencies in their order, then the undeclared charts.
func (c *Chart) Subcharts() ([]Subchart, error) {
	present, err := c.present()
	if err != nil {
		return nil, err
	}
	var all []Subchart
	for _, dependency := range c.Dependencies {
		all = append(all, Subchart{dependency, c.copyOf(dependency, present)})
	}
	for _, chart := range present {
		name := yamlfile.Text(chart.Metadata, "name")
		if !slices.ContainsFunc(all, func(s Subchart) bool { return s.Name == name }) {
			all = append(all, Subchart{Dependency{Name: name}, chart})
		}
	}
	for _, sub := range all {
		if sub.chart != nil {
			sub.chart.depth = c.depth + 1
		}
	}
	return all, nil
}

// present loads the metadata of all that lies in charts/.
func (c *Chart) present() ([]*Chart, error) {
	names, err := c.files.list(c.Path("charts"))
	if err != nil {
		return nil, err
	}
	var charts []*Chart
	for _, name := range names {
		if name[0] == '.' || name[0] == '_' {
			continue
		}
		files, dir := c.files, c.Path("charts/"+name)
		if path.Ext(name) == ".tgz" {
			if files, err = unpack(c.files, dir); err != nil {
				return nil, err
			}
		} else if inside, _ := files.list(dir); !slices.Contains(inside, "Chart.yaml") {
			continue
		}
		chart, err := loadMetadata(files, dir)
		if err != nil {
			return nil, err
		}
		charts = append(charts, chart)
	}
	return charts, nil
}

// copyOf prefers, of several charts with the dependency's name, one whose version fits.
func (c *Chart) copyOf(dependency Dependency, present []*Chart) *Chart {
	var named *Chart
	wanted, _ := semver.NewConstraint(dependency.Version)
	for _, chart := range present {
		if yamlfile.Text(chart.Metadata, "name") != dependency.Name {
			continue
		}
		if version, err := semver.NewVersion(yamlfile.Text(chart.Metadata, "version")); err == nil && wanted != nil && wanted.Check(version) {
			return chart
		}
		named = chart
	}
	if folder, ok := strings.CutPrefix(dependency.Repository, "file://"); ok && named == nil && !path.IsAbs(folder) {
		named, _ = loadMetadata(c.files, c.Path(folder)) // like a remote one, it may not be there
	}
	return named
}

// store holds files by their project paths.
type store interface {
	read(name string) ([]byte, error)
	// list returns the names in a folder in order, and none for a missing one.
	list(dir string) ([]string, error)
}

type disk struct{ fsys fs.FS }

func (d disk) read(name string) ([]byte, error) { return fs.ReadFile(d.fsys, name) }

func (d disk) list(dir string) ([]string, error) {
	entries, err := fs.ReadDir(d.fsys, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, nil
}

// packed is the files of a chart archive, with the archive's own path as its folder.
type packed tree.Tree

func unpack(from store, name string) (store, error) {
	data, err := from.read(name)
	if err != nil {
		return nil, err
	}
	files, err := archive.Unpack(data)
	if err != nil {
		return nil, &finding.Problem{File: name, Cause: "this is not a chart archive: " + err.Error(), Fix: "download it again, or remove it"}
	}
	unpacked := packed{}
	for inside, file := range files {
		unpacked[path.Join(name, inside)] = file
	}
	return unpacked, nil
}

func (a packed) read(name string) ([]byte, error) {
	file, ok := a[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return file.Data, nil
}

func (a packed) list(dir string) ([]string, error) {
	var names []string
	for below := range tree.Tree(a).Sub(dir) {
		name, _, _ := strings.Cut(below, "/")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
