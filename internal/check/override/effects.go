package override

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/chart/values"
	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/effect"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/helm"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/versions"
)

// The causes that renders show, besides those of package effect.
const (
	NoLongerNeeded finding.Cause = "no-longer-needed"
	// TooManyOverrides leaves overrides unchecked, because the check has made as many renders as it may.
	TooManyOverrides finding.Cause = "too-many-overrides"
)

// maxTrials is how many groups of overrides one check tries on one profile.
const maxTrials = 64

// lostEffects holds what each override did to the old render of a profile against what it does to the new one.
func (c *Change) lostEffects(ctx context.Context, settings []setting) (found []finding.Finding) {
	var needed []setting
	for _, now := range c.after.profiles {
		old := c.before.profile(now.Name())
		if old == nil || old.Err != nil || now.Err != nil {
			continue // there is no upgrade to check, which is a finding of its own
		}
		t := &trial{Change: c, old: old, now: &now}
		tested := slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return !t.applies(s) })
		if len(tested) > 0 && !differ(old.Result, now.Result) {
			// Nothing is lost, but a digest may be what keeps the image as it was.
			tested = slices.DeleteFunc(tested, func(s setting) bool { return !versions.HasDigest(s.Value.Value) })
		}
		// What an earlier profile did not render without would spoil its group here too.
		isNeeded := func(s setting) bool { return slices.ContainsFunc(needed, s.is) }
		for _, group := range c.groups(slices.DeleteFunc(slices.Clone(tested), isNeeded)) {
			t.search(ctx, group)
		}
		for _, s := range tested {
			if isNeeded(s) {
				t.search(ctx, []setting{s})
			}
		}
		needed = append(needed, t.needed...)
		for _, f := range slices.Concat(t.found, tooMany(t.skipped)) {
			if now.Name() != config.DefaultProfile {
				f.Profiles = []string{now.Name()}
			}
			found = append(found, f)
		}
		settings = slices.DeleteFunc(settings, func(s setting) bool { return slices.ContainsFunc(t.stale, s.is) })
	}
	return found
}

func (s setting) is(other setting) bool {
	return s.layer == other.layer && slices.Equal(s.keys, other.keys)
}

// differ reports whether two renders differ in more than the labels that follow a version.
func differ(old, now *render.Result) bool {
	isReal := func(f compare.Field) bool { return !f.VersionLabel }
	return slices.ContainsFunc(compare.Objects(old.Objects, now.Objects, now.Namespace), func(c *compare.Change) bool {
		return c.Old == nil || c.New == nil || slices.ContainsFunc(c.Fields, isReal)
	})
}

// groups sorts overrides into those that turn something on, those that take a default away, and the rest. Each
// group is tried with the others in place, since one that turns an object on would hide what another takes out of it.
func (c *Change) groups(settings []setting) (groups [3][]setting) {
	for _, s := range settings {
		switch value := s.Plain(); {
		case value == true:
			groups[0] = append(groups[0], s)
		case !hasValue(value), s.IsList() && hasValue(c.oldDefault(s).Plain()):
			groups[1] = append(groups[1], s)
		default:
			groups[2] = append(groups[2], s)
		}
	}
	return groups
}

// trial searches one profile for the overrides that have lost an effect.
type trial struct {
	*Change
	old, now *profile
	// count is how many groups were tried, and skipped holds what is left after the last.
	count          int
	stale, skipped []setting
	// needed are those without which the old version does not render.
	needed []setting
	found  []finding.Finding
}

// applies reports whether a setting decides its key in both versions, with one value that is not the old default.
func (t *trial) applies(s setting) bool {
	sets := func(l *Layer) bool { return l.root.Get(s.keys...) != nil }
	now, old := slices.IndexFunc(t.now.layers, sets), slices.IndexFunc(t.old.layers, sets)
	if now < 0 || old < 0 || t.now.layers[now] != s.layer {
		return false
	}
	value := s.Plain()
	fallback := t.before.fallback(s.keys, t.old.layers[old] == t.before.own)
	if fallback == nil && s.layer == t.after.own && !hasValue(value) && value != false {
		return false // it only documents the key
	}
	if fallback == nil && s.layer == t.after.own && !t.reachesSubchart(s) {
		return false // it is one of the chart's own defaults
	}
	return compare.Equal(value, t.old.layers[old].root.Get(s.keys...).Plain()) && !compare.Equal(value, fallback.Plain())
}

// reachesSubchart reports whether a setting matters to the old version other than through the top chart's templates.
// A subchart is on without its condition, so one that is true changes nothing.
func (t *trial) reachesSubchart(s setting) bool {
	top := t.before.top
	isOn := func(r usage.Reader) bool {
		return slices.ContainsFunc(t.old.Merged.Charts, func(c helm.Enabled) bool { return slices.Equal(c.Keys, r.Keys) })
	}
	readsIt := func(r usage.Reader) bool {
		isItsDefault := top.IsGlobal(s.keys) && compare.Equal(s.Plain(), globalDefault(r).Plain())
		return r.Chart != top && isOn(r) && !isItsDefault && r.Trace().Uses(r.Sees)
	}
	isPlainCondition := s.Plain() == true && top.IsOnlySwitch(s.keys)
	return top.Declares(s.keys) && !isPlainCondition || slices.ContainsFunc(top.Readers(s.keys), readsIt)
}

