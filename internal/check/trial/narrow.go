package trial

import (
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
)

// maxNarrowings is how many further trials one change gets to find out which values show its findings.
const maxNarrowings = 24

// narrow reports the findings of a group with as few of its values as still show them. It tries the shortest route
// to each one's template first, and then halves of the group.
func (t *changeTrials) narrow(g Group, found []finding.Finding, m mode) {
	if len(found) == 0 {
		return
	}
	if halves := g.Halves(); halves != nil {
		for _, part := range slices.Concat(shortestRoutes(g, found), halves) {
			if len(found) == 0 || t.spare == 0 {
				break
			}
			t.spare--
			shown := t.judgeGroup(part, m)
			shown = slices.DeleteFunc(shown, func(f finding.Finding) bool { return !Contains(found, f) })
			found = slices.DeleteFunc(found, func(f finding.Finding) bool { return Contains(shown, f) })
			t.narrow(part, shown, m)
		}
	}
	t.report(g, found)
}

// shortestRoutes returns, for each template with a finding, the route to it that asks for the fewest values.
func shortestRoutes(g Group, found []finding.Finding) (groups []Group) {
	index := map[string]int{}
	for _, route := range g {
		if !slices.ContainsFunc(found, func(f finding.Finding) bool { return f.File == route.Template }) {
			continue
		}
		if at, known := index[route.Template]; !known {
			index[route.Template], groups = len(groups), append(groups, Group{route})
		} else if len(route.Requires) < len(groups[at][0].Requires) {
			groups[at][0] = route
		}
	}
	return groups
}

func (t *changeTrials) judgeGroup(g Group, m mode) []finding.Finding {
	old, now := t.variant(t.old, m)(g), t.variant(t.now, m)(g)
	if old.Err != nil || now.Err != nil {
		return nil // these routes render only with the values of the others
	}
	return t.judge(old, now, m.asUpgrade)
}

func (t *changeTrials) report(g Group, found []finding.Finding) {
	base := t.now.Renders[0]
	for _, f := range found {
		f.Values, f.Profiles = t.now.Describe(base, g, f.File), nil
		if len(f.Values) == 0 {
			f.Values = t.old.Describe(t.old.Renders[0], g, f.File) // the new version has them by default
		}
		if base.Name() != config.DefaultProfile {
			f.Profiles = []string{base.Name()}
		}
		t.found = append(t.found, f)
	}
}

// unreported leaves out the findings that an earlier trial has shown.
func (t *changeTrials) unreported(found []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return Contains(t.found, f) })
}

// Contains reports whether a finding of the same cause at the same place is among some, whatever values it shows.
// An object that trial values have named stands for any of its kind in that template.
func Contains(all []finding.Finding, f finding.Finding) bool {
	return slices.ContainsFunc(all, func(other finding.Finding) bool {
		isSamePlace := other.File == f.File && other.Field == f.Field
		isSameSubject := other.Subject == f.Subject || differInMadeUpName(other, f)
		return isSamePlace && isSameSubject && other.Check == f.Check && other.Cause == f.Cause
	})
}

func differInMadeUpName(a, b finding.Finding) bool {
	if len(a.Objects) == 0 || len(b.Objects) == 0 || a.Objects[0].Kind != b.Objects[0].Kind {
		return false
	}
	return IsMadeUpName(a.Objects[0].Name) || IsMadeUpName(b.Objects[0].Name)
}

// IsMadeUpName reports whether trial values have a part in the name of an object.
func IsMadeUpName(name string) bool { return strings.Contains(name, SampleText) }
