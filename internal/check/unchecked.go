package check

import (
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/change"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
)

func uncheckedCheck() Check {
	return Check{
		Name: finding.Unchecked, Default: finding.Warning, Reads: Renders,
		Summary: "Nothing was left unchecked",
		Help: "Another check could not look at something. The finding names it, says why, " +
			"and says how to have it checked.",
		Run: (*Pass).uncheckedUpgrades,
	}
}

// uncheckedUpgrades names the renders that have nothing to be compared with. The render check has those that fail
// with values that the project names.
func (p *Pass) uncheckedUpgrades() []finding.Finding {
	if p.Before == nil {
		return nil
	}
	olds := map[*render.Result]*render.Result{}
	var failed []*render.Result
	for _, u := range p.upgradedRenders() {
		if u.Old.Err != nil && (u.New.Err == nil || u.New.Implied() || p.isLeftToCIValues(u.New)) {
			olds[u.New], failed = u.Old, append(failed, u.New)
		}
	}
	return inParallel(byChart(failed), func(results []*render.Result) []finding.Finding {
		return mergeFindings(results, func(now *render.Result) []finding.Finding {
			f := uncheckedUpgrade(olds[now], now)
			if p.isLeftToCIValues(now) {
				f.Severity, f.Accept = finding.Info, ""
				f.Message = "only the values in ci/ are compared, as the old version refuses its defaults"
				f.Fix = "give your own values with -f"
			}
			return []finding.Finding{f}
		})
	})
}

// isLeftToCIValues reports whether a render has the defaults of two compared charts that ask for more values, which
// their ci files give. Nobody has installed the old one without any.
func (p *Pass) isLeftToCIValues(now *render.Result) bool {
	if !p.change.TwoCharts || p.Before == nil || now.Name() != config.DefaultProfile || now.Err != nil && !now.Refused {
		return false
	}
	isRefused := func(u change.Upgrade) bool { return u.New == now && u.Old.Refused }
	isOfCI := func(u change.Upgrade) bool {
		return u.New.Profile != nil && u.New.Profile.Origin == config.FromCI && u.Old.Err == nil
	}
	return slices.ContainsFunc(p.strictUpgrades(), isRefused) && slices.ContainsFunc(p.strictUpgrades(), isOfCI)
}

func uncheckedUpgrade(old, now *render.Result) finding.Finding {
	cause := finding.FromError(finding.Unchecked, now.Chart.Path, "", old.Err)[0]
	f := finding.Finding{
		Check: finding.Unchecked, Cause: "does-not-render", Severity: finding.Error, File: cause.File,
		Subject: now.Chart.Path, Accept: now.Chart.Path,
		Message: fmt.Sprintf("the upgrade of %s is not checked, as the old version does not render: %s",
			now.Chart.Path, cause.Message),
		Fix: "compare the two with the values that the old one was installed with: " +
			"`chartkit compare OLD NEW --old-values FILE -f FILE`",
	}
	switch {
	case now.Implied():
		f.Fix = giveValues(now.Chart.Path)
	case old.Profile == nil:
	case old.Profile.Origin == config.Borrowed || old.Profile.Origin == config.FromCI:
		// The project names no release with these values, and the old chart cannot have one.
		f.Severity, f.Accept, f.Fix = finding.Info, "", "none is needed, as nobody can have installed it so"
	}
	return f
}

// needsValues reports whether a chart fails only with values that chartkit chose, and not because of the change.
// Whoever installs it so gives more values.
func (p *Pass) needsValues(f finding.Finding) bool {
	if !f.Implied || len(f.Objects) > 0 {
		return false
	}
	if f.Check != finding.Render || p.Before == nil {
		return f.Check == finding.Render || f.Check == finding.Values
	}
	return !slices.ContainsFunc(p.strictUpgrades(), func(u change.Upgrade) bool {
		isItsRender := slices.Contains(f.Profiles, u.New.Name()) || f.Profiles == nil && config.Within(f.File, u.New.Chart.Path)
		return isItsRender && u.Old.Err == nil && u.New.Err != nil
	})
}

func uncheckedWithoutValues(f finding.Finding) finding.Finding {
	f.Check, f.Cause, f.Severity = finding.Unchecked, "needs-values", ""
	f.Message, f.Fix = "this chart is not checked in full, as Helm refuses it with its defaults: "+f.Message, giveValues("it")
	return f
}

func giveValues(chart string) string {
	return "install " + chart + " in a profile below `charts:` in " + config.FileName + ", with the values that it needs"
}
