package render

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/overlay"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// output is one unparsed document of a render.
type output struct {
	from *manifest.Template
	text string
}

func (r *Result) execute() (outputs []output, err error) {
	if r.Overrides, err = overrides(r.FS, r.profile()); err != nil {
		return nil, err
	}
	mergeInto(r.Overrides, copyValue(r.Extra).(map[string]any))
	if err := r.Source.missingDependency(); err != nil {
		return nil, err
	}
	if r.Merged, r.Values, err = r.Source.Merge(r.Overrides); err != nil {
		return nil, err
	}
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	templates := map[string]*manifest.Template{}
	outputs = r.index(r.Merged, templates)
	revision := 1
	if r.IsUpgrade {
		revision = 2
	}
	files, err := engine.Render(r.Merged, chartutil.Values{
		"Capabilities": capabilities,
		"Values":       chartutil.Values(copyValue(r.Values).(map[string]any)), // templates can change them
		"Release": map[string]any{
			"Name": r.Release, "Namespace": r.Namespace, "Service": "Helm",
			"IsInstall": !r.IsUpgrade, "IsUpgrade": r.IsUpgrade, "Revision": revision,
		},
	})
	if err != nil {
		return nil, r.Source.explainTemplate(err, templates)
	}
	r.Notes = files[path.Join(r.Merged.Name(), "templates", "NOTES.txt")]
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			outputs = appendDocuments(outputs, templates[name], files[name])
		}
	}
	return outputs, nil
}

// index notes the templates of c and its subcharts under the engine's names for
// them, and returns the documents in their crds folders.
func (r *Result) index(c *chart.Chart, templates map[string]*manifest.Template) []output {
	var static []output
	for _, file := range c.Files {
		if ext := strings.ToLower(path.Ext(file.Name)); strings.HasPrefix(file.Name, "crds/") && (ext == ".yaml" || ext == ".yml" || ext == ".json") {
			from := r.Source.template(c, file)
			from.Static = true
			static = appendDocuments(static, from, string(textfile.Decode(file.Data)))
		}
	}
	for _, sub := range c.Dependencies() {
		static = append(static, r.index(sub, templates)...)
	}
	for _, file := range c.Templates {
		templates[path.Join(c.ChartFullPath(), file.Name)] = r.Source.template(c, file)
	}
	return static
}

func appendDocuments(outputs []output, from *manifest.Template, text string) []output {
	for _, doc := range manifest.Split(text) {
		outputs = append(outputs, output{from, doc})
	}
	return outputs
}

func (r *Result) capabilities() (*chartutil.Capabilities, error) {
	p := r.profile()
	if err := chartutil.ValidateReleaseName(r.Release); err != nil {
		return nil, &finding.Problem{File: config.FileName, Line: p.Line, Cause: fmt.Sprintf("Helm refuses the release name %q", r.Release), Fix: "use at most 53 lower-case letters, digits and dashes"}
	}
	version, err := chartutil.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, &finding.Problem{File: config.FileName, Line: p.Line, Cause: "kubeVersion: " + err.Error(), Fix: "write one such as 1.33.0"}
	}
	if want := r.Merged.Metadata.KubeVersion; want != "" && !chartutil.IsCompatibleRange(want, version.Version) {
		return nil, r.Source.chartProblem("kubeVersion", fmt.Sprintf("the chart needs Kubernetes %s, and is rendered for %s", want, r.KubeVersion),
			"set kubeVersion in "+config.FileName+" to a version in that range")
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(slices.Sorted(slices.Values(capabilities.APIVersions)), p.APIVersions)
	return capabilities, nil
}

func (r *Result) render(ctx context.Context) ([]*Object, error) {
	outputs, err := r.execute()
	if err != nil {
		return nil, err
	}
	objects, err := r.renderer.parse(ctx, outputs)
	if err != nil {
		return nil, err
	}
	objects = slices.DeleteFunc(objects, hasUnknownHook)
	if dir := r.profile().Kustomize; dir != "" {
		return overlay.Apply(r.FS, dir, objects)
	}
	return objects, nil
}

// hookEvents are those that Helm 3 knows.
var hookEvents = []string{
	"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
	"pre-delete", "post-delete", "test", "test-success",
}

// hasUnknownHook reports whether Helm drops the object, as it does Helm 2's crd-install hooks.
func hasUnknownHook(o *Object) bool {
	return !o.Static && slices.ContainsFunc(o.Hooks(), func(event string) bool { return !slices.Contains(hookEvents, event) })
}
