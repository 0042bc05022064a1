package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/versions"
	"github.com/chartkit/chartkit/internal/workflow/survey"
)

// Init adopts the charts in the named folders, or all that it finds: it lists
// them in the config, vendors their dependencies and proposes pins.
func Init(ctx context.Context, env project.Env, folders []string) (*report.Report, error) {
	return within(ctx, env, project.Create, func(r *run) (err error) {
		dirs := make([]string, len(folders))
		for i, folder := range folders {
			dirs[i] = r.Relative(folder)
		}
		if len(dirs) == 0 {
			if dirs, err = survey.FindCharts(r.Files, r.Config, r.Relative(".")); err != nil {
				return err
			}
		}
		if len(dirs) == 0 {
			return errors.New("there is no Chart.yaml in or below this folder; name the chart: `chartkit init CHART`")
		}
		var added []string
		for _, dir := range dirs {
			if err := r.listChart(dir); err != nil {
				return err
			}
			names, err := r.listDependencies(ctx, dir)
			if err != nil {
				return err
			}
			added = append(added, names...)
		}
		if err := r.adopt(ctx, added); err != nil {
			return err
		}
		if err := r.proposePins(ctx, ""); err != nil {
			return err
		}
		if len(r.changes()) > 0 {
			r.report.Next = append(r.report.Next, "run `chartkit verify`, and commit the result")
		}
		return r.conclude(ctx)
	})
}

// listChart adds a chart to the config, unless it is there.
func (r *run) listChart(dir string) error {
	if slices.ContainsFunc(r.Config.Charts, func(c config.Chart) bool { return c.Path == dir }) {
		return nil
	}
	chart, notes, err := survey.Chart(r.Files, dir)
	if err != nil {
		return err
	}
	r.report.Say("listed the chart %s in %s", dir, config.FileName)
	r.report.Actions = append(r.report.Actions, notes...)
	return r.EditConfig(func(e *config.Editor) error { return e.AddChart(chart) })
}

// listDependencies adds a vendor entry for each dependency that has a source, and returns their names.
func (r *run) listDependencies(ctx context.Context, dir string) (names []string, err error) {
	parent, err := chart.Load(r.Files, dir)
	if err != nil || r.Config.Owner(dir) != nil {
		return nil, err
	}
	subcharts, _ := parent.Bundled() // verify reports those that cannot be read
	deps := parent.Dependencies
	entries, err := each(deps, func(dep chart.Dependency) (config.Vendor, error) { return r.entryFor(ctx, parent, dir, dep, subcharts) })
	if err != nil {
		return nil, err
	}
	for i, v := range entries {
		switch dep, owner := deps[i], r.Config.Owner(v.Path); {
		case owner != nil && slices.Contains(names, owner.Name) && !chart.Satisfies(owner.Version, dep.Version):
			return nil, &finding.Problem{
				File: parent.Path(parent.DependenciesFile), Line: dep.Line, Fix: "give both aliases one version",
				Cause: fmt.Sprintf("%s is wanted at both %s and %s, and Helm would mix the named templates of two versions", dep.Name, owner.Version, dep.Version),
			}
		case owner != nil:
		case v.Version == "":
			r.report.Say("left %s alone, as it has no repository; if it has an upstream, run `chartkit add %s SOURCE %s --to %s`", v.Path, dep.Name, dep.Version, dir)
		default:
			if v.Name = r.freeName(dep.Name, dir); v.Name == v.Chart {
				v.Chart = ""
			}
			if err := r.EditConfig(func(e *config.Editor) error { return e.AddVendor(v) }); err != nil {
				return nil, err
			}
			names = append(names, v.Name)
		}
	}
	return names, nil
}

// entryFor returns the vendor entry for a dependency. It has no version if there is nothing to vendor.
func (r *run) entryFor(ctx context.Context, parent *chart.Chart, dir string, dep chart.Dependency, subcharts []*chart.Chart) (v config.Vendor, err error) {
	v = config.Vendor{Name: dep.Name, Path: path.Join(dir, "charts", dep.Name)}
	if i := slices.IndexFunc(subcharts, func(s *chart.Chart) bool { return s.Name == dep.Name && !s.Packed() }); i >= 0 {
		v.Path = subcharts[i].Dir
	}
	if dep.Repository == "" || r.Config.Owner(v.Path) != nil {
		return v, nil
	}
	if v.Source, v.Chart, err = r.Sources.FromDependency(dir, dep.Name, dep.Repository); err == nil && !config.Within(v.Source, path.Join(dir, "charts")) {
		v.Version, err = r.Sources.Resolve(ctx, &v, cmp.Or(dependency.VersionInUse(parent, dep), versions.AsRange(dep.Version), "latest"))
	}
	// The entry is not in the config yet, so the dependency is the place to mend.
	if p, ok := errors.AsType[*finding.Problem](err); ok && (p.File == config.FileName || p.File == "") {
		err = &finding.Problem{File: parent.Path(parent.DependenciesFile), Line: dep.Line, Cause: p.Cause, Fix: p.Fix}
	}
	return v, err
}

// freeName tells apart the copies of one chart that several parents have.
func (r *run) freeName(name, parent string) string {
	free := name
	for n := 1; r.Config.Entry(free) != nil; n++ {
		if free = path.Base(parent) + "-" + name; n > 1 || !config.IsName(free) {
			free = fmt.Sprintf("%s-%d", name, n)
		}
	}
	return free
}

// proposePins writes the pins that already hold: all, or those of one vendor entry.
func (r *run) proposePins(ctx context.Context, only string) error {
	proposed := check.WithImages(r.pins(), render.All(ctx, r.Files, r.Config)).Propose()
	for _, name := range slices.Sorted(maps.Keys(proposed)) {
		if only != "" && !slices.Contains(proposed[name], config.Place{Vendor: only}) {
			continue
		}
		if err := r.EditConfig(func(e *config.Editor) error { return e.AddPin(name, proposed[name]) }); err != nil {
			return err
		}
		r.report.Say("pinned %s in %s that already agree", name, report.Count(len(r.Config.Pins[name]), "place"))
	}
	return ctx.Err()
}
