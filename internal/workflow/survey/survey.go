// Package survey finds a project's charts, and the settings under which chartkit
// leaves their hand-written files as they are.
package survey

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/chartkit/chartkit/internal/generate"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// FindCharts returns the folders of the charts in or below dir. Subcharts,
// vendored trees, test data and other people's code are passed over.
func FindCharts(fsys fs.FS, cfg *config.Config, dir string) (dirs []string, err error) {
	err = fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		foreign := strings.IndexAny(entry.Name(), "._") == 0 || slices.Contains([]string{"vendor", "node_modules", "testdata"}, entry.Name())
		if name != dir && foreign || cfg.Owner(name) != nil {
			return fs.SkipDir
		}
		if _, err := fs.Stat(fsys, path.Join(name, config.FileName)); err == nil && name != "." {
			return &finding.Problem{File: path.Join(name, config.FileName), Cause: "this folder is a chartkit project already", Fix: "run commands there with `-C " + name + "`, or name the other charts: `chartkit init CHART`"}
		}
		if _, err := fs.Stat(fsys, path.Join(name, "Chart.yaml")); err == nil {
			dirs = append(dirs, name)
			return fs.SkipDir
		}
		return nil
	})
	return dirs, err
}

// Chart returns the config entry for the chart in dir, and notes on what it chose.
func Chart(fsys fs.FS, dir string) (chart config.Chart, notes []string, err error) {
	name := path.Join(dir, "Chart.yaml")
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return chart, nil, &finding.Problem{File: name, Cause: "there is no chart here", Fix: "name a chart's folder inside the project"}
	}
	meta, err := yamlfile.Parse(name, data)
	if err != nil {
		return chart, nil, err
	}
	chart = config.Chart{Path: dir, KubeVersion: kubeVersion(yamlfile.Text(meta, "kubeVersion"))}

	schema, _, problem := try(fsys, chart, finding.Schema)
	if problem != "" || schema.Foreign {
		chart.Schema.Off = true
		if schema.Foreign {
			problem = "it is not chartkit's"
		}
		notes = append(notes, fmt.Sprintf("left the schema of %s alone (`schema: false`): %s", dir, problem))
	}

	docs, same, problem := try(fsys, chart, finding.Docs)
	inFileOrder := chart
	inFileOrder.Docs.Sort = "file"
	switch _, sameInFileOrder, _ := try(fsys, inFileOrder, finding.Docs); {
	case problem != "":
		chart.Docs.Off = true
		notes = append(notes, fmt.Sprintf("left the README of %s alone (`docs: false`): %s", dir, problem))
	case docs.Path != "" && sameInFileOrder > same:
		chart.Docs = inFileOrder.Docs
	}
	return chart, notes, nil
}

// try generates one file, and counts its lines that stand where the present file has them.
func try(fsys fs.FS, chart config.Chart, check string) (file generate.File, same int, problem string) {
	result := generate.Chart(fsys, &chart)
	if i := slices.IndexFunc(result.Files, func(f generate.File) bool { return f.Check == check }); i >= 0 {
		file = result.Files[i]
		old, _ := fs.ReadFile(fsys, file.Path) // a missing one has no lines
		was, is := bytes.Split(textfile.Plain(old), []byte("\n")), bytes.Split(textfile.Plain(file.Data), []byte("\n"))
		for i := range min(len(was), len(is)) {
			if bytes.Equal(was[i], is[i]) {
				same++
			}
		}
	} else if i := slices.IndexFunc(result.Findings, func(f finding.Finding) bool { return f.Check == check }); i >= 0 {
		problem = finding.Place(result.Findings[i].File, result.Findings[i].Line) + ": " + result.Findings[i].Message
	}
	return file, same, problem
}

// kubeVersion returns the newest Kubernetes, up to that of the linked libraries, that a chart's constraint admits.
func kubeVersion(constraint string) string {
	newest := semver.MustParse(render.DefaultKubeVersion())
	if admits, err := semver.NewConstraint(constraint); err == nil {
		for minor := newest.Minor(); minor > 0; minor-- {
			if version := semver.New(1, minor, 0, "", ""); admits.Check(version) {
				return version.String()
			}
		}
	}
	return newest.String()
}
