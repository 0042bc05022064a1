package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

type helm4 struct{}

func (helm4) ReadValues(data []byte) (map[string]any, error) {
	return loader.LoadValues(bytes.NewReader(data))
}

// Load also makes the test of apiVersion, which Helm makes outside its loader and for the top chart alone.
func (h helm4) Load(c *chart.Chart) (Chart, error) {
	if !c.IsV1() && c.APIVersion != chart4.APIVersionV2 {
		return nil, c.Problem(chart.MetadataFile, yamlfile.Get(c.YAML, "apiVersion").Line,
			fmt.Sprintf("Helm 4 installs no chart of apiVersion %q", c.APIVersion), "write `apiVersion: v2`")
	}
	return load[*chart4.Chart](h, c)
}

// Split keeps the blank lines at the end of a document where a block scalar may take them, as Helm 4 does.
// It trims other documents, so that they equal Helm 3's and are parsed once.
func (helm4) Split(output string) []string {
	docs := manifest.SplitUntrimmed(output)
	for i, doc := range docs {
		if !strings.Contains(doc, "|+") && !strings.Contains(doc, ">+") {
			docs[i] = strings.TrimSpace(doc)
		}
	}
	return docs
}

var (
	// outsideRef spares most schemas a second compilation.
	outsideRef = regexp.MustCompile(`[rR]ef"\s*:\s*"[^#]`)
	refusedRef = regexp.MustCompile(`external schema \$ref resolution is not supported: (\S+)`)
)

func (helm4) CheckSchema(schema []byte) error {
	if !outsideRef.Match(schema) {
		return nil
	}
	if m := refusedRef.FindStringSubmatch(fmt.Sprint(util.ValidateAgainstSingleSchema(nil, schema))); m != nil {
		return errors.New("Helm 4 follows no $ref out of a schema, and this one refers to " +
			strings.TrimPrefix(m[1], "file:///"))
	}
	return nil
}

func (helm4) SizeLimits() SizeLimits { return SizeLimits{Chart: int(archive.MaxDecompressedChartSize)} }

func (helm4) LoadFiles(files []file) (*chart4.Chart, error) {
	buffered := make([]*archive.BufferedFile, len(files))
	for i, f := range files {
		buffered[i] = &archive.BufferedFile{Name: f.name, Data: f.data}
	}
	return loader.LoadFiles(buffered)
}

func (helm4) Clone(c *chart4.Chart) *chart4.Chart {
	twin := *c
	twin.Metadata = new(*c.Metadata)
	twin.Metadata.Dependencies = clonePointers(c.Metadata.Dependencies)
	twin.SetDependencies()
	return &twin
}

func (helm4) Identity(c *chart4.Chart) any { return c.Raw[0] }

func (helm4) Defaults(c *chart4.Chart) *map[string]any { return &c.Values }

func (helm4) Entries(c *chart4.Chart) (all []entry) {
	for _, d := range c.Metadata.Dependencies {
		all = append(all, entry{d.Alias, d.Condition, len(d.ImportValues) > 0})
	}
	return all
}

func (helm4) Coalesce(c *chart4.Chart, overrides map[string]any) (map[string]any, error) {
	if err := chartutil.ProcessDependencies(c, overrides); err != nil {
		return nil, err
	}
	return util.CoalesceValues(c, overrides)
}

func (helm4) SetTemplates(c *chart4.Chart, templates []file) {
	c.Templates = make([]*common.File, len(templates))
	for i, f := range templates {
		c.Templates[i] = &common.File{Name: f.name, Data: f.data}
	}
}

// tracePosition matches the line that starts each level of an error in a template.
var tracePosition = regexp.MustCompile(`(?m)^(\S.*:\d+:\d+)\n  `)

func (helm4) Render(c *chart4.Chart, values map[string]any, cluster clients) (map[string]string, error) {
	r := cluster.release
	c.Metadata.Version = cmp.Or(r.ChartVersion, c.Metadata.Version)
	version, err := common.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = r.apiVersions(capabilities.APIVersions)
	top := common.Values{"Capabilities": capabilities, "Values": common.Values(values), "Release": r.object()}
	output, err := engine.RenderWithClientProvider(c, top, cluster)
	if err != nil {
		text := tracePosition.ReplaceAllString(err.Error(), "template: $1: ")
		return nil, errors.New(strings.ReplaceAll(text, "\n    ", " "))
	}
	return output, nil
}
