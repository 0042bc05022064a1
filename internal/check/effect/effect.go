// Package effect finds out what patches do to the rendered objects, and whether they still do it after a bump.
//
// The effect of a series is what differs between a render of the pristine tree and one of the patched tree.
// Both are rendered inside the chart that holds them, with each of its profiles, and with trial values that
// turn on the conditions around the patched lines. Only when something is lost is the series taken apart
// to find the patch.
//
// Invariants:
//   - A new effect is never reported, nor is a field that holds the patch's value anyway.
//   - A version that moves with upstream and a random field are not a change.
//   - No message shows a Secret's data.
package effect

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/pkg/tree"
	"github.com/chartkit/chartkit/pkg/vendor"
)

// maxSplits is how many times a trial that fails to render is split in two and tried again.
const maxSplits = 4

// Tree is one version of a vendored tree.
type Tree struct {
	// Name is that of its vendor entry, and Dir its folder in the project.
	Name, Dir         string
	Pristine, Patched tree.Tree
	Series            vendor.Series
	// Renders are those of a chart that holds the tree, or is the tree. They may have failed, but the chart has loaded.
	Renders []*render.Result
}

// Findings are what a bump did to the effect of a series. The Subject of each is the name of a patch.
type Findings struct {
	// Ineffective are effects that are gone or changed. Gaps are new workloads, containers and images that
	// lack what a patch gives all the others.
	Ineffective, Gaps []finding.Finding
}

// Compare finds what the patches did to the old tree and do not do to the new one. Resolved names the patches
// in which a person or a rule has resolved a conflict; what that took out of a patch is not reported.
func Compare(ctx context.Context, before, after Tree, resolved []string) Findings {
	if len(before.Series) == 0 {
		return Findings{}
	}
	b := &bump{ctx: ctx, before: newStage(before), after: newStage(after), resolved: resolved}
	b.words = newVocabulary(b.before, b.after)
	b.newPlaces = b.after.placesAddedSince(b.before)
	b.skipUnreachedTemplates()

	outcomes := b.render(profileTrials(b.before, b.after))
	if len(outcomes) > 0 {
		outcomes = append(outcomes, b.renderConditions(outcomes)...)
	}
	var losses []loss
	rendered := slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool { return o.err() != nil })
	for _, o := range outcomes {
		if o.err() == nil {
			losses = append(losses, b.losses(o, rendered)...)
		} else if o.breaksOnlyWithPatches() && !o.isReportedByRenderCheck(after) {
			losses = append(losses, failure(o))
		}
	}
	found := Findings{Ineffective: b.report(losses), Gaps: b.report(b.gaps(rendered))}
	found.Ineffective = append(found.Ineffective, b.unreadDefaults(found.Ineffective)...)
	found.Ineffective = append(found.Ineffective, b.ignoredFiles(found.Ineffective)...)
	if len(rendered) == 0 && len(outcomes) > 0 && len(losses) == 0 {
		found.Ineffective = append(found.Ineffective, finding.Finding{
			Severity: finding.Info, File: after.Dir + "/Chart.yaml",
			Message: fmt.Sprintf("the effect of the patches of %s was not checked, because a render fails: %v",
				after.Name, outcomes[0].err()),
			Fix: "give the chart a profile with which it renders, with and without its patches",
		})
	}
	return found
}

// bump is one tree before and after a bump.
type bump struct {
	ctx           context.Context
	before, after *stage
	words         *vocabulary
	resolved      []string
	// newPlaces lead to the objects and images that upstream has added.
	newPlaces []place
}

// outcome is the four renders of one trial.
type outcome struct {
	// before and after are the same trial, with the values of each version of the project.
	before, after           *trial
	oldPristine, oldPatched *render.Result
	newPristine, newPatched *render.Result

	pairs  func() *pairing
	fields fieldCache
}

func (o *outcome) err() error {
	for _, r := range []*render.Result{o.oldPatched, o.oldPristine, o.newPristine, o.newPatched} {
		if r.Err != nil {
			return r.Err
		}
	}
	return nil
}

func (o *outcome) breaksOnlyWithPatches() bool {
	return o.newPatched.Err != nil && o.newPristine.Err == nil && o.oldPatched.Err == nil
}

func (o *outcome) isReportedByRenderCheck(after Tree) bool {
	return slices.ContainsFunc(after.Renders, func(r *render.Result) bool {
		return r.Err != nil && r.Err.Error() == o.newPatched.Err.Error()
	})
}

// render renders each pair of an old and a new trial, with and without the patches.
func (b *bump) render(trials [][2]*trial) []*outcome {
	outcomes := make([]*outcome, len(trials))
	for i, pair := range trials {
		o := &outcome{before: pair[0], after: pair[1], fields: fieldCache{}}
		var running sync.WaitGroup
		running.Go(func() { o.oldPristine = b.before.pristine().render(b.ctx, o.before) })
		running.Go(func() { o.oldPatched = b.before.patched().render(b.ctx, o.before) })
		running.Go(func() { o.newPristine = b.after.pristine().render(b.ctx, o.after) })
		running.Go(func() { o.newPatched = b.after.patched().render(b.ctx, o.after) })
		running.Wait()
		o.pairs = sync.OnceValue(func() *pairing { return newPairing(o) })
		outcomes[i] = o
	}
	return outcomes
}

// renderConditions renders the lines that no profile reaches: the patched ones, and upstream's new objects and images.
func (b *bump) renderConditions(profiles []*outcome) (outcomes []*outcome) {
	base := profiles[max(0, slices.IndexFunc(profiles, func(o *outcome) bool { return o.err() == nil }))]
	var olds, news []*render.Result
	for _, o := range profiles {
		olds, news = append(olds, o.oldPatched), append(news, o.newPatched)
	}
	groups := group(slices.Concat(
		b.before.unmet(b.before.patchedPlaces(), olds), b.after.unmet(b.after.patchedPlaces(), news)))
	groups = append(groups, group(b.after.unmet(b.newPlaces, news))...)
	return tryGroups(groups, func(g []place) (*outcome, bool) {
		o := b.render([][2]*trial{{b.before.trial(base.before, base.oldPatched, g), b.after.trial(base.after, base.newPatched, g)}})[0]
		return o, o.err() == nil
	})
}

// tryGroups calls try for each group of places. A group that fails is split, so that one template
// that refuses the trial values does not hide the others.
func tryGroups[T any](groups [][]place, try func([]place) (result T, ok bool)) (results []T) {
	for splits := 0; len(groups) > 0; groups = groups[1:] {
		g := groups[0]
		if result, ok := try(g); ok || len(g) == 1 || splits == maxSplits {
			results = append(results, result)
		} else {
			groups, splits = append(groups, g[:len(g)/2], g[len(g)/2:]), splits+1
		}
	}
	return results
}
