package render

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/ignore"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// ReadFiles returns the files of the chart in dir that its .helmignore leaves.
func ReadFiles(fsys fs.FS, dir string) (tree.Tree, error) {
	name := path.Join(dir, ignore.HelmIgnore)
	text, err := fs.ReadFile(fsys, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, &finding.Problem{File: name, Cause: err.Error(), Fix: "make the chart's folder readable"}
	}
	rules, err := ignore.Parse(bytes.NewReader(textfile.Plain(text)))
	if err != nil {
		return nil, &finding.Problem{File: name, Cause: "Helm cannot read a pattern: " + err.Error(), Fix: "correct or remove the pattern"}
	}
	rules.AddDefaults()
	files, err := tree.Read(ignoring{fsys, dir, rules}, dir)
	if err != nil {
		return nil, &finding.Problem{File: path.Join(dir, "Chart.yaml"), Cause: "the chart cannot be read: " + err.Error(), Fix: "correct the chart's path in " + config.FileName + "; `chartkit revendor` restores a vendored chart"}
	}
	return files, nil
}

// ignoring hides what the rules name, so that an ignored folder is never read.
type ignoring struct {
	fs.FS
	root  string
	rules *ignore.Rules
}

func (f ignoring) ReadFile(name string) ([]byte, error) { return fs.ReadFile(f.FS, name) }

func (f ignoring) Stat(name string) (fs.FileInfo, error) { return fs.Stat(f.FS, name) }

func (f ignoring) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, dir)
	return slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool {
		name := path.Join(dir, entry.Name())
		info, err := entry.Info()
		if entry.Type()&fs.ModeSymlink != 0 {
			if target, err := f.Stat(name); err == nil {
				info = target
			}
		}
		return name == config.StateDir || err == nil && f.rules.Ignore(strings.TrimPrefix(name, f.root+"/"), info)
	}), err
}
