package patch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/unidiff"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Diff returns the patch that turns from into to, as git would write it. For
// equal trees it is empty, and has no [Patch.Paths].
func Diff(name string, from, to tree.Tree) *Patch {
	return (&Patch{name: name}).Recapture(from, to)
}

// Recapture returns a patch that turns from into to, and undoes exactly. It keeps
// the name, preamble, path prefixes and file order of p, and the bytes of each
// file section that is still right at its stated lines.
func (p *Patch) Recapture(from, to tree.Tree) *Patch {
	pending := map[string]bool{}
	for _, name := range changed(from, to) {
		pending[name] = true
	}
	if len(pending) == 0 {
		return &Patch{name: p.name}
	}
	if exact(p.sections, from, to) {
		return p
	}
	var text strings.Builder
	for _, part := range p.parts(from, to, pending) {
		text.WriteString(part.lead)
		text.WriteString(part.text)
	}
	text.WriteString(p.trailer)
	next := &Patch{name: p.name, data: []byte(text.String())}
	var err *unidiff.Error
	if next.sections, next.trailer, err = unidiff.Parse(next.data); err != nil {
		next.invalid = newError(p.name, err)
	}
	return next
}

// part is a section of the patch being written, with the free text above it.
type part struct{ path, lead, text string }

// parts returns the sections for the pending paths: first those that p has, in
// its order, then the others, each before the first section that sorts after it.
func (p *Patch) parts(from, to tree.Tree, pending map[string]bool) []part {
	var parts []part
	style := unidiff.GitStyle()
	for _, s := range p.sections {
		style = s.Style
		parts = append(parts, part{s.New, s.Lead, refresh(s, from, to, pending)})
	}
	for _, name := range changed(from, to) {
		if !pending[name] {
			continue
		}
		added := part{path: name, text: change(from, to, name, name).Format(style)}
		at := len(parts)
		for at > 0 && parts[at-1].path > name {
			at--
		}
		if at == 0 && len(parts) > 0 {
			added.lead, parts[0].lead = parts[0].lead, ""
		}
		parts = slices.Insert(parts, at, added)
	}
	separate(parts)
	return parts
}

// refresh returns the text that s becomes, and takes the paths that it covers out of pending.
func refresh(s *unidiff.Section, from, to tree.Tree, pending map[string]bool) string {
	old := s.New
	if _, taken := from[s.New]; s.Renames() && pending[s.Old] && !taken && unidiff.Lookup(to, s.Old) == nil {
		old = s.Old
	}
	if !pending[s.New] {
		return ""
	}
	delete(pending, old)
	delete(pending, s.New)
	if !s.CRLF && strings.HasSuffix(s.Text, "\n") && exact([]*unidiff.Section{s}, only(from, old, s.New), only(to, old, s.New)) {
		return s.Text
	}
	return change(from, to, old, s.New).Format(s.Style)
}

// separate puts a command line between a git header without hunks and a plain
// header, which would otherwise read as one.
func separate(parts []part) {
	open := false
	for i, part := range parts {
		if part.text == "" {
			continue
		}
		if open && strings.HasPrefix(part.text, "--- ") {
			parts[i].text = "diff -u\n" + part.text
		}
		open = !strings.Contains(part.text, "\n@@ ")
	}
}

func change(from, to tree.Tree, oldPath, newPath string) unidiff.Change {
	return unidiff.Change{OldPath: oldPath, NewPath: newPath, Old: unidiff.Lookup(from, oldPath), New: unidiff.Lookup(to, newPath)}
}

// exact reports whether sections lead from one tree to the other and back, with no offset.
func exact(sections []*unidiff.Section, from, to tree.Tree) bool {
	leads := func(sections []*unidiff.Section, from, to tree.Tree) bool {
		got, moved, err := apply(sections, from)
		return err == nil && !moved && len(changed(got, to)) == 0
	}
	return leads(sections, from, to) && leads(reversed(sections), to, from)
}

func only(t tree.Tree, names ...string) tree.Tree {
	sub := tree.Tree{}
	for _, name := range names {
		if file, ok := t[name]; ok {
			sub[name] = file
		}
	}
	return sub
}

// changed is [tree.Changed] with modes.
func changed(a, b tree.Tree) []string {
	names := tree.Changed(a, b)
	for name, file := range a {
		if other, ok := b[name]; ok && file.Executable != other.Executable && bytes.Equal(file.Data, other.Data) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
