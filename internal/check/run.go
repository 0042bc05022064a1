package check

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chartkit/chartkit/internal/change"
	"github.com/chartkit/chartkit/internal/check/images"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
)

// Options choose among the checks that apply to a change, by their names.
type Options struct {
	Only, Skip []string
	// Registries, if set, are asked for the images that the change brings.
	Registries images.Registries
}

// Result is what the checks have to say of a change.
type Result struct {
	// Findings have their severity, and come in the order of the table.
	Findings []finding.Finding
	// Existing counts the warnings that are left out, because the version before has them too.
	Existing int
	// Checks counts the checks that ran.
	Checks int

	pass *Pass
}

// Run judges a change by every check that applies to it, side by side. The findings that the change brings along are
// judged with those of the checks.
func Run(ctx context.Context, c *change.Change, opts Options) *Result {
	p := newPass(ctx, c)
	p.registries = opts.Registries
	isOn := func(name string) bool { return p.Config.Enabled(name) && !slices.Contains(opts.Skip, name) }
	chosen := slices.DeleteFunc(All(), func(check Check) bool {
		isNamed := len(opts.Only) == 0 || slices.Contains(opts.Only, check.Name)
		return !isNamed || !isOn(check.Name) || !check.appliesTo(c)
	})
	if p.Before != nil {
		go p.Before.Renders() // the checks of the new version keep just one core busy while they wait for its renders
	}

	var existing atomic.Int64
	run := func(check Check) []finding.Finding {
		if ctx.Err() != nil {
			return nil
		}
		brought := slices.DeleteFunc(slices.Clone(c.Findings), func(f finding.Finding) bool { return f.Check != check.Name })
		found := settle(p.Config, append(p.find(check), brought...))
		if p.Before != nil && check.readsOneVersion() && check.Name != finding.Unchecked {
			var old []finding.Finding
			found, old = p.splitOld(check, found)
			existing.Add(int64(len(join(slices.DeleteFunc(old, isInfo)))))
		}
		return found
	}
	ofProfiles := sync.OnceValue(func() []finding.Finding { return inParallel(chosen, run) })
	go ofProfiles()
	ofTrials := settle(p.Config, p.inTrials(chosen, ofProfiles))
	found := slices.Concat(ofProfiles(), ofTrials)
	// A check skips a render that has failed, which must not look like success.
	names := Names(chosen)
	if !slices.Contains(names, finding.Render) && isOn(finding.Render) && p.Rendered() && anyFailed(p.Renders()) {
		found, names = append(found, run(renderCheck())...), append(names, finding.Render)
	}
	others := slices.DeleteFunc(slices.Clone(c.Findings), func(f finding.Finding) bool { return slices.Contains(names, f.Check) })
	found = append(found, settle(p.Config, others)...)
	if !isOn(finding.Unchecked) {
		found = slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Check == finding.Unchecked })
	}
	return &Result{Findings: inOrder(join(found)), Existing: int(existing.Load()), Checks: len(chosen), pass: p}
}

// Judge is [Run] for a command that runs no check, and has only findings of its own.
func Judge(cfg *config.Config, findings []finding.Finding) []finding.Finding {
	return inOrder(join(settle(cfg, findings)))
}

// find runs one check, and puts its name on its findings.
func (p *Pass) find(check Check) []finding.Finding {
	found := slices.Clone(check.Run(p))
	for i := range found {
		f := &found[i]
		if f.Check != finding.Unchecked {
			f.Check = check.Name
		}
		if p.needsValues(*f) {
			*f = uncheckedWithoutValues(*f)
		}
	}
	if check.Stored && p.Project != nil {
		found = p.withOpen(check.Name, found)
	}
	return found
}

func isInfo(f finding.Finding) bool { return f.Severity == finding.Info }

// splitOld takes out of found the warnings and notes that the version before has too.
func (p *Pass) splitOld(check Check, found []finding.Finding) (brought, old []finding.Finding) {
	mayBeLeftOut := func(f finding.Finding) bool {
		// Helm takes the last of a repeated key. Between two charts that both do so, no install fails and nothing is lost.
		isHarmless := f.Cause == causeKeyTwice && p.Before.Project == nil
		return f.Severity == finding.Warning || isInfo(f) && f.Check != finding.Unchecked || isHarmless
	}
	if !slices.ContainsFunc(found, mayBeLeftOut) || check.Reads == Files && p.Before.Project == nil {
		return found, nil
	}
	surplus := map[identity]int{}
	for _, f := range found {
		surplus[identify(f)]++
	}
	for _, f := range finding.Sorted(p.old().find(check)) {
		surplus[identify(f)]--
	}
	for _, f := range found {
		if mayBeLeftOut(f) && surplus[identify(f)] <= 0 {
			old = append(old, f)
		} else {
			brought = append(brought, f)
		}
	}
	return brought, old
}

// identity is what a finding keeps from one version of a chart to the next. Its line and its values may change.
type identity struct {
	check, cause, kind, subject, field string
}

func identify(f finding.Finding) identity {
	id := identity{check: f.Check, cause: cmp.Or(string(f.Cause), f.Message), subject: f.Subject, field: f.Field}
	if len(f.Objects) > 0 {
		id.kind = f.Objects[0].Kind
	} else if f.Subject == "" {
		id.subject = path.Base(f.File)
	}
	return id
}

func anyFailed(results []*render.Result) bool {
	return slices.ContainsFunc(results, func(r *render.Result) bool { return r.Err != nil })
}
