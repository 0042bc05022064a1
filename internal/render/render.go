// Package render turns charts and manifests into Kubernetes objects. A chart gives what
// Helm 3 or Helm 4 would install on a cluster of its Kubernetes version, with the files in crds/.
//
// Invariants:
//   - Only the project's files are read. No schema is followed: validating values is a separate check.
//   - One input always gives the same objects, since [generated] stands in for random values, unless it is Plain.
//   - A chart is loaded once, and a document that several renders give is parsed once.
//   - Results and objects come in a fixed order, and are not changed afterwards.
package render

import (
	"cmp"
	"context"
	"io/fs"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render/helm"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/secret"
)

// Object is one rendered Kubernetes object.
type Object = manifest.Object

// DefaultKubeVersion returns the Kubernetes of the linked libraries, which is
// rendered for where the config names none.
func DefaultKubeVersion() string { return "1.37.0" }

// Input says what to render.
type Input struct {
	// FS holds the chart and the files that its profile names.
	FS fs.FS
	// Chart needs only its Path.
	Chart *config.Chart
	// Manifests is set in place of a chart. The result's Chart then holds the settings that both have.
	Manifests *config.Manifests
	// Profile is nil for the render with default values.
	Profile *config.Profile
	// Extra values are merged over the profile's, as a last values file would be.
	Extra map[string]any
	// DropOverrides are keys to leave out of the profile's values, and DropDefaults out of the chart's values.yaml.
	DropOverrides, DropDefaults [][]string
	// Helm is the major version of Helm that renders; the default is the chart's first. Manifests have none.
	Helm int
	// Cluster holds the release that is upgraded. The render is then revision 2, and makes up other values.
	Cluster Cluster
	// Plain renders as `helm template` does: with real random values, and the APIs that Helm assumes of any cluster.
	Plain bool
	// OtherHashes swaps the hash functions of templates, so that every digest comes out differently.
	OtherHashes bool
	// Lenient goes on past `required` and `fail`, a missing dependency and an unmet kubeVersion.
	Lenient bool
	// ChartVersion is what templates see in place of the top chart's version.
	ChartVersion string
	// Defines is template text with defines that replace those of the subcharts.
	Defines string

	// assumeAPIs is the second half of Plain, and seed chooses the values that are made up.
	assumeAPIs bool
	seed       int
}

// Query holds the arguments of a template's `lookup`.
type Query = helm.Query

// Cluster is what templates see of a cluster, besides the APIs of its Kubernetes version.
type Cluster interface {
	// CustomAPIs returns what its CRDs serve, as .Capabilities.APIVersions lists it.
	CustomAPIs() []string
	// Lookup returns the objects that a query finds.
	Lookup(Query) []map[string]any
}

// Name returns the profile's name, or "default".
func (in *Input) Name() string { return in.profile().Name }

// Implied reports whether the values are chartkit's own choice: see [config.Implied].
func (in *Input) Implied() bool { return in.Profile != nil && in.Profile.Origin == config.Implied }

func (in *Input) profile() *config.Profile {
	return cmp.Or(in.Profile, &config.Profile{Name: config.DefaultProfile, Line: in.Chart.Line})
}

// Result is one render of one chart, or the objects of one entry of manifests.
type Result struct {
	Input
	// KubeVersion, Release and Namespace are what was rendered for.
	KubeVersion, Release, Namespace string

	// Objects include hooks and the files in crds/, in the order of their templates.
	Objects []*Object
	// Notes is the rendered NOTES.txt.
	Notes string
	// Err says why there are no objects. Unless the run was cancelled, it is a finding.Problem.
	Err error
	// Refused marks an Err that the chart raised itself, with `required` or `fail`. A Lenient render gets past it.
	Refused bool
	// Missed are the queries that the template which failed had made in vain, since it last found something.
	Missed []Query
	// Skipped has a finding for each object that Helm drops without a word.
	Skipped []finding.Finding

	// Source is nil where the chart does not load, and for manifests.
	Source *chart.Chart
	// Overrides are the profile's values. Merged is what Helm makes of them and the
	// chart, and Values are its values. Both are nil where that fails.
	Overrides map[string]any
	Merged    *helm.Merged
	Values    map[string]any

	renderer *Renderer
	source   *source
	// generates is set if a template made up a value.
	generates bool
}

// Kubectl reports whether the objects are manifests, which kubectl applies and Helm never sees.
func (in *Input) Kubectl() bool { return in.Manifests != nil }

// Workloads returns the pods, containers and images of the objects that have any.
func (r *Result) Workloads() map[*Object]manifest.Workload {
	return manifest.Workloads(r.Objects, r.Chart.CustomResources, r.Namespace)
}

