package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/outline"
	"github.com/chartkit/chartkit/internal/chart/template"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/pkg/tree"
)

// guardDefines stops where the patch adds a define that upstream now has in
// another file. Helm would use one of the two and say nothing.
func (r *rebase) guardDefines() {
	theirs := map[string]string{}
	for _, name := range tree.Changed(r.base, r.upstream) {
		for _, define := range newDefines(r.base, r.upstream, name) {
			theirs[define] = name
		}
	}
	if len(theirs) == 0 {
		return
	}
	for _, name := range tree.Changed(r.upstream, r.Tree) {
		for _, define := range newDefines(r.upstream, r.Tree, name) {
			if other := theirs[define]; other != "" && r.Marked[name] == nil && slices.Contains(template.DefineNames(r.Tree[other].Data), define) {
				r.markDefine(name, define, other)
			}
		}
	}
}

func newDefines(from, to tree.Tree, name string) []string {
	if outline.KindOf(name) != outline.Template {
		return nil
	}
	old := template.DefineNames(from[name].Data)
	return slices.DeleteFunc(template.DefineNames(to[name].Data), func(define string) bool { return slices.Contains(old, define) })
}

func (r *rebase) markDefine(name, define, other string) {
	file := r.Tree[name]
	f := outline.New(outline.Template, shown(&file))
	from := slices.IndexFunc(f.Lines, func(l outline.Line) bool { return l.Define == define })
	if from < 0 {
		return // it is in a comment
	}
	to := from
	for to < len(f.Lines) && f.Lines[to].Define == define {
		to++
	}
	marked := slices.Concat(f.Raw[:from], r.labels.Mark(nil, f.Raw[from:to], nil, "\n"), f.Raw[to:])
	r.Marked[name] = []byte(strings.Join(marked, ""))
	r.note(Note{
		Kind: Conflict, Path: name, Line: from + 1, Rule: "duplicate", Detail: diff.Show(nil, f.Raw[from:to]),
		Message: fmt.Sprintf("both sides add the define %q; upstream has it in %s", define, other),
		Fix:     "delete or rename ours, and remove the markers",
	})
}
