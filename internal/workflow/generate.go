package workflow

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/chartkit/chartkit/internal/generate"
	"github.com/chartkit/chartkit/internal/generate/crds"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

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

// regenerate plans every generated file. It fails where one cannot be made.
func (r *run) regenerate(force bool) error {
	var errs []error
	for _, chart := range r.Config.OwnCharts() {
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
				errs = append(errs, generate.ForeignSchema(file.Path))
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
