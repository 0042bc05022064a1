package workflow

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/project"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/vendored"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Capture turns the edits of an entry's tree into the patch called into or,
// with none, into changes of the patches that own the lines.
func Capture(ctx context.Context, env project.Env, name, into string) (*report.Report, error) {
	return within(ctx, env, project.Write, func(r *run) error {
		e, base, err := r.base(ctx, name)
		if err != nil {
			return err
		}
		if into, err = patchName(e, into); err != nil {
			return err
		}
		edited := e.Edited(base)
		if into != "" {
			base, edited = e.WithNewExecutables(ctx, base, edited)
		}
		next, err := e.Capture(base, edited, into)
		if err != nil {
			return err
		}
		if slices.Equal(next.Series, base.Series) {
			r.report.Summary = name + " has no uncaptured edits"
			return nil
		}
		r.describeEdits(base.Tree, edited)
		r.describePatches(e, next, "updated")
		if err := e.Write(next); err != nil {
			return err
		}
		if err := r.writeParents([]*move{{entry: e, base: base, next: next}}); err != nil {
			return err
		}
		r.WriteLock()
		// A parent's schema and docs may show a subchart's version and values.
		changed := tree.Changed(base.Tree, edited)
		if slices.ContainsFunc(changed, func(file string) bool { return path.Dir(file) == "." }) && r.Config.Parent(e.Vendor) != nil {
			if err := r.regenerate(false); err != nil {
				return err
			}
		}
		return r.conclude(ctx)
	})
}

// describeEdits lists what is being captured, so that a stray file or a change of every line shows.
func (r *run) describeEdits(from, to tree.Tree) {
	for _, name := range tree.Changed(from, to) {
		before, existed := from[name]
		after, kept := to[name]
		added, removed, note := 0, 0, ""
		for _, edit := range diff.Lines(diff.Split(before.Data), diff.Split(after.Data)) {
			added, removed = added+edit.B1-edit.B0, removed+edit.A1-edit.A0
		}
		switch {
		case !existed:
			note = ", a new file"
		case !kept:
			note = ", deleted"
		case textfile.Newline(before.Data) != textfile.Newline(after.Data):
			note = ", with other line endings"
		}
		r.report.Say("captured %s: +%d -%d%s", name, added, removed, note)
	}
}

// base loads an entry, and the state that its tree stems from.
func (r *run) base(ctx context.Context, name string) (*vendored.Entry, *vendored.State, error) {
	v, err := r.entry(name)
	if err != nil {
		return nil, nil, err
	}
	e, err := vendored.Load(r.Project, v)
	if err != nil {
		return nil, nil, err
	}
	if len(e.Tree) == 0 {
		return nil, nil, fmt.Errorf("%s: the tree of %s is missing; run `chartkit revendor`", v.Path, name)
	}
	base, err := e.Base(ctx)
	return e, base, err
}

// patchName returns the file of a topic: an existing patch, or else TOPIC.patch.
func patchName(e *vendored.Entry, name string) (string, error) {
	names := e.PatchNames()
	if i := slices.IndexFunc(names, func(known string) bool { return known == name || vendored.Topic(known) == name }); i >= 0 {
		return names[i], nil
	}
	if name == "" {
		return "", nil
	}
	if !config.IsName(name) {
		return "", fmt.Errorf("%q cannot name a patch; use letters, digits, dots, dashes and underscores", name)
	}
	name = strings.TrimSuffix(name, ".patch") + ".patch"
	for taken := range e.PatchFiles {
		if strings.EqualFold(taken, name) {
			return "", fmt.Errorf("%s exists, and is spelt otherwise or not in the series; choose another name", path.Join(e.Patches, taken))
		}
	}
	return name, nil
}
