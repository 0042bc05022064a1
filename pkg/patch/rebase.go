package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/outline"
	"github.com/chartkit/chartkit/internal/merge"
	"github.com/chartkit/chartkit/internal/merge/stale"
	"github.com/chartkit/chartkit/internal/merge/unidiff"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/versions"
	"github.com/chartkit/chartkit/pkg/tree"
)

// rebase is the state of one call of [Patch.Rebase].
type rebase struct {
	Result
	opts                 Options
	labels               merge.Labels
	base, ours, upstream tree.Tree
	// ourMoves and theirMoves give the new path of each file of base that a side renamed.
	ourMoves, theirMoves map[string]string
}

// Rebase carries p from base, where it applies, to upstream. In a series, base
// is the old upstream with the earlier patches, and upstream is the new one with
// the earlier patches as rebased. [Patch.Recapture] turns the result into a patch.
//
// A conflict is not an error: it is in the result.
func (p *Patch) Rebase(base, upstream tree.Tree, opts Options) (*Result, error) {
	if opts.Prefer != "" && opts.Prefer != Ours && opts.Prefer != Upstream {
		return nil, fmt.Errorf("cannot prefer %q; choose %s or %s", opts.Prefer, Ours, Upstream)
	}
	ours, err := p.Apply(base)
	if err != nil {
		return nil, err
	}
	r := &rebase{
		Result: Result{Tree: tree.Tree{}, Marked: map[string][]byte{}},
		opts:   opts, base: base, ours: ours, upstream: upstream,
		labels: merge.Labels{
			Ours:   cmp.Or(p.name, "ours"),
			Base:   "upstream " + cmp.Or(opts.OldVersion, "before"),
			Theirs: "upstream " + cmp.Or(opts.NewVersion, "now"),
		},
		ourMoves: renames(base, ours), theirMoves: renames(base, upstream),
	}
	rewrites := r.rewrite()
	maps.Copy(r.Tree, r.upstream)
	targets := slices.Collect(maps.Values(r.ourMoves))
	for _, name := range unidiff.Changed(r.base, ours) {
		if !slices.Contains(targets, name) {
			r.carry(name)
		}
	}
	r.guardDefines()
	r.noteRewrites(rewrites)
	for _, w := range stale.Find(base, upstream, r.Tree, versions.Move{Old: opts.OldVersion, New: opts.NewVersion}) {
		// Our side of a conflict in a template is bound to use old names, and is not there to stay.
		if r.Marked[w.Path] == nil || outline.KindOf(w.Path) != outline.Template {
			r.note(Note{Kind: Gap, Path: w.Path, Line: w.Line, Rule: w.Rule, Message: w.Message, Fix: w.Fix, Detail: w.Detail})
		}
	}
	for _, w := range p.Warnings() {
		r.note(Note{Kind: Gap, Path: w.Path, Rule: "surplus-lines", Message: fmt.Sprintf("line %d of the patch: %s", w.Line, w.Cause), Fix: w.Fix})
	}
	r.Notes = fold(r.Notes)
	return &r.Result, nil
}

// file is the three forms of one file, nil where a side has none, and its path in the result.
type file struct {
	path               string
	base, ours, theirs *tree.File
}

