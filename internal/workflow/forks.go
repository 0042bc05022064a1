package workflow

import (
	"path"
	"slices"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/vendored"
)

// addRelatedForks adds to p, at their present versions, the entries that must be written together with its targets:
// the subcharts of a fork that moves, whose dependency entries are written anew, and the forks around a target.
func (r *run) addRelatedForks(p *plan) {
	var related []*config.Vendor
	for _, t := range p.Targets {
		v := r.Config.Entry(t.Name)
		if v == nil {
			continue // prepareMove reports it
		}
		if locked := r.Lock.Entry(v); locked == nil || locked.Version != t.Version || t.Refetch {
			related = append(related, r.Config.Nested(v)...)
		}
		related = append(related, r.outdatedForks(v)...)
	}
	for _, v := range related {
		if p.target(v.Name) == nil {
			p.Targets = append(p.Targets, &target{Name: v.Name, Version: v.Version})
		}
	}
}

// outdatedForks returns the entries around v whose lock still counts files in v's folder as their own.
func (r *run) outdatedForks(v *config.Vendor) []*config.Vendor {
	var forks []*config.Vendor
	for fork := r.Config.TreeAround(path.Dir(v.Path)); fork != nil; fork = r.Config.TreeAround(path.Dir(fork.Path)) {
		forks = append(forks, fork)
	}
	return slices.DeleteFunc(forks, func(fork *config.Vendor) bool { return !vendored.OwnFilesChanged(r.Project, fork) })
}
