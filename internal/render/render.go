// Package render renders charts with Helm's own engine, as `helm template
// --include-crds` does.
//
// Invariants:
//   - Only the project's files are read. Templates see no environment, no DNS and
//     no cluster, and no schema is followed: validating values is a separate check.
//   - A chart is loaded once, and a document that several renders give is parsed once.
//   - Results and objects come in a fixed order, and are not changed afterwards.
package render

import (
	"cmp"
	"context"
	"io/fs"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render/manifest"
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
	// Profile is nil for the render with default values.
	Profile *config.Profile
	// Extra values are merged over the profile's, as a last values file would be.
	Extra map[string]any
	// Helm is the major version of Helm that renders; the default is 3.
	Helm int
	// IsUpgrade renders revision 2 of the release, as `helm upgrade` does.
	IsUpgrade bool
}

// Name returns the profile's name, or "default".
func (in *Input) Name() string { return in.profile().Name }

func (in *Input) profile() *config.Profile {
	return cmp.Or(in.Profile, &config.Profile{Name: config.DefaultProfile, Line: in.Chart.Line})
}

// Result is one render of one chart.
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

	// Source is nil where the chart does not load.
	Source *Source
	// Overrides are the profile's values. Merged and Values are what [Source.Merge]
	// makes of them, and nil where that fails.
	Overrides map[string]any
	Merged    *chart.Chart
	Values    map[string]any

	renderer        *Renderer
	upgrade, repeat lazyResult
}

// Kubectl reports whether the objects are plain manifests, which kubectl applies and Helm never sees.
func (r *Result) Kubectl() bool { return r.Helm == 0 }

// Workloads returns the pods, containers and images of the objects that have any.
func (r *Result) Workloads() map[*Object]manifest.Workload {
	return manifest.Workloads(r.Objects, r.Chart.CustomResources, r.Namespace)
}

// A Renderer parses each document once, however many of its renders give it.
// The zero value is ready, and safe for concurrent use.
type Renderer struct {
	documents sync.Map // from a document's text to its *parsedDocument
}

// All is [Renderer.All] for a caller that renders only once.
func All(ctx context.Context, fsys fs.FS, cfg *config.Config) []*Result {
	return new(Renderer).All(ctx, fsys, cfg)
}

// All renders every listed chart with its default values and then with each
// profile, in the config's order. A profile named "default" replaces the former.
func (rd *Renderer) All(ctx context.Context, fsys fs.FS, cfg *config.Config) []*Result {
	var jobs []job
	for i := range cfg.Charts {
		c := &cfg.Charts[i]
		source := sync.OnceValues(func() (*Source, error) { return load(fsys, c.Path) })
		for _, profile := range profiles(c) {
			jobs = append(jobs, job{Input{FS: fsys, Chart: c, Profile: profile}, source})
		}
	}
	return rd.run(ctx, jobs...)
}

// Render renders one chart, which no config needs to list.
func (rd *Renderer) Render(ctx context.Context, in Input) *Result {
	return rd.run(ctx, job{in, func() (*Source, error) { return load(in.FS, in.Chart.Path) }})[0]
}

func profiles(c *config.Chart) []*config.Profile {
	var all []*config.Profile
	if !slices.ContainsFunc(c.Profiles, func(p config.Profile) bool { return p.Name == config.DefaultProfile }) {
		all = append(all, nil)
	}
	for i := range c.Profiles {
		all = append(all, &c.Profiles[i])
	}
	return all
}

// job is a render to make. Jobs for one chart share the function that loads it.
type job struct {
	Input
	source func() (*Source, error)
}

func (rd *Renderer) newResult(in Input) *Result {
	p := in.profile()
	in.Helm = cmp.Or(in.Helm, 3)
	return &Result{
		Input:       in,
		KubeVersion: cmp.Or(p.KubeVersion, in.Chart.KubeVersion, DefaultKubeVersion()),
		Release:     cmp.Or(p.Release, "release-name"),
		Namespace:   cmp.Or(p.Namespace, "default"),
		renderer:    rd,
	}
}

func (rd *Renderer) run(ctx context.Context, jobs ...job) []*Result {
	// A running template cannot be stopped, so a cancelled run leaves its work behind.
	done := make(chan []*Result, 1)
	go func() {
		results := make([]*Result, len(jobs))
		each(ctx, len(jobs), func(i int) {
			r := rd.newResult(jobs[i].Input)
			if r.Source, r.Err = jobs[i].source(); r.Err == nil {
				r.Objects, r.Err = r.render(ctx)
			}
			results[i] = r
		})
		done <- results
	}()
	select {
	case results := <-done:
		if ctx.Err() == nil {
			return results
		}
	case <-ctx.Done():
	}
	results := make([]*Result, len(jobs))
	for i, j := range jobs {
		results[i] = rd.newResult(j.Input)
		results[i].Err = ctx.Err()
	}
	return results
}

// each calls do for 0 to n-1 on all cores, until ctx ends.
func each(ctx context.Context, n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // no call fails
}
