package workflow

import (
	"context"
	"fmt"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/vendored"
	"github.com/chartkit/chartkit/pkg/tree"
)

// editsPatch holds the hand edits that an adopted subchart had.
const editsPatch = "local-edits.patch"

// adopt vendors entries that are new in the config. What is already in their place is kept.
func (r *run) adopt(ctx context.Context, names []string) error {
	moves, err := each(names, func(name string) (*move, error) { return r.adoptEntry(ctx, r.Config.Entry(name)) })
	if err != nil {
		return err
	}
	if err := r.write(moves); err != nil {
		return err
	}
	r.WriteLock()
	r.keepBytesExact()
	r.keepOutOfPackages()
	return r.regenerate(false)
}

func (r *run) adoptEntry(ctx context.Context, v *config.Vendor) (*move, error) {
	e, err := vendored.Load(r.Project, v)
	if err != nil {
		return nil, err
	}
	m := &move{target: &target{Name: v.Name, Version: v.Version}, entry: e}
	if m.base, err = e.Build(ctx, v.Version); err != nil {
		return nil, err
	}
	m.next = m.base
	if len(e.Tree) == 0 && len(e.Series) > 0 {
		m.notes = append(m.notes, fmt.Sprintf("applied the patches in %s as they are; if they were made for another version, add that one and bump, which also closes their gaps", e.Patches))
	}
	present := r.present(e, m.base)
	if len(present) == 0 || len(tree.Changed(present, m.base.Tree)) == 0 {
		return m, nil
	}
	for name, file := range present {
		if built, known := m.base.Tree[name]; known {
			present[name] = tree.File{Data: file.Data, Executable: built.Executable}
		}
	}
	m.next, err = e.Capture(m.base, present, editsPatch)
	return m, err
}

// present returns the copy of an upstream that the project already has, if any,
// and plans to remove the archives that Helm downloaded for it.
func (r *run) present(e *vendored.Entry, upstream *vendored.State) tree.Tree {
	wanted, err := chart.Identify(e.Path, upstream.Tree)
	if err != nil {
		return e.Tree // a tree on its own need not be a chart
	}
	present := e.Tree
	if parent := r.Config.Parent(e.Vendor); parent != nil {
		loaded, err := chart.Load(r.Files, parent.Path)
		if err != nil {
			return present
		}
		subcharts, _ := loaded.Bundled() // verify reports those that cannot be read
		for _, sub := range subcharts {
			if !sub.Packed() || sub.Name != wanted.Name {
				continue
			}
			data, _ := r.Files.ReadFile(sub.Dir)
			r.Save(sub.Dir, data)
			r.Files.Remove(sub.Dir)
			// Helm repacks a folder or a git source, so only a download shows hand edits.
			if len(present) == 0 && sub.Version == wanted.Version && upstream.Lock.Archive != "" {
				present = sub.Files
			}
		}
	}
	return present
}
