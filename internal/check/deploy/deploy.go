// Package deploy finds what holds only for some ways of deploying a chart: with Argo CD, with Flux,
// with `helm upgrade --reuse-values`, or on a cluster of several nodes.
//
// None of it affects a plain `helm install` or `helm upgrade`, and the project does not say how its users deploy.
// So each finding is a note, and names the way that it is about.
package deploy

import (
	"context"
	"slices"

	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
)

const (
	causeGeneratedSecret finding.Cause = "argo-cd-generated-secret"
	causeFirstSync       finding.Cause = "argo-cd-first-sync"
	causeEverySync       finding.Cause = "argo-cd-every-sync"
	causeHookVanishes    finding.Cause = "argo-cd-hook-vanishes"
	causeVersionDigest   finding.Cause = "flux-version-digest"
	causeReusedValues    finding.Cause = "reuse-values"
	causeOnDelete        finding.Cause = "on-delete"
	causeClaimOfOneNode  finding.Cause = "claim-of-one-node"
)

// Notes makes the notes on the renders of one version of a chart, one render at a time.
type Notes struct {
	// byUse has what Flux's version does to the objects that were rendered with it so far.
	byUse map[versionUse][]finding.Finding
}

// NewNotes returns the notes for one chart.
func NewNotes() *Notes { return &Notes{byUse: map[versionUse][]finding.Finding{}} }

// Render returns the notes on one render.
func (n *Notes) Render(ctx context.Context, r *render.Result) []finding.Finding {
	if r.Err != nil || r.Kubectl() {
		return nil
	}
	return slices.Concat(generatedSecrets(r), syncHooks(r), vanishingHooks(r), n.versionWithDigest(ctx, r))
}

// Upgrade returns the notes on going from one version to another.
func Upgrade(ctx context.Context, p *compare.Pair) []finding.Finding {
	return append(reusedValues(ctx, p), rollouts(p)...)
}
