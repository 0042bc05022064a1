package patch

import (
	"maps"
	"strings"

	"github.com/chartkit/chartkit/internal/diff"
	"github.com/chartkit/chartkit/internal/merge"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Rebase carries p from base, where it applies, to upstream.
func (p *Patch) Rebase(base, upstream tree.Tree, opts Options) (*Result, error) {
	ours, err := p.Apply(base)
	if err != nil {
		return nil, err
	}
	r := &Result{Tree: tree.Tree{}, Marked: map[string][]byte{}}
	maps.Copy(r.Tree, upstream)
	names := changed(base, ours)
	moved := renames(base, upstream, names)
	for _, name := range names {
		target := name
		if moved[name] != "" {
			target = moved[name]
		}
		var plain, marked []string
		conflict := false
		for _, c := range merge.Lines(diff.Split(base[name].Data), diff.Split(ours[name].Data), diff.Split(upstream[target].Data)) {
			plain = append(plain, c.Lines...)
			if !c.Conflict {
				marked = append(marked, c.Lines...)
				continue
			}
			conflict = true
			r.Notes = append(r.Notes, Note{Kind: Conflict, Path: target, Line: len(marked) + 1, Rule: c.Rule, Message: c.Why, Fix: "edit the marked lines"})
			marked = append(append(marked, "<<<<<<< "+p.name+"\n"), c.Ours...)
			marked = append(append(marked, "||||||| upstream "+opts.OldVersion+"\n"), c.Base...)
			marked = append(append(marked, "=======\n"), c.Theirs...)
			marked = append(marked, ">>>>>>> upstream "+opts.NewVersion+"\n")
		}
		r.Tree[target] = tree.File{Data: []byte(strings.Join(plain, "")), Executable: ours[name].Executable}
		if !has(ours, name) {
			delete(r.Tree, target)
		}
		if conflict {
			r.Marked[target] = []byte(strings.Join(marked, ""))
		}
	}
	return r, nil
}
