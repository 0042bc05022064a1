package workflow

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/generate"
	"github.com/chartkit/chartkit/internal/generate/crds"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// staleDiffLines is how much of a stale file's diff a finding shows.
const staleDiffLines = 12

// Generate writes each chart's schema, docs and plain CRD copies. With force it
// replaces a schema that chartkit did not write.
func Generate(ctx context.Context, env project.Env, force bool) (*report.Report, error) {
	return within(ctx, env, project.Write, func(r *run) error {
		if err := r.regenerate(force); err != nil {
			return err
		}
		return r.conclude(ctx)
	})
}

// ownCharts returns the charts that files may be generated in, with subcharts
// before the parents that read them. A vendored one changes through patches alone.
func (r *run) ownCharts() []*config.Chart {
	var charts []*config.Chart
	for i, chart := range r.Config.Charts {
		if r.Config.Owner(chart.Path) == nil {
			charts = append(charts, &r.Config.Charts[i])
		}
	}
	depth := func(c *config.Chart) int { return strings.Count(c.Path, "/") }
	slices.SortStableFunc(charts, func(a, b *config.Chart) int { return cmp.Compare(depth(b), depth(a)) })
	return charts
}

// regenerate plans every generated file. It fails where one cannot be made.
func (r *run) regenerate(force bool) error {
	var errs []error
	for _, chart := range r.ownCharts() {
		result := generate.Chart(r.Files, chart)
		for _, f := range result.Findings {
			if f.Severity != "" || slices.ContainsFunc(result.Files, func(made generate.File) bool { return made.Check == f.Check }) {
				r.found(f)
			} else {
				errs = append(errs, &finding.Problem{File: f.File, Line: f.Line, Cause: f.Message, Fix: f.Fix})
			}
		}
		for _, file := range result.Files {
			old, _ := r.Files.ReadFile(file.Path) // a missing one is written
			if file.Foreign && !force {
				errs = append(errs, foreignSchema(file.Path))
			} else if file.Foreign {
				r.report.Say("saved the earlier %s as %s", file.Path, r.Save(file.Path, old))
			}
			r.writeGenerated(file.Path, textfile.Like(file.Data, old))
		}
	}
	copies, err := crds.Refresh(r.Files, r.Config)
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		r.writeGenerated(name, copies[name])
	}
	return errors.Join(append(errs, err)...)
}

// writeGenerated plans a file, or for nil its removal.
func (r *run) writeGenerated(name string, data []byte) {
	switch old, err := r.Files.ReadFile(name); {
	case data == nil:
		r.Files.Remove(name)
		r.report.Say("removed %s", name)
	case err != nil || string(old) != string(data):
		r.Files.WriteFile(name, data)
		r.report.Say("generated %s", name)
	}
}

func foreignSchema(name string) error {
	return &finding.Problem{File: name, Cause: "chartkit did not write this schema", Fix: "keep it by setting `schema: false` for the chart in " + config.FileName + ", or replace it with `chartkit generate --force`"}
}

// checkGenerated finds the generated files of a chart that are stale.
func (r *run) checkGenerated(chart *config.Chart) []finding.Finding {
	result := generate.Chart(r.Files, chart)
	found := result.Findings
	for _, file := range result.Files {
		old, err := r.Files.ReadFile(file.Path)
		stale := finding.Finding{Check: file.Check, File: file.Path, Fix: "run `chartkit generate`"}
		was, want := textfile.Plain(old), textfile.Plain(file.Data)
		switch {
		case file.Foreign:
			stale = finding.FromError(file.Check, file.Path, "", foreignSchema(file.Path))[0]
		case err != nil:
			stale.Message = "this generated file is missing"
		case string(was) == string(want):
			continue
		default:
			stale.Message, stale.Detail = "this generated file is stale", diff.Short(was, want, staleDiffLines)
			stale.Line = diff.Lines(diff.Split(was), diff.Split(want))[0].A0 + 1
		}
		found = append(found, stale)
	}
	return found
}
