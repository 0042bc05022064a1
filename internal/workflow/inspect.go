package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/source"
	"github.com/chartkit/chartkit/internal/vendored"
)

// Status says, from the repository alone, how each named tree, or every one, stands.
func Status(ctx context.Context, env project.Env, names []string) (*report.Report, error) {
	return within(ctx, env, project.Read, func(r *run) error {
		chosen, err := r.entries(names)
		if err != nil {
			return err
		}
		waiting, err := r.pending()
		if err != nil {
			return err
		}
		r.report.Status, err = each(chosen, func(v *config.Vendor) (report.Status, error) { return r.status(v, waiting) })
		for _, s := range r.report.Status {
			next := map[string]string{
				"conflict": fmt.Sprintf("settle the markers in %s/%s, then run `chartkit bump --continue`", workDir, s.Name),
				"edited":   fmt.Sprintf("run `chartkit capture %s --patch TOPIC`", s.Name),
				"missing":  "run `chartkit revendor`",
				"stale":    "run `chartkit revendor`",
			}[s.State]
			if next != "" && !slices.Contains(r.report.Next, next) {
				r.report.Next = append(r.report.Next, next)
			}
		}
		if len(chosen) == 0 {
			r.report.Summary = nothingVendored
		}
		return err
	})
}

const nothingVendored = "nothing is vendored; see `chartkit add --help`"

func (r *run) status(v *config.Vendor, waiting *plan) (report.Status, error) {
	e, err := vendored.Load(r.Project, v)
	if err != nil {
		return report.Status{}, err
	}
	s := report.Status{Name: v.Name, Version: v.Version, Path: v.Path, State: "clean", Patches: e.PatchNames(), Edited: e.Changed()}
	if e.Accounted() {
		s.Edited = nil // a git merge left only the lock behind
	}
	_, notRecalled := e.Recall()
	switch {
	case waiting != nil && waiting.target(v.Name) != nil && waiting.target(v.Name).Work != "":
		s.State = "conflict"
	case len(e.Tree) == 0:
		s.State = "missing"
	case len(s.Edited) > 0:
		s.State = "edited"
	case notRecalled != nil || len(e.Drift(e.Locked)) > 0 || r.Lock.ConflictLine > 0:
		s.State = "stale"
	}
	return s, nil
}

// Diff returns the uncaptured edits of an entry's tree as a patch.
func Diff(ctx context.Context, env project.Env, name string) (*report.Report, error) {
	return within(ctx, env, project.Read, func(r *run) error {
		e, base, err := r.base(ctx, name)
		if err == nil {
			r.report.Diff = string(e.Diff(base))
		}
		return err
	})
}

// Outdated asks the sources of the named entries, or of all, for newer releases.
// A source that cannot answer fails the run, but hides no other's answer.
func Outdated(ctx context.Context, env project.Env, names []string) (*report.Report, error) {
	return within(ctx, env, project.Read, func(r *run) error {
		chosen, err := r.entries(names)
		if err != nil {
			return err
		}
		r.report.Outdated, err = each(chosen, func(v *config.Vendor) (report.Outdated, error) { return r.outdated(ctx, v) })
		if err != nil {
			r.report.Error = err.Error()
		} else if len(chosen) == 0 {
			r.report.Summary = nothingVendored
		}
		for _, row := range r.report.Outdated {
			if row.Error != "" && err == nil {
				env.Notify(row.Error)
			}
		}
		return ctx.Err()
	})
}

func (r *run) outdated(ctx context.Context, v *config.Vendor) (report.Outdated, error) {
	row := report.Outdated{Name: v.Name, Version: v.Version}
	versions, err := r.Sources.Versions(ctx, v)
	if err != nil {
		if row.Error = err.Error(); source.Unlisted(v) {
			return row, nil // that is how it is set up, and no fault of this run
		}
		return row, err
	}
	current, unordered := semver.NewVersion(v.Version)
	for _, version := range versions {
		candidate, err := semver.NewVersion(version)
		if err != nil || candidate.Prerelease() != "" || unordered == nil && !candidate.GreaterThan(current) {
			continue
		}
		if row.Latest = version; unordered == nil && candidate.Major() == current.Major() && candidate.Minor() == current.Minor() {
			row.Patch = version
		}
	}
	return row, nil
}

// Images returns every image of every render. A list with holes would be
// mirrored as if it were whole, so a render that fails is an error.
func Images(ctx context.Context, env project.Env) (*report.Report, error) {
	return within(ctx, env, project.Read, func(r *run) error {
		rendered := render.All(ctx, r.Files, r.Config)
		var errs []error
		for _, result := range rendered {
			errs = append(errs, result.Err)
		}
		r.report.Images = []string{}
		for _, image := range render.Images(rendered) {
			r.report.Images = append(r.report.Images, image.Ref)
		}
		slices.Sort(r.report.Images)
		r.report.Images = slices.Compact(r.report.Images)
		return errors.Join(errs...)
	})
}

// NewImages returns the images that a bump would add. The request is NAME or NAME@VERSION.
func NewImages(ctx context.Context, env project.Env, request string) (*report.Report, error) {
	name, version, _ := strings.Cut(request, "@")
	bumped, err := Bump(ctx, env, name, version, Options{DryRun: true})
	if err != nil {
		return nil, err
	}
	if bumped.Conflicted() {
		return bumped, nil
	}
	var errs []error
	for _, f := range bumped.Findings {
		if f.Check == finding.Render && f.Severity == finding.Error {
			errs = append(errs, &finding.Problem{File: f.File, Line: f.Line, Cause: "after the bump, " + f.Message, Fix: f.Fix})
		}
	}
	added := &report.Report{OK: true, Images: []string{}}
	for _, change := range bumped.Bump.Images {
		if change.To != "" {
			added.Images = append(added.Images, change.To)
		}
	}
	return added, errors.Join(errs...)
}
