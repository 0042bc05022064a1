package values

import (
	"cmp"
	"errors"
	"io/fs"
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// Chart is a chart folder, or an archive in another chart's charts/.
type Chart struct {
	// Dir is the path from the project's root; for an archive, that of the file.
	Dir string
	// Metadata is Chart.yaml.
	Metadata     *yaml.Node
	Dependencies []Dependency
	Values       *File

	files store
	depth int
}

// Dependency is an entry of Chart.yaml.
type Dependency struct {
	Name, Version, Repository, Alias string
	// Entry is the whole entry, for its condition, tags and import-values.
	Entry *yaml.Node
}

// Key returns the values key under which the subchart is configured.
func (d Dependency) Key() string { return cmp.Or(d.Alias, d.Name) }

// Load reads the chart in the folder dir. It touches no template and no subchart.
func Load(fsys fs.FS, dir string) (*Chart, error) {
	c, err := loadMetadata(disk{fsys}, dir)
	if err != nil {
		return nil, err
	}
	return c, c.loadValues()
}

func loadMetadata(files store, dir string) (*Chart, error) {
	c := &Chart{Dir: dir, files: files}
	var err error
	if c.Metadata, err = c.ReadYAML(c.Path("Chart.yaml")); err != nil {
		return nil, err
	}
	declared := c.Metadata
	if yamlfile.Get(declared, "dependencies") == nil {
		if declared, err = c.ReadYAML(c.Path("requirements.yaml")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for _, entry := range yamlfile.Items(declared, "dependencies") {
		c.Dependencies = append(c.Dependencies, Dependency{
			Name: yamlfile.Text(entry, "name"), Version: yamlfile.Text(entry, "version"),
			Repository: yamlfile.Text(entry, "repository"), Alias: yamlfile.Text(entry, "alias"), Entry: entry,
		})
	}
	return c, nil
}

func (c *Chart) loadValues() error {
	name := c.Path("values.yaml")
	data, err := c.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	c.Values, err = Parse(name, data)
	return err
}

// Path returns the project path of one of the chart's files.
func (c *Chart) Path(name string) string { return path.Join(c.Dir, name) }

// ReadFile reads a file by its project path. A packed chart reaches only its own files.
func (c *Chart) ReadFile(name string) ([]byte, error) { return c.files.read(name) }

// ReadYAML is [Chart.ReadFile] for a YAML or JSON file.
func (c *Chart) ReadYAML(name string) (*yaml.Node, error) {
	data, err := c.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return yamlfile.Parse(name, data)
}

// ReadValues reads another values file of the project.
func (c *Chart) ReadValues(name string) (*File, error) {
	data, err := c.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &finding.Problem{File: name, Cause: "this values file is missing", Fix: "create it, or correct its path"}
	} else if err != nil {
		return nil, err
	}
	return Parse(name, data)
}
