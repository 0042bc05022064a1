package patcheffect

import (
	"bytes"
	"path"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/pkg/tree"
)

// FileIgnored is a patched file that Helm now leaves out.
const FileIgnored finding.Cause = "file-ignored"

// ignoredFiles finds the patched files that the .helmignore of a subchart now names. Helm leaves them out wherever the
// subchart is packaged or installed on its own, which the render of its parent does not show.
func (b *bump) ignoredFiles() (found []finding.Finding) {
	isHost := b.after.Renders[0].Source.Dir == b.after.Dir
	if isHost || bytes.Equal(b.before.Patched[chart.IgnoreFile].Data, b.after.Patched[chart.IgnoreFile].Data) {
		return nil
	}
	old, now := loadAlone(b.before.Patched), loadAlone(b.after.Patched)
	if old == nil || now == nil {
		return nil
	}
	for _, name := range tree.Changed(b.after.Pristine, b.after.Patched) {
		if !old.Has(name) || !now.Ignores(name) || !b.after.reachesObjects(name) {
			continue
		}
		p := b.after.lastToEdit(path.Join(b.after.Dir, name))
		found = append(found, finding.Finding{
			Cause: FileIgnored, File: path.Join(b.after.Dir, chart.IgnoreFile), Subject: p.Name(),
			Message: p.Name() + " writes " + name + ", which .helmignore now leaves out of the chart's package",
			Fix:     b.fix("rename the file or narrow the pattern", p),
		})
	}
	return found
}

// loadAlone loads a tree as `helm package` does. It returns nil if the tree is no chart.
func loadAlone(files tree.Tree) *chart.Chart {
	if c, err := chart.Load(files.Under("chart").FS(), "chart"); err == nil {
		return c
	}
	return nil
}
