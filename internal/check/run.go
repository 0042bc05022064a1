package check

import (
	"cmp"
	"slices"
	"sync"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
)

// Run runs checks side by side, but for those that the config turns off. [Judge] completes their findings.
func (p *Pass) Run(checks []Check) []finding.Finding {
	return inParallel(checks, func(c Check) []finding.Finding {
		if !p.Config.Enabled(c.Name) || p.Context.Err() != nil {
			return nil
		}
		found := c.Run(p)
		for i := range found {
			found[i].Check = c.Name
		}
		if c.ErrorWhenNew && p.Before != nil && p.Config.Checks[c.Name].Severity == "" && len(found) > 0 {
			raiseNew(found, c.Run(&Pass{Snapshot: p.Before, Context: p.Context, Project: p.Project}))
		}
		return found
	})
}

// raiseNew makes an error of each finding that the version before did not have.
func raiseNew(found, before []finding.Finding) {
	known := map[[2]string]bool{}
	for _, f := range before {
		known[[2]string{f.Subject, f.Message}] = true
	}
	for i, f := range found {
		if !known[[2]string{f.Subject, f.Message}] {
			found[i].Severity = cmp.Or(f.Severity, finding.Error)
		}
	}
}

// FailedRenders returns the findings of the render check if a check that has run met a render that failed.
// That check skipped the render, which must not look like success.
func (p *Pass) FailedRenders() []finding.Finding {
	if !p.rendered.Load() || !anyFailed(p.Renders()) {
		return nil
	}
	return p.Run([]Check{renderCheck()})
}

func anyFailed(results []*render.Result) bool {
	return slices.ContainsFunc(results, func(r *render.Result) bool { return r.Err != nil })
}

// inParallel returns the findings for all items, in the order of the items.
func inParallel[T any](items []T, find func(T) []finding.Finding) []finding.Finding {
	found := make([][]finding.Finding, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		running.Go(func() { found[i] = find(item) })
	}
	running.Wait()
	return slices.Concat(found...)
}
