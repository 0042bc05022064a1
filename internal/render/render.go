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

// Result is one render of one chart.
type Result struct {
	Chart *config.Chart
	// Profile is nil for the render with default values.
	Profile *config.Profile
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

	fsys fs.FS
}

// Name returns the profile's name, or "default".
func (r *Result) Name() string { return r.profile().Name }

func (r *Result) profile() *config.Profile {
	return cmp.Or(r.Profile, &config.Profile{Name: config.DefaultProfile, Line: r.Chart.Line})
}

// Workloads returns the pods, containers and images of the objects that have any.
func (r *Result) Workloads() map[*Object]manifest.Workload {
	return manifest.Workloads(r.Objects, r.Chart.CustomResources, r.Namespace)
}

// All renders every listed chart with its default values and then with each
// profile, in the config's order. A profile named "default" replaces the former.
func All(ctx context.Context, fsys fs.FS, cfg *config.Config) []*Result {
	// A running template cannot be stopped, so a cancelled run leaves its work behind.
	done := make(chan []*Result, 1)
	go func() { done <- renderAll(ctx, fsys, cfg) }()
	select {
	case results := <-done:
		if ctx.Err() == nil {
			return results
		}
	case <-ctx.Done():
	}
	results := plan(fsys, cfg)
	for _, r := range results {
		r.Err = ctx.Err()
	}
	return results
}

func renderAll(ctx context.Context, fsys fs.FS, cfg *config.Config) []*Result {
	results := plan(fsys, cfg)
	each(ctx, len(cfg.Charts), func(i int) {
		source, err := load(fsys, cfg.Charts[i].Path)
		for _, r := range results {
			if r.Chart == &cfg.Charts[i] {
				r.Source, r.Err = source, err
			}
		}
	})
	run(ctx, results)
	return results
}

func plan(fsys fs.FS, cfg *config.Config) []*Result {
	var results []*Result
	for i := range cfg.Charts {
		c := &cfg.Charts[i]
		var profiles []*config.Profile
		if !slices.ContainsFunc(c.Profiles, func(p config.Profile) bool { return p.Name == config.DefaultProfile }) {
			profiles = append(profiles, nil)
		}
		for j := range c.Profiles {
			profiles = append(profiles, &c.Profiles[j])
		}
		for _, profile := range profiles {
			r := &Result{Chart: c, Profile: profile, fsys: fsys}
			p := r.profile()
			r.KubeVersion = cmp.Or(p.KubeVersion, c.KubeVersion, DefaultKubeVersion())
			r.Release, r.Namespace = cmp.Or(p.Release, "release-name"), cmp.Or(p.Namespace, "default")
			results = append(results, r)
		}
	}
	return results
}

// run fills in results whose charts are loaded. All templates run before anything
// is parsed, so that the distinct documents can be shared out among the cores.
func run(ctx context.Context, results []*Result) {
	outputs := make([][]output, len(results))
	each(ctx, len(results), func(i int) {
		if r := results[i]; r.Err == nil {
			outputs[i], r.Err = r.execute()
		}
	})
	parsed := parseAll(ctx, slices.Concat(outputs...))
	each(ctx, len(results), func(i int) {
		if r := results[i]; r.Err == nil {
			r.Objects, r.Err = r.collect(outputs[i], parsed)
		}
	})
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
