package trial

import (
	"context"
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/text/plural"
)

// The causes of the findings that trials make themselves.
const (
	RenderFails     finding.Cause = "render-fails"
	LinesNotChecked finding.Cause = "changed-lines-not-rendered"
)

// Change is one chart before and after a change.
type Change struct {
	// Old and New have a render for each profile, none of which failed. Trials add values to the first.
	Old, New []*render.Result
	// Patched are the routes to patched lines, which the change may break without touching them.
	Patched Group
}

// Judge returns what newly breaks between two renders. AsUpgrade is false for values that the old version does not
// know, since no release has those.
type Judge func(old, now *render.Result, asUpgrade bool) []finding.Finding

// Check renders the lines that the change touches and no profile reaches. It returns what the judge finds there, each
// with the values that show it, and says which lines it could not render.
func (c Change) Check(ctx context.Context, judge Judge) []finding.Finding {
	t := &changeTrials{
		ctx: ctx, judge: judge, spare: maxNarrowings,
		old: Chart{c.Old[0].Usage(), c.Old}, now: Chart{c.New[0].Usage(), c.New},
	}
	inOld, inNew := Touched(t.old.Chart, t.now.Chart)
	var upgrades, installs, untried Group
	for _, route := range slices.Concat(t.old.Unreached(inOld.All), t.now.Unreached(inNew.All), c.Patched) {
		unmet := t.now.Unmet(c.New[0], route.Requires)
		needsRealValue := func(q usage.Requirement) bool { return t.needsRealValue(q) && !isImplied(q, unmet) }
		switch {
		case slices.ContainsFunc(unmet, needsRealValue):
			untried = append(untried, route)
		case slices.ContainsFunc(unmet, t.isNew):
			installs = append(installs, route)
		default:
			upgrades = append(upgrades, route)
		}
	}
	// A switch that needs further values in the old version is tried again, past `required` and `fail`. So are the
	// routes that got no turn while those switches were searched for.
	refused := t.run(upgrades, mode{asUpgrade: true, maxRenders: 24})
	refused = t.run(refused, mode{asUpgrade: true, lenient: true, maxRenders: 8})
	refused = append(refused, t.run(installs, mode{maxRenders: 8})...)
	missed := slices.Concat(refused, untried)
	if len(missed) > 0 || inOld.Capped || inNew.Capped {
		t.found = append(t.found, t.notChecked(missed))
	}
	return t.found
}

// changeTrials holds what the trials of one change have found so far.
type changeTrials struct {
	ctx      context.Context
	old, now Chart
	judge    Judge
	// spare is how many more trials may be made to find the values behind a finding.
	spare int
	found []finding.Finding
}

// mode is how a trial is rendered and judged.
type mode struct {
	asUpgrade, lenient bool
	maxRenders         int
}

// needsRealValue reports whether a line only passes on something of the user's, such as a list of volumes. A guess at
// it would make objects invalid. A scalar is guessed only where both versions read it, so that a bad guess
// shows in both.
func (t *changeTrials) needsRealValue(q usage.Requirement) bool {
	if !t.now.IsMadeUp(t.now.Renders[0], q) {
		return false
	}
	return t.isNew(q) || t.old.isCollection(t.old.Renders[0], q.Keys) || t.now.isCollection(t.now.Renders[0], q.Keys)
}

// isNew reports whether the old version neither names nor defines a key. That it may read any key does not count.
func (t *changeTrials) isNew(q usage.Requirement) bool {
	if q.API != "" || t.old.UsesByName(q.Keys) {
		return false
	}
	return !t.old.Uses(q.Keys) || t.old.DefaultNode(q.Keys, nil) == nil
}

func (t *changeTrials) variant(c Chart, m mode) Variant {
	return func(g Group) *render.Result {
		base := c.Renders[0]
		in := c.Input(base, g)
		in.Chart = new(*in.Chart)
		in.Chart.Helm, in.Lenient = []int{in.Helm}, in.Lenient || m.lenient
		return base.Again(t.ctx, in)
	}
}

// run judges trials for some routes, and returns the routes whose values are not enough to render, or that would
// have taken too many renders.
func (t *changeTrials) run(routes Group, m mode) (refused Group) {
	out := Run(routes, m.maxRenders, t.variant(t.old, m), t.variant(t.now, m))
	for _, trial := range out.Rendered {
		t.narrow(trial.Group, t.unreported(t.judge(trial.Renders[0], trial.Renders[1], m.asUpgrade)), m)
	}
	for _, trial := range out.Failed {
		if trial.FirstFailure() == 0 || !m.asUpgrade || t.guesses(trial.Group) {
			refused = append(refused, trial.Group...)
			continue
		}
		f := finding.FromError(finding.Render, t.now.Dir, "correct the template", trial.Renders[1].Err)[0]
		f.Cause, f.Severity = RenderFails, finding.Warning
		shared, _ := trial.Group.shared()
		t.report(Group{{Requires: shared}}, t.unreported([]finding.Finding{f}))
	}
	return append(refused, out.Left...)
}

// guesses reports whether a trial makes up a value.
func (t *changeTrials) guesses(g Group) bool {
	base := t.now.Renders[0]
	return slices.ContainsFunc(t.now.Unmet(base, g.Requirements()), func(q usage.Requirement) bool {
		return t.now.IsMadeUp(base, q)
	})
}

func (t *changeTrials) notChecked(missed Group) finding.Finding {
	var templates []string
	for _, r := range missed {
		templates = append(templates, r.Template)
	}
	slices.Sort(templates)
	f := finding.Finding{
		Check: finding.Unchecked, Cause: LinesNotChecked, Severity: finding.Info, File: t.now.Dir, Subject: t.now.Dir,
		Message: "some changed lines are not checked: no profile reaches them, and the ways to them are too many",
		Fix:     "if people turn them on, add a profile with those values to " + config.FileName,
	}
	if len(missed) > 0 {
		f.File, f.Values = missed[0].Template, t.now.Describe(t.now.Renders[0], missed[:1], "")
		f.Message = fmt.Sprintf("some changed lines in %s are not checked: no profile reaches them, "+
			"and trial values could not", plural.Count(len(slices.Compact(templates)), "template"))
	}
	return f
}
