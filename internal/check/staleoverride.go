package check

import (
	"io/fs"
	"path"
	"slices"

	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/check/impact"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

func staleOverrideCheck() Check {
	return Check{
		Name: finding.StaleOverride, Default: finding.Warning, Reads: Patches,
		Summary: "The parent restates a default that upstream has changed",
		Help: "An override that was harmless now holds the subchart back. " +
			"Delete it to follow upstream, or update it.",
		Run: func(p *Pass) (found []finding.Finding) {
			for _, m := range p.Moves {
				found = append(found, p.overrides(m).stale...)
			}
			return found
		},
	}
}

// ValueChanges returns how the values of a moved chart changed, for the report.
func (p *Pass) ValueChanges(m Move) report.ValueChanges {
	changes := impact.Chart{Old: m.Old.Tree, New: m.New.Tree}.Values()
	changes.Orphaned = p.overrides(m).orphaned
	return changes
}

type overrides struct {
	stale    []finding.Finding
	orphaned []string
}

// overrides judges what the parent sets for a moved subchart.
// A file that cannot be read is skipped here, since other checks report it.
func (p *Pass) overrides(m Move) overrides {
	return once(p.Snapshot, "overrides of "+m.Entry.Name, func() (all overrides) {
		owner := p.Config.Parent(m.Entry)
		if owner == nil {
			return all
		}
		parent, err := dependency.Open(p.Files, owner.Path)
		if err != nil {
			return all
		}
		sub, _ := dependency.Identify(m.Entry.Path, m.New.Tree)
		files := []string{path.Join(owner.Path, "values.yaml")}
		for _, profile := range owner.Profiles {
			files = append(files, profile.Values...)
		}
		for _, name := range files {
			data, _ := fs.ReadFile(p.Files, name)
			values, _ := yamlfile.Parse(name, data)
			for _, entry := range parent.Named(sub.Name) {
				stale, lost := impact.Chart{Old: m.Old.Tree, New: m.New.Tree}.Overrides(name, values, entry.Key())
				all.stale, all.orphaned = append(all.stale, stale...), append(all.orphaned, lost...)
			}
		}
		slices.Sort(all.orphaned)
		all.orphaned = slices.Compact(all.orphaned)
		return all
	})
}
