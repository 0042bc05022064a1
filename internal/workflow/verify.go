package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/pins"
	"github.com/chartkit/chartkit/internal/pins/gomod"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/suggest"
	"github.com/chartkit/chartkit/internal/vendored"
)

// VerifyOptions choose the checks.
type VerifyOptions struct {
	Only, Skip []string
	// Upstream also asks each source whether it still serves what is locked.
	Upstream bool
}

// Verify runs the checks. It writes nothing, and without Upstream reads only the repository.
func Verify(ctx context.Context, env project.Env, opts VerifyOptions) (*report.Report, error) {
	known := finding.VerifyNames()
	for _, name := range slices.Concat(opts.Only, opts.Skip) {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("verify has no check %q; %s", name, suggest.Hint(name, known))
		}
	}
	return within(ctx, env, project.Inspect, func(r *run) error {
		chosen := slices.DeleteFunc(known, func(name string) bool {
			return !r.Config.Enabled(name) || slices.Contains(opts.Skip, name) || len(opts.Only) > 0 && !slices.Contains(opts.Only, name)
		})
		if len(chosen) == 0 {
			return errors.New("no check is left to run; change --only or --skip, or turn a check on in " + config.FileName)
		}
		if r.Files.Interrupted() {
			r.found(finding.Finding{
				Check: finding.Vendor, Severity: finding.Error, File: config.LockName,
				Message: "an earlier run was interrupted while writing, so the project may be half changed", Fix: "run `chartkit revendor`, which undoes it",
			})
		}
		r.check(ctx, chosen, !slices.Contains(opts.Skip, finding.Render))
		if opts.Upstream {
			if err := r.checkUpstream(ctx); err != nil {
				return err
			}
		}
		r.report.Summary = tally(r.Config.Judge(r.report.Findings), fmt.Sprintf("ok: %s on %s, %s and %s", report.Count(len(chosen), "check"),
			report.Count(len(r.Config.Charts), "chart"), report.Count(len(r.Config.Vendor), "vendored tree"), report.Count(len(r.Config.Pins), "pin")))
		return ctx.Err()
	})
}

// check runs the named checks side by side, and returns the renders if one needed them.
// Checks of a render's output pass over a failed render. So that this does not
// look like success, showFailures reports it even where `render` is not named.
func (r *run) check(ctx context.Context, names []string, showFailures bool) (rendered []*render.Result) {
	want := func(name string) bool { return slices.Contains(names, name) }
	var jobs []func() []finding.Finding
	add := func(job func() []finding.Finding, checks ...string) {
		if slices.ContainsFunc(checks, want) {
			jobs = append(jobs, func() []finding.Finding {
				return slices.DeleteFunc(job(), func(f finding.Finding) bool { return !want(f.Check) })
			})
		}
	}
	onRenders := []string{finding.Render, finding.Values, finding.Expect, finding.CRDs, finding.CRDSize, finding.ReleaseSize, finding.RemovedAPI, finding.UnusedValue}
	if slices.ContainsFunc(onRenders, want) || want(finding.Pin) && r.Config.PinsImages() {
		jobs = append(jobs, func() []finding.Finding {
			rendered = render.All(ctx, r.Files, r.Config)
			places := withImages(r.pins(), rendered)
			found := check.Charts(ctx, r.Files, r.Config, rendered, func(name string) bool {
				return want(name) || name == finding.Render && showFailures && places.Unrendered
			})
			if want(finding.Pin) {
				found = append(found, places.Check()...)
			}
			return found
		})
	} else {
		add(r.pins().Check, finding.Pin)
	}
	add(r.checkLock, finding.Vendor)
	for i := range r.Config.Vendor {
		add(func() []finding.Finding { return vendored.Check(r.Project, &r.Config.Vendor[i]) }, finding.Vendor)
	}
	for i := range r.Config.Charts {
		add(func() []finding.Finding { return dependency.Check(r.Files, r.Config, &r.Config.Charts[i]) }, finding.Dependency)
	}
	for _, chart := range r.ownCharts() {
		add(func() []finding.Finding { return r.checkGenerated(chart) }, finding.Schema, finding.Docs)
	}
	add(func() []finding.Finding { return gomod.CheckKubernetes(r.Files, r.Config) }, finding.K8sModules)

	results, _ := each(jobs, func(job func() []finding.Finding) ([]finding.Finding, error) { return job(), nil })
	r.found(slices.Concat(results...)...)
	return rendered
}

func withImages(p pins.Project, rendered []*render.Result) pins.Project {
	p.Unrendered = slices.ContainsFunc(rendered, func(result *render.Result) bool { return result.Err != nil })
	for _, image := range render.Images(rendered) {
		p.Images = append(p.Images, pins.Image{Repository: image.Repository, Tag: image.Tag, File: image.File, Line: image.Line, Profile: image.Profile})
	}
	return p
}

func (r *run) checkLock() []finding.Finding {
	var found []finding.Finding
	add := func(line int, message string) {
		found = append(found, finding.Finding{Check: finding.Vendor, File: config.LockName, Line: line, Message: message, Fix: "run `chartkit revendor`"})
	}
	if r.Lock.ConflictLine > 0 {
		add(r.Lock.ConflictLine, "the lock holds git's conflict markers")
	}
	for _, name := range r.Lock.Strays(r.Config) {
		add(0, name+" is locked, but not in "+config.FileName)
	}
	return found
}

func (r *run) checkUpstream(ctx context.Context) error {
	all, _ := r.entries(nil) // no name can be unknown
	results, err := each(all, func(v *config.Vendor) ([]finding.Finding, error) { return vendored.CheckUpstream(ctx, r.Project, v) })
	r.found(slices.Concat(results...)...)
	return err
}

// tally counts errors and warnings; without errors it starts with the text for that case.
func tally(findings []finding.Finding, passed string) string {
	count := map[finding.Severity]int{}
	for _, f := range findings {
		count[f.Severity]++
	}
	parts := []string{passed}
	if n := count[finding.Error]; n > 0 {
		parts[0] = "checks fail: " + report.Count(n, "error")
	}
	if n := count[finding.Warning]; n > 0 {
		parts = append(parts, report.Count(n, "warning"))
	}
	return strings.Join(parts, ", ")
}
