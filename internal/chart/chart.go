// Package chart is the one model of a Helm chart: its files, its dependencies and
// its subcharts. It uses the chart types of neither Helm 3 nor Helm 4, and feeds
// the loaders of both.
//
// Invariants:
//   - A chart holds the files that Helm would load, with their bytes unchanged.
//   - Only the .helmignore of the chart that is loaded counts, as in Helm.
//   - Subcharts are read on first use, and come in a fixed order.
//   - A chart is not changed after loading, and is safe for concurrent use.
package chart

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// The names that Helm gives a meaning to in a chart's folder.
const (
	MetadataFile     = "Chart.yaml"
	ValuesFile       = "values.yaml"
	SchemaFile       = "values.schema.json"
	RequirementsFile = "requirements.yaml"
	IgnoreFile       = ".helmignore"
	SubchartsDir     = "charts"
)

// Metadata is what a Chart.yaml says of its chart. Versions are as written, so 1.10 stays 1.10.
type Metadata struct {
	APIVersion, Name, Version, AppVersion, KubeVersion string
	Library                                            bool
	// YAML is the whole file, for other keys and for line numbers.
	YAML *yaml.Node
}

// Chart is a chart folder or a chart archive.
type Chart struct {
	Metadata
	// Dir is the project path of the chart's folder or archive. For a chart inside an archive
	// it leads through the archive, as in app/charts/sub-1.0.0.tgz/charts/inner.
	Dir string
	// Archive is the project path of the archive that the chart was read from, if any.
	Archive string
	// Files are what `helm package` would take, those in charts/ included, with paths from Dir.
	Files tree.Tree
	// Dependencies are the entries of DependenciesFile, in file order.
	Dependencies []Dependency
	// DependenciesFile is Chart.yaml or requirements.yaml: the one whose list Helm
	// reads, or the one that should get the first entry.
	DependenciesFile string
	// Parent is nil for the chart that was loaded.
	Parent *Chart
	// Live marks a subchart that is read from the folder that a file:// dependency names.
	Live bool

	// project is set where file:// dependencies are followed.
	project fs.FS
	// ignored holds the outermost paths, from Dir, that .helmignore left out.
	ignored   []string
	subcharts func() ([]*Chart, error)
}

// New returns the chart that consists of files, which lie or will lie in the folder dir.
// No .helmignore is applied, as none is for a subchart.
func New(dir string, files tree.Tree) (*Chart, error) {
	return (&Chart{Dir: dir, Files: files}).parse()
}

// Identify returns the metadata of the chart that consists of files, which must state a name and a version.
func Identify(dir string, files tree.Tree) (Metadata, error) {
	c, err := New(dir, files)
	if err != nil {
		return Metadata{}, err
	}
	if c.Name == "" || c.Version == "" {
		return c.Metadata, c.Problem(MetadataFile, 0, "the chart has no name or no version", "add both")
	}
	return c.Metadata, nil
}

// parse fills in what Chart.yaml and requirements.yaml say.
func (c *Chart) parse() (*Chart, error) {
	if !c.Has(MetadataFile) {
		return nil, c.Problem(MetadataFile, 0, "the chart has no Chart.yaml",
			"add it, or correct the path; `chartkit revendor` restores a vendored chart")
	}
	root, err := c.ParseYAML(MetadataFile)
	if err != nil {
		return nil, err
	}
	text := func(key string) string { return yamlfile.Text(root, key) }
	c.Metadata = Metadata{
		APIVersion: text("apiVersion"), Name: text("name"), Version: text("version"),
		AppVersion: text("appVersion"), KubeVersion: text("kubeVersion"), Library: text("type") == "library", YAML: root,
	}
	c.subcharts = sync.OnceValues(c.readSubcharts)
	if err := c.parseDependencies(); err != nil {
		return nil, err
	}
	return c, nil
}

// Has reports whether the chart has the named file.
func (c *Chart) Has(name string) bool { return c.Files.Has(name) }

// ParseYAML parses one of the chart's files. A missing file gives an empty map.
func (c *Chart) ParseYAML(name string) (*yaml.Node, error) {
	root, err := yamlfile.Parse(name, c.Files[name].Data)
	if p, ok := errors.AsType[*finding.Problem](err); ok {
		return nil, c.Problem(name, p.Line, p.Cause, p.Fix)
	}
	return root, err
}

// OwnFiles returns the files that belong to none of the subcharts.
func (c *Chart) OwnFiles() tree.Tree {
	own := tree.Tree{}
	for name, file := range c.Files {
		if !inSubchart(name) {
			own[name] = file
		}
	}
	return own
}

// CRDFiles returns the names of the files in crds/ that Helm installs.
func (c *Chart) CRDFiles() []string {
	var names []string
	for _, name := range c.Files.Sub("crds").Paths() {
		if IsManifestFile(name) {
			names = append(names, "crds/"+name)
		}
	}
	return names
}

// IsManifestFile reports whether Helm and kubectl take a file of this name to hold objects.
func IsManifestFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// inSubchart excepts signatures, which Helm keeps as files of the parent.
func inSubchart(name string) bool {
	return strings.HasPrefix(name, SubchartsDir+"/") && path.Ext(name) != ".prov"
}

// Path returns the path of one of the chart's files from the project's root, through any archive.
func (c *Chart) Path(name string) string { return path.Join(c.Dir, name) }

// Locate returns the project file that holds the named file of the chart.
// If that is an archive, member is the path inside it.
func (c *Chart) Locate(name string) (file, member string) {
	if c.Archive == "" {
		return c.Path(name), ""
	}
	return c.Archive, strings.TrimPrefix(c.Path(name), c.Archive+"/")
}

// Problem returns an error that points at a line of one of the chart's files, or at the archive that holds it.
func (c *Chart) Problem(name string, line int, cause, fix string) error {
	file, member := c.Locate(name)
	if member != "" {
		return &finding.Problem{File: file, Cause: finding.Place(member, line) + ": " + cause, Fix: fix}
	}
	return &finding.Problem{File: file, Line: line, Cause: cause, Fix: fix}
}
