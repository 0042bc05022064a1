package workflow

import (
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/pkg/tree"
)

// writeParents makes each chart's dependency entries and Chart.lock follow the moved trees.
func (r *run) writeParents(moves []*move) error {
	for i := range r.Config.Charts {
		chart := &r.Config.Charts[i]
		err := r.editParent(chart, func(parent *dependency.Parent) error {
			siblings, _ := dependency.Subcharts(r.Files, chart.Path) // verify reports those that cannot be read
			for _, m := range moves {
				if r.Config.Parent(m.entry.Vendor) != chart {
					continue
				}
				if err := r.followSubchart(parent, siblings, m); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) followSubchart(parent *dependency.Parent, siblings []dependency.Subchart, m *move) error {
	sub, err := dependency.Identify(m.entry.Path, m.next.Tree)
	if err != nil {
		return err
	}
	// A patch or upstream may have renamed the chart.
	var oldNames []string
	for _, t := range []tree.Tree{m.entry.Tree, m.base.Tree} {
		if old, err := dependency.Identify(m.entry.Path, t); err == nil {
			oldNames = append(oldNames, old.Name)
		}
	}
	for _, other := range siblings {
		if other.Path == m.entry.Path || other.Packed != nil {
			continue
		}
		if other.Name == sub.Name {
			return &finding.Problem{
				File: config.FileName, Line: m.entry.Line,
				Cause: fmt.Sprintf("%s and %s would both be the subchart %s, and Helm would mix their named templates", m.entry.Path, other.Path, sub.Name),
				Fix:   "keep one version; for two instances of it, give its dependency a second entry with an alias",
			}
		}
		oldNames = slices.DeleteFunc(oldNames, func(name string) bool { return name == other.Name })
	}
	for _, entry := range parent.Named(sub.Name) {
		if m.carried == nil && m.entry.Locked != nil && entry.Version != sub.Version {
			r.report.Say("set %s in %s from %s to the vendored %s; `chartkit bump %s VERSION` moves the chart", entry.Key(), parent.File, entry.Version, sub.Version, m.entry.Name)
		}
	}
	return parent.Follow(sub, oldNames)
}

// editParent plans an edit of a chart's dependencies, and the Chart.lock that goes with it.
func (r *run) editParent(chart *config.Chart, edit func(*dependency.Parent) error) error {
	if r.Config.Owner(chart.Path) != nil {
		return nil // a vendored chart changes through its patches alone
	}
	parent, err := dependency.Open(r.Files, chart.Path)
	if err != nil {
		return err
	}
	before := string(parent.Bytes())
	if err := edit(parent); err != nil {
		return err
	}
	if string(parent.Bytes()) != before {
		r.Files.WriteFile(parent.File, parent.Bytes())
	}
	lock, stale, err := parent.Lock(r.Files)
	if stale {
		r.Files.WriteFile(parent.LockFile(), lock)
	}
	// Only Helm can lock what is not vendored, and it needs the vendored trees for that.
	for _, f := range finding.FromError(finding.Dependency, parent.LockFile(), "make the file readable", err) {
		f.Severity = finding.Warning
		r.found(f)
	}
	return nil
}
