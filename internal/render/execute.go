package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/render/apihistory"
	"github.com/chartkit/chartkit/internal/render/generated"
	"github.com/chartkit/chartkit/internal/render/helm"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/overlay"
	"github.com/chartkit/chartkit/internal/text/versions"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/internal/watchdog"
)

// renderChart fills in the result as far as the chart gets, and returns its objects.
func (r *Result) renderChart(ctx context.Context, earlier *Result) ([]*Object, error) {
	if err := r.mergeValues(earlier); err != nil {
		return nil, err
	}
	if err := r.validateRelease(); err != nil {
		return nil, err
	}
	crds, err := r.crds(ctx)
	if err != nil {
		return nil, err
	}
	documents, err := r.execute(ctx, crds)
	if err != nil {
		return nil, err
	}
	objects, err := r.renderer.parse(ctx, documents)
	if err != nil {
		return nil, err
	}
	objects = slices.Concat(crds, r.withoutUnknownHooks(objects))
	if dir := r.profile().Kustomize; dir != "" {
		return overlay.Apply(r.FS, dir, objects)
	}
	return objects, nil
}

// mergeValues takes over the merged values of an earlier render that was given the same.
func (r *Result) mergeValues(earlier *Result) error {
	loaded, err := r.source.loaded[r.Helm]()
	if err != nil {
		return err
	}
	r.Source, _ = r.source.chart() // Helm has loaded it
	if r.Overrides, err = r.overrides(); err != nil {
		return err
	}
	if missing := r.Source.Missing(); len(missing) > 0 && !r.Lenient {
		return r.Source.MissingProblem(missing[0])
	}
	if earlier != nil && earlier.Merged != nil && r.hasValuesOf(earlier) {
		r.Merged, r.Values = earlier.Merged, earlier.Values
		return nil
	}
	if r.Merged, err = loaded.Merge(r.Overrides, r.DropDefaults...); err != nil {
		return err
	}
	r.Values = r.Merged.Values
	r.renderer.Secrets.AddValues(r.Values)
	return nil
}

func (r *Result) hasValuesOf(other *Result) bool {
	return r.Helm == other.Helm && reflect.DeepEqual(r.Overrides, other.Overrides) &&
		slices.EqualFunc(r.DropDefaults, other.DropDefaults, slices.Equal)
}

// validateRelease makes the tests that `helm install` makes before it renders.
func (r *Result) validateRelease() error {
	if helm.ValidateReleaseName(r.Release) != nil {
		return r.profileProblem(fmt.Sprintf("Helm refuses the release name %q", r.Release),
			"use at most 53 lower-case letters, digits and dashes")
	}
	// Helm leaves out a vendor's suffix, such as -gke.100.
	have := versions.Parse(r.KubeVersion)
	plain := fmt.Sprintf("%d.%d.%d", have.Major(), have.Minor(), have.Patch())
	if want := r.Source.KubeVersion; want != "" && !r.Lenient && !versions.InRange(want, plain) {
		return r.Source.Problem(chart.MetadataFile, yamlfile.Get(r.Source.YAML, "kubeVersion").Line,
			fmt.Sprintf("the chart needs Kubernetes %s, and is rendered for %s", want, r.KubeVersion),
			"set kubeVersion in "+config.FileName+" to a version in that range")
	}
	return nil
}

// execute runs the templates, and returns their documents.
func (r *Result) execute(ctx context.Context, crds []*Object) ([]document, error) {
	templates := map[string]*manifest.Template{}
	for _, c := range r.Merged.Charts {
		for name := range c.Files {
			if strings.HasPrefix(name, "templates/") {
				templates[path.Join(c.Prefix, name)] = newTemplate(c, name)
			}
		}
	}
	var running atomic.Pointer[manifest.Template]
	var missed []Query
	release := r.helmRelease(crds)
	release.Starting = func(name string) {
		running.Store(templates[name])
		missed = nil
	}
	if r.Cluster != nil {
		release.Lookup = func(q Query) []map[string]any {
			found := r.Cluster.Lookup(q)
			if len(found) == 0 {
				missed = append(missed, q)
			} else {
				missed = nil
			}
			return found
		}
	}
	running.Store(newTemplate(r.Merged.Charts[0], chart.MetadataFile))
	defer r.renderer.takeCore()()
	output, err := watchdog.Run(ctx, watchdog.DefaultLimits(),
		func() (map[string]string, error) {
			output, err := r.Merged.Render(ctx, release)
			if err != nil {
				return nil, &templateError{err, missed}
			}
			return output, nil
		},
		func(cause, fix string) error { return running.Load().Problem(0, cause, fix) })
	if failed, ok := errors.AsType[*templateError](err); ok {
		r.Missed, r.Refused = failed.missed, isRefusal(failed)
	}
	if err != nil {
		return nil, r.explainTemplate(err, templates)
	}
	if release.Generated != nil && release.Generated.Used() {
		r.generates = true
		for name, template := range templates {
			template.Generated = release.Generated.ValuesOf(name)
		}
	}
	r.Notes = output[path.Join(r.Merged.Charts[0].Prefix, "templates", "NOTES.txt")]
	var documents []document
	for _, name := range slices.Sorted(maps.Keys(output)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			documents = appendDocuments(documents, templates[name], helm.Version(r.Helm).Split(output[name]))
		}
	}
	return documents, nil
}

// templateError is an error of the engine, with what its template had looked up in vain.
type templateError struct {
	error
	missed []Query
}

// helmRelease returns what the chart is rendered for. An install has created the CRDs in crds/ by then.
func (r *Result) helmRelease(crds []*Object) helm.Release {
	release := helm.Release{
		Name: r.Release, Namespace: r.Namespace, KubeVersion: r.KubeVersion,
		APIVersions: r.profile().APIVersions, AssumeAPIs: r.Plain || r.assumeAPIs,
		IsUpgrade: r.Cluster != nil, Lenient: r.Lenient, Defines: r.Defines, OtherHashes: r.OtherHashes,
		ChartVersion: r.ChartVersion,
	}
	seed, custom := r.seed, manifest.CustomAPIs(crds)
	if r.Cluster != nil {
		seed, custom = seed+1, r.Cluster.CustomAPIs()
	}
	if !release.AssumeAPIs {
		builtIn := apihistory.APIs(versions.Parse(r.KubeVersion).Minor())
		release.APIVersions = slices.Concat(builtIn, custom, release.APIVersions)
	}
	if !r.Plain {
		release.Generated = generated.New(seed)
	}
	return release
}

func newTemplate(c helm.Enabled, name string) *manifest.Template {
	owner := manifest.Owner{Name: c.Name, Version: c.Version, AppVersion: c.AppVersion, Keys: c.Keys}
	owner.Dir, _ = c.Locate(".")
	if key := path.Base(c.Prefix); len(c.Keys) > 0 && key != c.Name {
		owner.Alias = key
	}
	file, member := c.Locate(name)
	return &manifest.Template{File: file, Member: member, Source: c.Files[name].Data, Owner: owner}
}
