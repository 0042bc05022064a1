package patch

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/outline"
	"github.com/chartkit/chartkit/internal/merge/rewrite"
	"github.com/chartkit/chartkit/internal/merge/unidiff"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Rewrite states that a patch replaces the text From with To in every template.
// Both are literal, and lie within one line. To may contain From.
type Rewrite struct{ From, To string }

// Site is a line of a file, counted from 1.
type Site struct {
	Path string
	Line int
}

// Sites returns the lines of the templates in t that r has yet to rewrite.
// Comments are exempt, and so are the defines that To calls, directly or not,
// since the patch's own helper may well need the old text.
func (r Rewrite) Sites(t tree.Tree) []Site {
	names := templates(t)
	var contents [][]byte
	for _, name := range names {
		contents = append(contents, t[name].Data)
	}
	var sites []Site
	for i, lines := range rewrite.Stated(r.From, r.To).Left(contents) {
		for _, line := range lines {
			sites = append(sites, Site{names[i], line})
		}
	}
	return sites
}

func templates(t tree.Tree) []string {
	return slices.DeleteFunc(t.Paths(), func(name string) bool {
		return outline.KindOf(name) != outline.Template || unidiff.IsBinary(t[name].Data)
	})
}

// rewrite makes the patch's rewrites in r.upstream, and in as much of r.base as
// they explain. What then differs between r.base and r.ours is left to merge.
func (r *rebase) rewrite() []rewrite.Note {
	var files []*rewrite.File
	oldPath := map[*rewrite.File]string{}
	taken := map[string]bool{}
	for _, name := range templates(r.base) {
		f := &rewrite.File{Path: cmp.Or(r.theirMoves[name], name), Base: r.base[name].Data, Ours: r.ours[cmp.Or(r.ourMoves[name], name)].Data}
		f.Theirs = r.upstream[f.Path].Data
		files, oldPath[f], taken[f.Path] = append(files, f), name, true
	}
	for _, name := range templates(r.upstream) {
		if !taken[name] && !has(r.ours, name) {
			files = append(files, &rewrite.File{Path: name, Theirs: r.upstream[name].Data})
		}
	}
	for _, name := range templates(r.ours) {
		if !has(r.base, name) {
			files = append(files, &rewrite.File{Path: name, Ours: r.ours[name].Data})
		}
	}
	var stated []*rewrite.Rule
	for _, rule := range r.opts.Rewrites {
		stated = append(stated, rewrite.Stated(rule.From, rule.To))
	}
	notes := rewrite.Carry(files, stated, !r.opts.NoExtend)
	r.base, r.upstream = maps.Clone(r.base), maps.Clone(r.upstream)
	for _, f := range files {
		setData(r.base, oldPath[f], f.Base)
		setData(r.upstream, f.Path, f.Theirs)
	}
	return notes
}

func setData(t tree.Tree, name string, data []byte) {
	if file, ok := t[name]; ok && data != nil && !bytes.Equal(file.Data, data) {
		t[name] = tree.File{Data: data, Executable: file.Executable}
	}
}

// noteRewrites reports the notes whose lines the merge has kept.
func (r *rebase) noteRewrites(notes []rewrite.Note) {
	lines := map[string][]int{}
	for _, n := range notes {
		name := n.File.Path
		if !has(r.Tree, name) {
			name = r.ourMoves[name]
		}
		if lines[name] == nil {
			read := func(data []byte) *outline.File { return outline.New(outline.Template, diff.Split(data)) }
			lines[name] = outline.Align(read(n.File.Theirs), read(r.Tree[name].Data)).To
		}
		note := Note{Path: name, Line: lines[name][n.Line-1] + 1, Rule: "rewrite", Message: n.Message, Detail: n.Detail}
		switch n.Outcome {
		case rewrite.Followed:
			note.Kind = Resolved
		case rewrite.Extended:
			note.Kind = Extended
		case rewrite.Gap:
			note.Kind, note.Fix = Gap, "if the patch should cover it, edit the line and capture it"
		}
		// A gap is none where the rest of the patch changes the line anyway.
		if note.Line > 0 && (note.Kind != Gap || bytes.Contains(r.Tree[name].Data, []byte(strings.TrimSpace(n.Text)))) {
			r.note(note)
		}
	}
}