// carry merges the file that base calls name, or that the patch adds under it.
func (r *rebase) carry(name string) {
	ourPath, theirPath := cmp.Or(r.ourMoves[name], name), cmp.Or(r.theirMoves[name], name)
	f := file{cmp.Or(r.ourMoves[name], theirPath), unidiff.Lookup(r.base, name), unidiff.Lookup(r.ours, ourPath), unidiff.Lookup(r.upstream, theirPath)}
	switch {
	case f.path != theirPath && has(r.upstream, f.path):
		f.theirs = unidiff.Lookup(r.upstream, f.path)
		r.stop(f, "both-add", "the patch renames "+name+" to a path that upstream now has too")
		return
	case theirPath != name && has(r.ours, theirPath) && ourPath != theirPath:
		f.path = name
		r.stop(f, "both-add", "upstream renamed this file to "+theirPath+", which the patch adds too")
		return
	case theirPath != name && ourPath != theirPath:
		r.note(Note{Kind: Resolved, Path: f.path, Rule: "renamed", Message: "followed " + name + ", which upstream renamed to " + theirPath})
	}
	delete(r.Tree, theirPath)
	switch {
	case sameFile(f.ours, f.theirs) && (f.path == theirPath || f.ours == nil):
		r.put(f.path, f.theirs)
		r.note(Note{Kind: Absorbed, Path: f.path, Rule: "absorbed", Message: "upstream now has this change"})
	case sameFile(f.base, f.theirs):
		r.put(f.path, f.ours)
	case f.base == nil:
		r.stop(f, "both-add", "upstream now has a file at the path that the patch adds")
	case f.ours == nil:
		r.stop(f, "we-deleted-file", "upstream changed the file that the patch deletes")
	case f.theirs == nil:
		r.stop(f, "upstream-deleted-file", "upstream deleted the file that the patch changes")
	default:
		r.merge(f)
	}
}

func sameFile(a, b *tree.File) bool {
	return a == b || a != nil && b != nil && a.Executable == b.Executable && bytes.Equal(a.Data, b.Data)
}

func (r *rebase) put(name string, f *tree.File) {
	if f != nil {
		r.Tree[name] = *f
	}
}

func (r *rebase) note(n Note) { r.Notes = append(r.Notes, n) }

// merge merges a file that all three sides have.
func (r *rebase) merge(f file) {
	base, ours, theirs := f.base.Data, f.ours.Data, f.theirs.Data
	if slices.ContainsFunc([][]byte{base, ours, theirs}, unidiff.IsBinary) && !bytes.Equal(base, ours) && !bytes.Equal(base, theirs) {
		r.stop(f, "binary", "both sides changed this binary file")
		return
	}
	prefer := map[Side]merge.Side{Ours: merge.Ours, Upstream: merge.Theirs}[r.opts.Prefer]
	merged := merge.File(base, ours, theirs, merge.Options{Kind: outline.KindOf(f.path), Prefer: prefer, Labels: r.labels})
	executable := f.theirs.Executable
	if f.ours.Executable != f.base.Executable {
		executable = f.ours.Executable
	}
	r.Tree[f.path] = tree.File{Data: merged.Data, Executable: executable}
	if merged.Marked != nil {
		r.Marked[f.path] = merged.Marked
	}
	for _, n := range merged.Notes {
		note := Note{Kind: Resolved, Path: f.path, Line: n.Line, Rule: n.Rule, Message: n.Message, Detail: n.Detail}
		switch {
		case n.Outcome == merge.Absorbed:
			note.Kind = Absorbed
		case n.Outcome == merge.Warned:
			note.Kind, note.Fix = Gap, "check that this version exists; if not, edit the line and capture it"
		case n.Outcome == merge.Conflict && (n.Rule == "scalar" || n.Rule == "version"):
			note.Kind, note.Fix = Conflict, "keep one value and remove the markers, or bump with --prefer ours or --prefer upstream"
		case n.Outcome == merge.Conflict:
			note.Kind, note.Fix = Conflict, "write the lines as they should be, and remove the markers"
		}
		r.note(note)
	}
}

// stop makes one conflict of a whole file.
func (r *rebase) stop(f file, cause, message string) {
	r.put(f.path, f.ours)
	marked := r.labels.Mark(shown(f.base), shown(f.ours), shown(f.theirs), "\n")
	r.Marked[f.path] = []byte(strings.Join(marked, ""))
	r.note(Note{Kind: Conflict, Path: f.path, Line: 1, Rule: cause, Message: message, Fix: "write the file as it should be, without the markers, or delete it"})
}

// shown returns the lines that stand for f between markers.
func shown(f *tree.File) []string {
	switch {
	case f == nil || len(f.Data) == 0:
		return nil
	case unidiff.IsBinary(f.Data):
		return []string{fmt.Sprintf("(binary file, %d bytes)\n", len(f.Data))}
	}
	lines := diff.Split(f.Data)
	if last := &lines[len(lines)-1]; !strings.HasSuffix(*last, "\n") {
		*last += textfile.Newline(f.Data)
	}
	return lines
}
