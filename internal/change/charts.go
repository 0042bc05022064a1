package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/checkout"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/safepath"
	"github.com/chartkit/chartkit/internal/text/versions"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Charts is two charts that no project lists, and how they are installed. Paths are as the user typed them.
type Charts struct {
	Old, New                        string
	Values, Set, APIVersions        []string
	OldValues                       []string
	KubeVersion, Release, Namespace string
	Helm                            int
}

// FromCharts returns the change from one chart folder or archive to another. Each becomes a project in memory.
func FromCharts(ctx context.Context, env checkout.Env, renderer *render.Renderer, charts Charts) (*Change, error) {
	old, err := loadChart(env, charts.Old)
	if err != nil {
		return nil, err
	}
	now, err := loadChart(env, charts.New)
	if err != nil {
		return nil, err
	}
	if charts.KubeVersion != "" && !versions.Parse(charts.KubeVersion).IsValid() {
		return nil, fmt.Errorf("--kube-version %q is not a version; write one such as 1.33.0", charts.KubeVersion)
	}
	charts.KubeVersion = cmp.Or(charts.KubeVersion, render.NewestKubeVersion(old.KubeVersion, now.KubeVersion))

	// Both charts are laid out under the new one's name, so that their files have the same paths.
	dir := shownPath(charts.New)
	newFiles, newConfig, err := charts.project(env, now, dir, charts.Values, charts.Set)
	if err != nil {
		return nil, err
	}
	oldValues, oldSet := charts.Values, charts.Set
	if len(charts.OldValues) > 0 {
		oldValues, oldSet = charts.OldValues, nil
	}
	oldFiles, oldConfig, err := charts.project(env, old, dir, oldValues, oldSet)
	if err != nil {
		return nil, err
	}
	addIgnoredDocs(oldFiles, dir, env, charts.Old)
	addIgnoredDocs(newFiles, dir, env, charts.New)
	c := Between(ctx, oldFiles.FS(), oldConfig, NewState(ctx, renderer, newFiles.FS(), newConfig))
	c.TwoCharts = true
	if info, err := fs.Stat(env.Locate(charts.New)); err != nil || !info.IsDir() || dir != path.Clean(charts.New) {
		c.Outside = charts.New
	}
	return c, nil
}

// project returns the files and the config of a project that lists one chart, in dir, with the given values.
func (c Charts) project(
	env checkout.Env, loaded *chart.Chart, dir string, values, set []string,
) (tree.Tree, *config.Config, error) {
	files := loaded.Packaged().Under(dir)
	profile := config.Profile{Name: config.DefaultProfile, Release: c.Release, Namespace: c.Namespace, APIVersions: c.APIVersions}
	var err error
	if profile.Set, err = render.ParseSet(set); err != nil {
		return nil, nil, err
	}
	for _, typed := range values {
		data, err := fs.ReadFile(env.Locate(typed))
		if err != nil {
			return nil, nil, &finding.Problem{File: typed, Cause: "the values file cannot be read", Fix: "correct its path"}
		}
		name := shownPath(typed)
		for files.Has(name) {
			name = path.Join("--values", name) // it must not take the place of a chart's own file
		}
		files[name], profile.Values = tree.File{Data: data}, append(profile.Values, name)
	}
	entry := config.Chart{
		Path: dir, FromFlags: true, KubeVersion: c.KubeVersion, Profiles: []config.Profile{profile},
		CI: new(len(c.Values)+len(c.Set)+len(c.OldValues) == 0),
	}
	return files, WithHelm(&config.Config{Charts: []config.Chart{entry}}, c.Helm), nil
}

// addIgnoredDocs copies to dir the Markdown files of a chart's folder that its .helmignore leaves out,
// since the notes on upgrading are often among them. They stay ignored there.
func addIgnoredDocs(files tree.Tree, dir string, env checkout.Env, typed string) {
	folder, err := fs.Sub(env.Locate(typed))
	if err != nil || !files.Has(path.Join(dir, chart.IgnoreFile)) {
		return
	}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		names, _ := fs.Glob(folder, pattern) // an archive has none
		for _, name := range names {
			if data, err := fs.ReadFile(folder, name); err == nil {
				files[path.Join(dir, name)] = tree.File{Data: data}
			}
		}
	}
}

// loadChart reads a chart folder or archive from anywhere on disk.
func loadChart(env checkout.Env, typed string) (*chart.Chart, error) {
	disk, name := env.Locate(typed)
	info, err := fs.Stat(disk, name)
	if err != nil {
		return nil, &finding.Problem{
			File: typed, Cause: "there is no such chart", Fix: "name a chart's folder or archive",
		}
	}
	if info.IsDir() {
		loaded, err := chart.Load(disk, name)
		return loaded, renamed(err, name, typed)
	}
	if ext := path.Ext(name); ext == ".yaml" || ext == ".yml" {
		return nil, &finding.Problem{
			File: typed, Cause: "this is no chart",
			Fix: "name a chart's folder or archive; for plain YAML, list it below `manifests:` and use --since",
		}
	}
	data, err := fs.ReadFile(disk, name)
	if err != nil {
		return nil, err
	}
	return chart.Unpack(typed, data)
}

// shownPath returns the name that findings give a file or folder of the command line.
func shownPath(typed string) string {
	name := path.Clean(filepath.ToSlash(typed))
	for _, shown := range []string{name, path.Base(name)} {
		if safepath.Validate(shown) == nil {
			return shown
		}
	}
	return "chart"
}

// renamed makes a problem in the folder from name its file from the folder to.
func renamed(err error, from, to string) error {
	if p, ok := errors.AsType[*finding.Problem](err); ok && config.Within(p.File, from) {
		return &finding.Problem{File: path.Join(to, p.File[len(from):]), Line: p.Line, Cause: p.Cause, Fix: p.Fix}
	}
	return err
}
