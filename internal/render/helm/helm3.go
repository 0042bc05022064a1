package helm

import (
	"cmp"
	"slices"

	chart3 "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/render/manifest"
)

type helm3 struct{}

func (helm3) ReadValues(data []byte) (map[string]any, error) { return chartutil.ReadValues(data) }

func (h helm3) Load(c *chart.Chart) (Chart, error) { return load[*chart3.Chart](h, c) }

func (helm3) Split(output string) []string { return manifest.Split(output) }

func (helm3) CheckSchema([]byte) error { return nil }

func (helm3) SizeLimits() SizeLimits {
	return SizeLimits{File: int(loader.MaxDecompressedFileSize), Chart: int(loader.MaxDecompressedChartSize)}
}

func (helm3) LoadFiles(files []file) (*chart3.Chart, error) {
	buffered := make([]*loader.BufferedFile, len(files))
	for i, f := range files {
		buffered[i] = &loader.BufferedFile{Name: f.name, Data: f.data}
	}
	return loader.LoadFiles(buffered)
}

func (helm3) Clone(c *chart3.Chart) *chart3.Chart {
	twin := *c
	twin.Metadata = new(*c.Metadata)
	twin.Metadata.Dependencies = clonePointers(c.Metadata.Dependencies)
	twin.SetDependencies()
	return &twin
}

func (helm3) Identity(c *chart3.Chart) any { return c.Raw[0] }

func (helm3) Defaults(c *chart3.Chart) *map[string]any { return &c.Values }

func (helm3) Entries(c *chart3.Chart) (all []entry) {
	for _, d := range c.Metadata.Dependencies {
		all = append(all, entry{d.Alias, d.Condition, len(d.ImportValues) > 0})
	}
	return all
}

func (helm3) Coalesce(c *chart3.Chart, overrides map[string]any) (map[string]any, error) {
	if err := chartutil.ProcessDependenciesWithMerge(c, overrides); err != nil {
		return nil, err
	}
	return chartutil.CoalesceValues(c, overrides)
}

func (helm3) SetTemplates(c *chart3.Chart, templates []file) {
	c.Templates = make([]*chart3.File, len(templates))
	for i, f := range templates {
		c.Templates[i] = &chart3.File{Name: f.name, Data: f.data}
	}
}

func (helm3) Render(c *chart3.Chart, values map[string]any, cluster clients) (map[string]string, error) {
	r := cluster.release
	c.Metadata.Version = cmp.Or(r.ChartVersion, c.Metadata.Version)
	version, err := chartutil.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = r.apiVersions(capabilities.APIVersions)
	top := chartutil.Values{"Capabilities": capabilities, "Values": chartutil.Values(values), "Release": r.object()}
	return engine.RenderWithClientProvider(c, top, cluster)
}

// ValidateReleaseName applies the rule for names that both majors have.
func ValidateReleaseName(name string) error { return chartutil.ValidateReleaseName(name) }

func clonePointers[T any](items []*T) []*T {
	twin := slices.Clone(items)
	for i, item := range items {
		twin[i] = new(*item)
	}
	return twin
}