// globalDefault returns what a subchart sees in a global that the top chart does not set, or nil.
func globalDefault(r usage.Reader) (found *values.Node) {
	for at := r.Chart; at.Parent != nil; at = at.Parent {
		found = cmp.Or(at.Defaults().Get(r.Sees...), found)
	}
	return found
}

// search renders both versions without a group of overrides. If the group has lost an effect, or a version does not
// render without it, it goes on with two parts of it.
func (t *trial) search(ctx context.Context, group []setting) {
	if len(group) == 0 {
		return
	}
	if t.count++; t.count > maxTrials {
		t.skipped = append(t.skipped, group...)
		return
	}
	removal := t.after.removalOf(group)
	before, failure := removal.effectOn(ctx, t.old.Result)
	if changesNothing(before) {
		return
	}
	losses, isKnown := t.losses(ctx, before, removal, group)
	switch s := group[0]; {
	case isKnown && len(losses) == 0:
	case len(group) > 1:
		first, second := t.split(group, failure)
		t.search(ctx, first)
		t.search(ctx, second)
	case isKnown:
		t.report(s, losses)
	case before == nil:
		t.needed = append(t.needed, s)
		if after, _ := removal.effectOn(ctx, t.now.Result); changesNothing(after) {
			const message = "no longer changes any object, though the old version did not render without it"
			t.found, t.stale = append(t.found, s.finding(NoLongerNeeded, message, t.fix(s))), append(t.stale, s)
		}
	}
}

// split sets apart the overrides that are read in the line where the old version fails without them. If that tells
// nothing, it returns the halves of the group.
func (t *trial) split(group []setting, failure error) (first, second []setting) {
	var read [][]string
	if problem, ok := errors.AsType[*finding.Problem](failure); ok {
		read = t.before.top.KeysReadAt(problem.File, problem.Line, problem.Line)
	}
	for _, s := range group {
		if slices.ContainsFunc(read, func(keys []string) bool { return slices.Equal(keys, s.keys) }) {
			first = append(first, s)
		} else {
			second = append(second, s)
		}
	}
	if len(first) == 0 || len(second) == 0 {
		return group[:len(group)/2], group[len(group)/2:]
	}
	return first, second
}

// losses returns what a group did to the old version, and does not do to the new one. That is not known where a
// version does not render without the group. Most groups have plainly kept their effect, and need no such render of
// the new version.
func (t *trial) losses(
	ctx context.Context, before *effect.Effect, removal removal, group []setting,
) (losses []effect.Loss, isKnown bool) {
	if before == nil {
		return nil, false
	}
	isKnown = true
	after := effect.Pending{With: t.now.Result, Effect: sync.OnceValue(func() *effect.Effect {
		if e, err := removal.effectOn(ctx, t.now.Result); err == nil {
			return e
		}
		isKnown = false
		return effect.Of(t.now.Result, t.now.Result)
	})}
	losses = append(effect.Lost(ctx, before, after, textOf(group)), otherMeanings(before, after, group)...)
	return losses, isKnown
}

func changesNothing(e *effect.Effect) bool {
	return e != nil && !slices.ContainsFunc(e.Objects, effect.Object.Differs)
}

// textOf returns what overrides spell out. The keys above them name a feature, and so say nothing of a field.
func textOf(group []setting) string {
	var text strings.Builder
	for _, s := range group {
		fmt.Fprintf(&text, "%s: %s\n", s.Name, manifest.JSON(s.Plain()))
	}
	return text.String()
}

func (t *trial) fix(s setting) string {
	if versions.HasDigest(s.Value.Value) {
		return "set the digest of the new image, or remove the override"
	}
	owner := t.after.top.Owner(s.keys)
	return cmp.Or(t.movedTo(s), fmt.Sprintf("set the keys that do this in %s %s; its values.yaml lists them",
		owner.Name, owner.Version))
}

// report gives the first loss of an override, for each object that shows it.
func (t *trial) report(s setting, losses []effect.Loss) {
	first := losses[max(slices.IndexFunc(losses, func(l effect.Loss) bool { return l.IsSpelledOut }), 0)]
	reported := map[*manifest.Object]bool{}
	for _, l := range losses {
		if isAlike := l.Cause == first.Cause && l.Field.Key() == first.Field.Key(); isAlike && !reported[l.Object] {
			reported[l.Object] = true
			f := l.Finding(s.String(), t.fix(s))
			f.File, f.Line, f.Subject = s.layer.File, s.layer.line(s.Node), s.String()
			t.found = append(t.found, f)
		}
	}
	t.stale = append(t.stale, s)
}

// tooMany says which overrides were not rendered.
func tooMany(skipped []setting) []finding.Finding {
	if len(skipped) == 0 {
		return nil
	}
	f := skipped[0].finding(TooManyOverrides,
		fmt.Sprintf("and %d more overrides are not checked: the limit is %d trial renders", len(skipped)-1, maxTrials),
		"fix the overrides that are reported, and run the check again")
	f.Check, f.Severity = finding.Unchecked, finding.Warning
	return []finding.Finding{f}
}
