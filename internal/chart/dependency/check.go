package dependency

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
)

const runRevendor = "run `chartkit revendor`"

// Check finds where a chart's entries, its Chart.lock and its subcharts disagree.
func Check(fsys fs.FS, cfg *config.Config, chart *config.Chart) []finding.Finding {
	parent, err := Open(fsys, chart.Path)
	if err != nil {
		return finding.FromError(finding.Dependency, chart.Path, "make the file readable", err)
	}
	subcharts, err := Subcharts(fsys, chart.Path)
	c := checker{parent: parent, subcharts: subcharts}
	c.found = finding.FromError(finding.Dependency, path.Join(chart.Path, "charts"), "make the subchart readable", err)
	for _, sub := range subcharts {
		if owner := cfg.Owner(sub.Path); owner != nil && owner.Path == sub.Path {
			c.vendored(sub, owner.Name)
		} else {
			c.other(sub)
		}
	}
	for _, entry := range parent.Entries() {
		c.present(entry, cfg.Owner(path.Join(chart.Path, "charts", entry.Name)) != nil)
	}
	if _, stale, err := parent.Lock(fsys); stale {
		c.add(parent.lockFile, 0, "", "the lock does not match the dependencies in "+path.Base(parent.File), runRevendor)
	} else {
		c.found = append(c.found, finding.FromError(finding.Dependency, parent.lockFile, "make the file readable", err)...)
	}
	return c.found
}

type checker struct {
	parent    *Parent
	subcharts []Subchart
	found     []finding.Finding
}

func (c *checker) add(file string, line int, subject, message, fix string) {
	c.found = append(c.found, finding.Finding{Check: finding.Dependency, File: file, Line: line, Subject: subject, Message: message, Fix: fix})
}

func (c *checker) vendored(sub Subchart, entryName string) {
	if folder := path.Base(sub.Path); folder != sub.Name {
		c.add(path.Join(sub.Path, chartFile), 0, sub.Name, fmt.Sprintf("the chart is called %s and its folder %s, so `helm dependency build` cannot find it", sub.Name, folder),
			fmt.Sprintf("end the entry's path in charts/%s, or patch the name to %s", sub.Name, folder))
	}
	entries := c.parent.Named(sub.Name)
	if len(entries) == 0 {
		c.add(c.parent.File, 0, sub.Name, fmt.Sprintf("the vendored subchart %s has no dependency entry", sub.Name), runRevendor)
	}
	for _, entry := range entries {
		if entry.Version != sub.Version {
			c.add(c.parent.File, entry.Line, sub.Name, fmt.Sprintf("%s is declared at %q, but the vendored chart is %s", sub.Name, entry.Version, sub.Version),
				fmt.Sprintf("run `chartkit bump %s '%s'` to move the chart, or `chartkit revendor` to set the entry back", entryName, entry.Version))
		}
		if entry.Repository != "" {
			c.add(c.parent.File, entry.Line, sub.Name, fmt.Sprintf("%s has a repository, so Helm would put an unpatched archive beside the vendored tree", sub.Name), runRevendor)
		}
	}
}

func (c *checker) other(sub Subchart) {
	entries := c.parent.Named(sub.Name)
	twin := slices.IndexFunc(c.subcharts, func(s Subchart) bool { return s.Name == sub.Name && s.Path != sub.Path && s.Packed == nil })
	wanted := slices.ContainsFunc(entries, func(e Entry) bool { return Satisfies(sub.Version, e.Version) })
	switch {
	case twin >= 0 && (len(entries) < 2 || !wanted || sub.Version == c.subcharts[twin].Version):
		c.add(sub.Path, 0, sub.Name, fmt.Sprintf("%s is a second copy of the subchart in %s, and Helm may render either", path.Base(sub.Path), c.subcharts[twin].Path), "delete "+sub.Path)
	case len(entries) == 0:
		c.add(sub.Path, 0, sub.Name, fmt.Sprintf("the subchart %s is not declared, so it always renders", sub.Name), fmt.Sprintf("add it to the dependencies in %s, or delete it", c.parent.File))
	case !wanted:
		c.add(c.parent.File, entries[0].Line, sub.Name, fmt.Sprintf("%s is declared at %q, but %s is %s, so Helm ignores the entry's alias", sub.Name, entries[0].Version, sub.Path, sub.Version), "make the versions agree")
	}
}

func (c *checker) present(entry Entry, vendored bool) {
	if slices.ContainsFunc(c.subcharts, func(s Subchart) bool { return s.Name == entry.Name }) {
		return
	}
	fix := c.parent.vendorOrFetch()
	if vendored {
		fix = runRevendor
	} else if entry.Repository == "" {
		fix = fmt.Sprintf("run `chartkit add %s SOURCE %s --to %s`, or remove the entry", entry.Name, entry.Version, c.parent.dir)
	}
	c.add(c.parent.File, entry.Line, entry.Name, fmt.Sprintf("the dependency %s is not in the charts folder", entry.Name), fix)
}
