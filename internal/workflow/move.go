package workflow

import (
	"context"
	"slices"

	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/vendored"
	"github.com/chartkit/chartkit/internal/vendored/carry"
	"github.com/chartkit/chartkit/pkg/tree"
)

// move is one target, worked out in memory.
type move struct {
	*target
	entry *vendored.Entry
	// base is what the tree on disk stems from, and next what it becomes.
	base, next *vendored.State
	// notes tell the user what was set aside.
	notes []string
	// ownFiles are warnings about upstream's changes to files that the project replaces.
	ownFiles []finding.Finding

	// input and carried are set where the patches move to another upstream.
	input   carry.Input
	carried *carry.Result
	// work is the work tree, where it may hold edits of a person that carried lacks.
	work tree.Tree
}

// prepare works out every target, downloading in parallel.
func (r *run) prepare(ctx context.Context, p *plan) ([]*move, error) {
	r.addRelatedForks(p)
	moves, err := each(p.Targets, func(t *target) (*move, error) { return r.prepareMove(ctx, p, t) })
	if err == nil && r.report.Bump == nil && slices.ContainsFunc(moves, func(m *move) bool { return m.carried != nil }) {
		r.report.Bump = &report.Bump{}
	}
	return moves, err
}

func (r *run) prepareMove(ctx context.Context, p *plan, t *target) (*move, error) {
	v, err := r.entry(t.Name)
	if err != nil {
		return nil, err
	}
	m := &move{target: t}
	if m.entry, err = vendored.Load(r.Project, v); err != nil {
		return nil, err
	}
	if m.base, m.notes, err = m.entry.RequireClean(ctx, p.Force); err != nil {
		return nil, err
	}
	switch drift := m.entry.Drift(&m.base.Lock); {
	case t.Refetch:
		m.next, err = m.entry.Refetch(ctx, t.Version)
	case t.Version != m.base.Lock.Version:
		m.next, err = m.entry.Fetch(ctx, t.Version)
	case len(drift) > 0:
		m.next, err = m.entry.Build(ctx, t.Version)
		return m, err
	default:
		m.next = m.base
		return m, nil
	}
	if err != nil {
		return nil, err
	}
	if m.ownFiles, err = m.entry.CompareOwnFiles(m.base, m.next); err != nil {
		return nil, err
	}
	m.input = m.entry.CarryInput(m.base, m.next, p.Prefer)
	return m, m.carry()
}

// carry rebases the patches, with what a person has resolved so far.
func (m *move) carry() (err error) {
	m.input.Resolved = m.Resolved
	if m.carried, err = carry.Run(m.input); err != nil {
		return m.entry.Locate(err)
	}
	m.next = m.next.With(m.carried.Series, m.carried.Tree)
	return nil
}

func (m *move) conflicted() bool { return m.carried != nil && m.carried.Conflicted() }

// outcome says what became of each patch.
func (m *move) outcome() report.Move {
	moved := report.Move{Name: m.Name, From: m.base.Lock.Version, To: m.Version}
	for _, o := range m.carried.Outcomes {
		moved.Patches = append(moved.Patches, report.Patch{Name: o.Name, Status: string(o.Status)})
	}
	return moved
}
