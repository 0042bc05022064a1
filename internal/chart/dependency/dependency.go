// Package dependency keeps a parent chart's dependency entries and Chart.lock in
// step with the subcharts in its charts folder.
//
// An entry's name, version and repository follow the subchart. Its alias,
// condition and tags are the user's, and are never changed.
package dependency

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

const (
	chartFile = "Chart.yaml"
	listKey   = "dependencies"
)

// Identity is what a Chart.yaml says of its chart.
type Identity struct {
	Name, Version, AppVersion string
	Library                   bool
}

// Identify reads the Chart.yaml of the tree that lies in dir.
func Identify(dir string, chart tree.Tree) (Identity, error) {
	name := path.Join(dir, chartFile)
	file, ok := chart[chartFile]
	if !ok {
		return Identity{}, &finding.Problem{File: name, Cause: "a subchart needs this file", Fix: "take the folder out of charts/, or check the entry's source and exclude"}
	}
	root, err := yamlfile.Parse(name, file.Data)
	if err != nil {
		return Identity{}, err
	}
	id := Identity{yamlfile.Text(root, "name"), yamlfile.Text(root, "version"), yamlfile.Text(root, "appVersion"), yamlfile.Text(root, "type") == "library"}
	if id.Name == "" || id.Version == "" {
		return id, &finding.Problem{File: name, Cause: "the chart has no name or no version", Fix: "add both"}
	}
	return id, nil
}

// Entry is one item of a parent's dependencies.
type Entry struct {
	Name       string `yaml:"name"`
	Version    string `yaml:"version"`
	Repository string `yaml:"repository"`
	Alias      string `yaml:"alias,omitempty"`
	Condition  string `yaml:"condition,omitempty"`
	Line       int    `yaml:"-"`
}

// Key returns the key of the parent's values that reaches the subchart.
func (e Entry) Key() string { return cmp.Or(e.Alias, e.Name) }

// Parent is a chart's list of dependencies, open for editing.
type Parent struct {
	// File declares the dependencies: Chart.yaml, or requirements.yaml in a chart of apiVersion v1.
	File string

	dir, lockFile string
	editor        *yamlfile.Editor
}

// Open reads the dependencies of the chart in dir.
func Open(fsys fs.FS, dir string) (*Parent, error) {
	p := &Parent{File: path.Join(dir, chartFile), dir: dir, lockFile: path.Join(dir, "Chart.lock")}
	data, err := fs.ReadFile(fsys, p.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &finding.Problem{File: p.File, Cause: "there is no chart here", Fix: "correct the chart's path"}
	} else if err != nil {
		return nil, err
	}
	if p.editor, err = yamlfile.Edit(p.File, data); err != nil {
		return nil, err
	}
	if root := p.editor.Root(); yamlfile.Text(root, "apiVersion") != "v1" || yamlfile.Get(root, listKey) != nil {
		return p, nil
	}
	p.File, p.lockFile = path.Join(dir, "requirements.yaml"), path.Join(dir, "requirements.lock")
	if data, err = fs.ReadFile(fsys, p.File); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	p.editor, err = yamlfile.Edit(p.File, data)
	return p, err
}

// Bytes returns the content of [Parent.File] after the edits.
func (p *Parent) Bytes() []byte { return p.editor.Bytes() }

func (p *Parent) items() []*yaml.Node { return yamlfile.Items(p.editor.Root(), listKey) }

// Entries returns the dependencies in file order.
func (p *Parent) Entries() []Entry { return entries(p.items()) }

func entries(items []*yaml.Node) []Entry {
	list := make([]Entry, len(items))
	for i, item := range items {
		text := func(key string) string { return yamlfile.Text(item, key) }
		list[i] = Entry{text("name"), text("version"), text("repository"), text("alias"), text("condition"), item.Line}
	}
	return list
}

// Named returns the entries of one subchart: one for each alias.
func (p *Parent) Named(name string) []Entry {
	var named []Entry
	for _, entry := range p.Entries() {
		if entry.Name == name {
			named = append(named, entry)
		}
	}
	return named
}

// Add appends an entry.
func (p *Parent) Add(entry Entry) error {
	return p.editor.Append(p.editor.Root(), listKey, entry)
}

// Follow makes the entries of a vendored subchart, which may have had
// other names, match it. It adds one where there is none.
func (p *Parent) Follow(sub Identity, oldNames []string) error {
	names := append(slices.Clip(oldNames), sub.Name)
	own := func() []*yaml.Node {
		return slices.DeleteFunc(p.items(), func(item *yaml.Node) bool { return !slices.Contains(names, yamlfile.Text(item, "name")) })
	}
	if len(own()) == 0 {
		return p.Add(Entry{Name: sub.Name, Version: sub.Version})
	}
	for _, field := range [][2]string{{"name", sub.Name}, {"version", sub.Version}, {"repository", ""}} {
		key, value := field[0], field[1]
		if slices.ContainsFunc(own(), func(item *yaml.Node) bool { return yamlfile.Text(item, key) != value }) {
			if err := p.editor.Put(own, key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Remove deletes every entry of a subchart.
func (p *Parent) Remove(name string) error {
	for i := len(p.items()) - 1; i >= 0; i-- {
		if p.Entries()[i].Name == name {
			if err := p.editor.DeleteBelow(p.editor.Root(), listKey, i); err != nil {
				return err
			}
		}
	}
	return nil
}
