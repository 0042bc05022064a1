package workflow

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/schema"
	"github.com/chartkit/chartkit/pkg/tree"
)

// AddOptions describe a new vendor entry. Paths are as the user typed them.
type AddOptions struct {
	Name, Source, Version string
	Chart, Ref            string
	// To is the parent chart. Without one, Path is the tree's folder.
	To, Path string
}

// Add vendors a new upstream, as a subchart or on its own.
func Add(ctx context.Context, env project.Env, opts AddOptions) (*report.Report, error) {
	return within(ctx, env, project.Create, func(r *run) (err error) {
		if r.Config.Entry(opts.Name) != nil {
			return fmt.Errorf("%s is vendored already; run `chartkit bump %[1]s %s`, or choose another name", opts.Name, opts.Version)
		}
		if !config.IsName(opts.Name) {
			return fmt.Errorf("%q cannot be a name; use letters, digits, dots, dashes and underscores", opts.Name)
		}
		v := config.Vendor{Name: opts.Name, Source: opts.Source, Chart: opts.Chart, Ref: opts.Ref, Path: r.Relative(opts.Path)}
		if local := r.Relative(v.Source); !strings.Contains(v.Source, "://") && (filepath.IsLocal(local) || !filepath.IsAbs(v.Source)) {
			v.Source = local
		}
		if v.Version, err = r.Sources.Resolve(ctx, &v, opts.Version); err != nil {
			return inFlags(err)
		}
		if opts.To != "" {
			if v.Path, err = r.declare(ctx, &v, r.Relative(opts.To)); err != nil {
				return err
			}
		}
		if err := r.EditConfig(func(e *config.Editor) error { return e.AddVendor(v) }); err != nil {
			return err
		}
		if err := r.adopt(ctx, []string{v.Name}); err != nil {
			return err
		}
		if err := r.proposePins(ctx, v.Name); err != nil {
			return err
		}
		return r.conclude(ctx)
	})
}

// inFlags words a source's error for an entry that is on the command line, and not yet in the config.
func inFlags(err error) error {
	if p, ok := errors.AsType[*finding.Problem](err); ok && p.File == config.FileName {
		return &finding.Problem{Cause: p.Cause, Fix: strings.NewReplacer("`chart:`", "--chart", "`ref:`", "--ref").Replace(p.Fix)}
	}
	return err
}

// declare makes v a subchart of the chart in dir, and returns the folder for it.
func (r *run) declare(ctx context.Context, v *config.Vendor, dir string) (string, error) {
	if err := r.listChart(dir); err != nil {
		return "", err
	}
	upstream, err := r.Sources.Fetch(ctx, v, v.Version, "")
	if err != nil {
		return "", err
	}
	sub, err := chart.Identify(upstream.Source, upstream.Tree)
	if err != nil {
		return "", err
	}
	folder := path.Join(dir, "charts", sub.Name)
	if owner := r.Config.Owner(folder); owner != nil || !config.IsName(sub.Name) {
		return "", occupied(v, owner, sub, dir)
	}
	parent, err := chart.Load(r.Files, dir)
	if err != nil || len(parent.Named(sub.Name)) > 0 {
		return folder, err
	}
	entry := dependency.Entry{Name: sub.Name, Version: sub.Version}
	if v.Name != sub.Name {
		entry.Alias = v.Name
	}
	if !sub.Library && acceptsEnabled(upstream.Tree) {
		entry.Condition = v.Name + ".enabled"
		if err := r.enable(dir, v.Name); err != nil {
			return "", err
		}
	}
	edited, err := dependency.Edit(parent, func(entries *dependency.Editor) error { return entries.Add(entry) })
	if err != nil {
		return "", err
	}
	r.Files.WriteFile(parent.Path(parent.DependenciesFile), edited)
	r.report.Say("declared %s in %s; its values go below the key %s", sub.Name, parent.Path(parent.DependenciesFile), v.Name)
	return folder, nil
}

func occupied(v, owner *config.Vendor, sub chart.Metadata, dir string) error {
	switch {
	case owner == nil:
		return fmt.Errorf("the chart's name %q cannot name a folder; vendor it with --path", sub.Name)
	case config.Within(dir, owner.Path):
		return fmt.Errorf("%s is the vendored tree of %s, which changes through its patches alone; name one of your own charts", dir, owner.Name)
	case owner.Version == v.Version:
		return fmt.Errorf("%s already has this chart, vendored as %s; for a second instance, repeat its entry in Chart.yaml with `alias: %s`", dir, owner.Name, v.Name)
	}
	return fmt.Errorf("%s already has %s at %s, and Helm would mix the named templates of two versions; keep one, and run `chartkit bump %s %s` to move it", dir, sub.Name, owner.Version, owner.Name, v.Version)
}

// acceptsEnabled reports whether a chart's own schema lets its parent pass the key of a condition.
func acceptsEnabled(chart tree.Tree) bool {
	file, ok := chart["values.schema.json"]
	if !ok {
		return true
	}
	validator, err := schema.Compile(file.Data)
	return err == nil && len(validator.Validate(map[string]any{"enabled": true})) <= len(validator.Validate(map[string]any{}))
}

// enable gives the parent's values a switch for a subchart, unless they have its key.
func (r *run) enable(dir, key string) error {
	return r.editValues(dir, func(values *yamlfile.Editor) error {
		if yamlfile.Get(values.Root(), key) != nil {
			return nil
		}
		return values.Add(values.Root(), key, map[string]bool{"enabled": true}, "\n-- Values of the "+key+" subchart.")
	})
}

func (r *run) editValues(dir string, edit func(*yamlfile.Editor) error) error {
	name := path.Join(dir, "values.yaml")
	old, _ := r.Files.ReadFile(name) // a chart need not have values
	values, err := yamlfile.Edit(name, old)
	if err != nil {
		return err
	}
	if err := edit(values); err != nil {
		return err
	}
	if string(values.Bytes()) != string(old) {
		r.Files.WriteFile(name, values.Bytes())
	}
	return nil
}
