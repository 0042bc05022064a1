package workflow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/vendored"
	"github.com/chartkit/chartkit/pkg/tree"
)

// editsPatch holds the hand edits that an adopted tree had.
const editsPatch = "local-edits.patch"

// adoptedTree is a new vendor entry, worked out in memory.
type adoptedTree struct {
	*move
	// archives are Helm's downloads of the chart, which the tree replaces.
	archives []*chart.Chart
}

// patchFolder returns the folder of an entry's patches, also before the config has filled in the default.
func patchFolder(v *config.Vendor) string { return cmp.Or(v.Patches, path.Join("patches", v.Name)) }

// buildTree returns upstream plus patches for an entry, which need not be in the config yet.
func (r *run) buildTree(ctx context.Context, v config.Vendor) (*move, error) {
	v.Patches = patchFolder(&v)
	e, err := vendored.Load(r.Project, &v)
	if err != nil {
		return nil, err
	}
	m := &move{target: &target{Name: v.Name, Version: v.Version}, entry: e}
	m.base, err = e.Build(ctx, v.Version)
	m.next = m.base
	return m, err
}

// adoptTree builds an entry, and keeps in a patch whatever differs in the copy that the project has already.
// Parent is nil for a tree on its own. Nothing is planned yet.
func (r *run) adoptTree(ctx context.Context, v config.Vendor, parent *chart.Chart) (*adoptedTree, error) {
	m, err := r.buildTree(ctx, v)
	if err != nil {
		return nil, err
	}
	t, e := &adoptedTree{move: m}, m.entry
	if len(e.Tree) == 0 && len(e.Series) > 0 && e.Locked == nil {
		m.notes = append(m.notes, fmt.Sprintf("applied the patches in %s as they are; "+
			"if they were made for another version, add that one and bump, which also closes their gaps", e.Patches))
	}
	present := e.Tree
	if built, err := chart.Identify(v.Path, m.base.Tree); err == nil && parent != nil {
		bundled, _ := parent.Bundled() // verify reports those that cannot be read
		for _, sub := range bundled {
			if !sub.Packed() || sub.Name != built.Name {
				continue
			}
			t.archives = append(t.archives, sub)
			// Helm repacks a folder or a git source, so only a download shows hand edits.
			if len(present) == 0 && sub.Version == built.Version && m.base.Lock.Archive != "" {
				present = sub.Files
			}
		}
	}
	if len(present) == 0 || len(tree.Changed(present, m.base.Tree)) == 0 {
		return t, nil
	}
	present = maps.Clone(present)
	for name, file := range present {
		if built, known := m.base.Tree[name]; known {
			present[name] = tree.File{Data: file.Data, Executable: built.Executable}
		}
	}
	m.next, err = e.Capture(m.base, present, editsPatch)
	return t, err
}

// removeArchives plans to delete the archives that a tree replaces, and saves them.
func (a *adoption) removeArchives(t *adoptedTree) {
	built, _ := chart.Identify(t.entry.Path, t.next.Tree) // only a chart has archives
	for _, packed := range t.archives {
		data, _ := a.Files.ReadFile(packed.Dir) // it has been read before
		a.Save(packed.Dir, data)
		a.Files.Remove(packed.Dir)
		if packed.Version != built.Version {
			a.report.Say("removed %s, which is not the version %s that is wanted", packed.Dir, built.Version)
			a.mayDiffer = append(a.mayDiffer, packed.Parent.Dir)
		}
	}
}
