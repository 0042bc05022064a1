package check

import (
	"github.com/chartkit/chartkit/internal/check/upgradenotes"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
)

func upgradeNotesCheck() Check {
	return Check{
		Name: "upgrade-notes", Default: finding.Warning, Reads: TwoVersions,
		Summary: "The maintainers ask for no steps on the way to this version",
		Help: "The chart's README, or a file such as UPGRADE.md, has notes on a version that the upgrade reaches. " +
			"They may name steps that no check can see. Read them, and add NAME@VERSION to the check's `ignore`.",
		Run: upgradeNotes,
	}
}

// upgradeNotes does not need renders that work: notes matter most where the new version refuses the old values.
func upgradeNotes(p *Pass) []finding.Finding {
	olds := map[*render.Result]*render.Result{}
	var results []*render.Result
	for _, u := range p.strictUpgrades() {
		olds[u.New], results = u.Old, append(results, u.New)
	}
	return inParallel(byChart(results), func(results []*render.Result) []finding.Finding {
		var reader upgradenotes.Reader
		return mergeFindings(results, func(r *render.Result) []finding.Finding { return reader.Check(olds[r], r) })
	})
}
