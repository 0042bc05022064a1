package workflow

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/internal/vendored"
	"github.com/chartkit/chartkit/pkg/patch"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Remove deletes a vendored tree and all that declares it. Its patches stay,
// and what is taken out of the user's own files is saved.
func Remove(ctx context.Context, env project.Env, name string, force bool) (*report.Report, error) {
	return within(ctx, env, project.Write, func(r *run) error {
		v, err := r.entry(name)
		if err != nil {
			return err
		}
		e, err := vendored.Load(r.Project, v)
		if err != nil {
			return err
		}
		if err := r.removeTree(ctx, e, force); err != nil {
			return err
		}
		own := []string{config.FileName}
		if parent := r.Config.Parent(v); parent != nil {
			edited, err := r.undeclare(parent.Path, e)
			if err != nil {
				return err
			}
			own = append(own, edited...)
		}
		if err := r.EditConfig(func(editor *config.Editor) error { return r.unlist(editor, v) }); err != nil {
			return err
		}
		r.report.Say("took %s out of %s; `patch -p1 < %s` brings those lines back", name, strings.Join(own, ", "),
			r.saveUndo(name, own))
		if len(e.Series) > 0 {
			r.report.Say("left its patches in %s", v.Patches)
		} else {
			r.forgetAttributes(v.Patches)
		}
		r.forgetAttributes(v.Path)
		if err := r.refreshForks(ctx, v.Path); err != nil {
			return err
		}
		r.WriteLock()
		if err := r.regenerate(force); err != nil {
			return err
		}
		r.refreshOutputs(ctx)
		return r.conclude(ctx)
	})
}

func (r *run) removeTree(ctx context.Context, e *vendored.Entry, force bool) error {
	if len(e.Tree) == 0 {
		return nil
	}
	_, notes, err := e.RequireClean(ctx, force)
	if err != nil {
		return err
	}
	r.report.Actions = append(r.report.Actions, notes...)
	r.report.Say("removed %s", e.Path)
	return e.RemoveTree()
}

// undeclare takes a subchart out of the dependencies and values of the chart in dir, and returns those two files.
func (r *run) undeclare(dir string, e *vendored.Entry) (files []string, err error) {
	name := path.Base(e.Path)
	if sub, err := chart.Identify(e.Path, e.Tree); err == nil {
		name = sub.Name
	}
	err = r.editDependencies(dir, func(parent *chart.Chart, entries *dependency.Editor) error {
		files = []string{parent.Path(parent.DependenciesFile), parent.Path(chart.ValuesFile)}
		for _, d := range parent.Named(name) {
			err := r.editValues(dir, func(values *yamlfile.Editor) error { return values.Delete(values.Root(), d.Key()) })
			if err != nil {
				return err
			}
		}
		return entries.Remove(name)
	})
	return files, err
}

// unlist takes an entry out of the config, with its pins unless another entry shares them.
func (r *run) unlist(editor *config.Editor, v *config.Vendor) error {
	for _, pin := range r.pinsOf(v.Name) {
		places := r.Config.Pins[pin]
		var err error
		shared := slices.ContainsFunc(places, func(p config.Place) bool { return p.Vendor != "" && p.Vendor != v.Name })
		if shared && len(places) > 2 {
			err = editor.RemovePlace(pin, slices.IndexFunc(places, func(p config.Place) bool {
				return p.Vendor == v.Name
			}))
		} else {
			r.report.Say("removed the pin %s", pin)
			err = editor.RemovePin(pin)
		}
		if err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(r.Config.Charts, func(c config.Chart) bool { return c.Path == v.Path }); i >= 0 {
		if err := editor.RemoveChart(i); err != nil {
			return err
		}
	}
	return editor.RemoveVendor(v.Name)
}

// saveUndo saves the patch that takes back what is planned for the files.
func (r *run) saveUndo(name string, files []string) string {
	planned, present := tree.Tree{}, tree.Tree{}
	for _, file := range files {
		now, _ := r.Files.ReadFile(file) // a missing file has no lines to lose
		was, _ := r.Files.Unplanned().ReadFile(file)
		planned[file], present[file] = tree.File{Data: now}, tree.File{Data: was}
	}
	return r.Save("undo-remove-"+name+".patch", patch.Diff(name, planned, present).Bytes())
}
