package check

import (
	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/vendored"
)

func vendorCheck() Check {
	return Check{
		Name: finding.Vendor, Default: finding.Error, Reads: Files,
		Summary: "A vendored tree equals its pinned upstream plus patches",
		Help: "The tree, its patches and chartkit.lock disagree, so the next bump could lose an edit. " +
			"Keep an edit with `chartkit capture`, or rebuild the tree with `chartkit revendor`.",
		Run: func(p *Pass) []finding.Finding {
			trees := inParallel(p.Config.Vendor, func(v config.Vendor) []finding.Finding {
				return vendored.Check(p.Project, p.Project.Config.Entry(v.Name))
			})
			return append(checkLock(p.Project), trees...)
		},
	}
}

func checkLock(p *project.Project) []finding.Finding {
	found := vendored.CheckCommitted(p)
	add := func(line int, message string) {
		found = append(found, finding.Finding{
			File: config.LockName, Line: line, Message: message, Fix: "run `chartkit revendor`",
		})
	}
	if p.Lock.ConflictLine > 0 {
		add(p.Lock.ConflictLine, "the lock holds git's conflict markers")
	}
	for _, name := range p.Lock.Strays(p.Config) {
		add(0, name+" is locked, but not in "+config.FileName)
	}
	return found
}
