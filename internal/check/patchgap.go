package check

import (
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/change"
	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/check/patcheffect"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/merge"
	"github.com/chartkit/chartkit/internal/render"
)

func patchGapCheck() Check {
	return Check{
		Name: finding.PatchGap, Default: finding.Error, Reads: Patches, Stored: true,
		Summary: "A patch may no longer do all that it did",
		Help: "Upstream added something like what the patch changes everywhere else, or moved what it relies on. " +
			"Make the edit if it is needed, and capture it into the patch.",
		Run: func(p *Pass) []finding.Finding {
			inRenders := inParallel(p.Moves, func(m *change.Move) []finding.Finding { return p.effects(m).Gaps })
			return append(inParallel(p.Moves, p.gapNotes), inRenders...)
		},
	}
}

// gapNotes returns what the merge left undone. An edit that went with a feature leaves nothing to decide if that
// feature was off everywhere.
func (p *Pass) gapNotes(m *change.Move) (found []finding.Finding) {
	for _, note := range m.Notes {
		if note.Cause == merge.RemovedRule && p.wasOff(m, note.File) {
			note.Severity, note.Message = finding.Info, note.Message+"; no profile had it on"
		}
		if note.Check == finding.PatchGap {
			found = append(found, note)
		}
	}
	return found
}

// wasOff reports whether no render of the old version has an object from a template. For values.yaml, that is asked
// of all templates that upstream removed.
func (p *Pass) wasOff(m *change.Move, file string) bool {
	if strings.HasPrefix(path.Base(file), "_") {
		return false // any template may call a helper
	}
	templates := map[string]bool{file: true}
	if path.Base(file) == chart.ValuesFile {
		for name := range m.Old.Tree {
			templates[path.Join(m.Entry.Path, name)] = !m.New.Tree.Has(name)
		}
	}
	mayHaveIt := func(r *render.Result) bool {
		return r.Err != nil || slices.ContainsFunc(r.Objects, func(o *render.Object) bool { return templates[o.File] })
	}
	hosts := p.old().hosts(m.Entry.Vendor, m.Old)
	return len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host patcheffect.Tree) bool {
		return slices.ContainsFunc(host.Renders, mayHaveIt)
	})
}