// A Renderer parses each document once, however many of its renders give it.
// The zero value is ready, and safe for concurrent use.
type Renderer struct {
	// Secrets learns those of every render, for whoever reports on them.
	Secrets secret.Set

	documents sync.Map // from a document's text to its *parsedDocument
	makeCores sync.Once
	cores     chan struct{}
}

// takeCore waits until a core is free to run templates, so that a render's time limit is not spent on the others.
func (rd *Renderer) takeCore() (release func()) {
	rd.makeCores.Do(func() { rd.cores = make(chan struct{}, runtime.GOMAXPROCS(0)) })
	rd.cores <- struct{}{}
	return func() { <-rd.cores }
}

// All is [Renderer.All] for a caller that renders only once.
func All(ctx context.Context, fsys fs.FS, cfg *config.Config) []*Result {
	return new(Renderer).All(ctx, fsys, cfg)
}

// All renders every listed chart with its default values and then with each profile, each under
// the chart's Helms in turn. A profile named "default" replaces the first. The manifests come last.
func (rd *Renderer) All(ctx context.Context, fsys fs.FS, cfg *config.Config) []*Result {
	return rd.run(ctx, jobs(fsys, cfg)...)
}

// Some is [Renderer.All] for the inputs that choose returns true for. It may also change an input's Helm.
func (rd *Renderer) Some(ctx context.Context, fsys fs.FS, cfg *config.Config, choose func(*Input) bool) []*Result {
	var chosen []job
	for _, j := range jobs(fsys, cfg) {
		if choose(&j.Input) {
			chosen = append(chosen, j)
		}
	}
	return rd.run(ctx, chosen...)
}

// Render makes one render, of a chart or manifests that no config needs to list.
func (rd *Renderer) Render(ctx context.Context, in Input) *Result {
	if in.Kubectl() {
		in.Chart = cmp.Or(in.Chart, in.Manifests.AsChart())
		return rd.run(ctx, job{Input: in})[0]
	}
	return rd.run(ctx, job{Input: in, source: newSource(in.FS, in.Chart.Path)})[0]
}

func jobs(fsys fs.FS, cfg *config.Config) []job {
	var all []job
	for i := range cfg.Charts {
		c := &cfg.Charts[i]
		source := newSource(fsys, c.Path)
		for _, profile := range profiles(c) {
			for _, major := range c.Helms() {
				all = append(all, job{Input: Input{FS: fsys, Chart: c, Profile: profile, Helm: major}, source: source})
			}
		}
	}
	for i := range cfg.Manifests {
		m := &cfg.Manifests[i]
		all = append(all, job{Input: Input{FS: fsys, Chart: m.AsChart(), Manifests: m}})
	}
	return all
}

func profiles(c *config.Chart) []*config.Profile {
	all := []*config.Profile{nil}
	for i, p := range c.Profiles {
		if p.Name == config.DefaultProfile {
			all[0] = &c.Profiles[i]
		} else if p.Fails == "" { // only the expect check renders one that must fail
			all = append(all, &c.Profiles[i])
		}
	}
	return all
}

// job is a render to make. The jobs of one chart share its source.
type job struct {
	Input
	source *source
	// earlier is another render of that source, or nil.
	earlier *Result
}

func (rd *Renderer) run(ctx context.Context, jobs ...job) []*Result {
	results := make([]*Result, len(jobs))
	for i, j := range jobs {
		if !j.Kubectl() {
			j.Helm = cmp.Or(j.Helm, j.Chart.Helms()[0])
		}
		p := j.profile()
		results[i] = &Result{
			Input:       j.Input,
			KubeVersion: cmp.Or(p.KubeVersion, j.Chart.KubeVersion, DefaultKubeVersion()),
			Release:     cmp.Or(p.Release, "release-name"),
			Namespace:   cmp.Or(p.Namespace, "default"),
			renderer:    rd,
			source:      j.source,
		}
	}
	each(ctx, len(results), func(i int) {
		if r := results[i]; r.Kubectl() {
			r.Objects, r.Err = r.renderManifests(ctx)
		} else {
			r.Objects, r.Err = r.renderChart(ctx, jobs[i].earlier)
		}
		results[i].noteSecrets(&rd.Secrets)
	})
	if ctx.Err() != nil {
		for _, r := range results {
			r.Objects, r.Err = nil, ctx.Err()
		}
	}
	return results
}

// each calls do for 0 to n-1 on all cores, until ctx ends. It starts more calls than there are cores, so that
// with three profiles on two cores the last does not run alone.
func each(ctx context.Context, n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // no call fails
}
