package patch

import (
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/merge/unidiff"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Diff returns the patch that turns from into to, as git would write it. For
// equal trees it is empty, and has no [Patch.Paths].
func Diff(name string, from, to tree.Tree) *Patch {
	return New(name, 1, "").Recapture(from, to)
}

// Recapture returns a patch that turns from into to, and undoes exactly. It keeps
// the name, preamble, path prefixes and file order of p, and the bytes of each
// file section that is still right at its stated lines.
func (p *Patch) Recapture(from, to tree.Tree) *Patch {
	pending := map[string]bool{}
	for _, name := range unidiff.Changed(from, to) {
		pending[name] = true
	}
	if len(pending) == 0 {
		return p.withText("")
	}
	if exact(p.sections, from, to) {
		return p
	}
	parts := p.parts(from, to, pending)
	next := p.withText(format(parts) + p.trailer)
	if p.hasLooseText() && (next.invalid != nil || !exact(next.sections, from, to)) {
		// Beside a new neighbour, a stray line has come to read as part of a section.
		for i := range parts[1:] {
			parts[i+1].lead = ""
		}
		next = p.withText(format(parts))
	}
	return next
}

// hasLooseText reports whether p has free text below its preamble.
func (p *Patch) hasLooseText() bool {
	hasLead := func(s *unidiff.Section) bool { return s.Lead != "" }
	return p.trailer != "" || len(p.sections) > 0 && slices.ContainsFunc(p.sections[1:], hasLead)
}

// withText returns a patch with the name and the strip level of p.
func (p *Patch) withText(text string) *Patch {
	next := &Patch{name: p.name, strip: p.strip, style: p.style}
	if text == "" {
		return next
	}
	var err *unidiff.Error
	next.data = []byte(text)
	if next.sections, next.trailer, err = unidiff.Parse(next.data, p.strip); err != nil {
		next.invalid = newError(p.name, err)
	}
	return next
}

// part is a section of the patch being written, with the free text above it.
type part struct {
	lead   string
	change *unidiff.Change // nil where only the lead is left
	style  unidiff.Style
	kept   string // the old text, where it is still right
}

// parts returns the sections for the pending paths: those that p has, in its
// order, and each other one above the sections at the end that sort after it.
func (p *Patch) parts(from, to tree.Tree, pending map[string]bool) []part {
	var parts []part
	style := p.style
	for _, s := range p.sections {
		style = s.Style
		parts = append(parts, refresh(s, from, to, pending))
	}
	for _, name := range slices.Sorted(maps.Keys(pending)) {
		added := part{change: change(from, to, name, name), style: style}
		at := len(parts)
		for at > 0 && (parts[at-1].change == nil || parts[at-1].change.NewPath > name) {
			at--
		}
		if at == 0 && len(parts) > 0 {
			added.lead, parts[0].lead = parts[0].lead, ""
		}
		parts = slices.Insert(parts, at, added)
	}
	return parts
}

// refresh returns what s becomes, and takes the paths that it covers out of pending.
func refresh(s *unidiff.Section, from, to tree.Tree, pending map[string]bool) part {
	next := part{lead: s.Lead, style: s.Style}
	if !pending[s.New] {
		return next
	}
	old := s.New
	if _, taken := from[s.New]; s.Renames() && pending[s.Old] && !taken && unidiff.Lookup(to, s.Old) == nil {
		old = s.Old
	}
	delete(pending, old)
	delete(pending, s.New)
	next.change = change(from, to, old, s.New)
	reusable := !s.CRLF && strings.HasSuffix(s.Text, "\n")
	paths := []string{old, s.New}
	if reusable && exact([]*unidiff.Section{s}, unidiff.Subset(from, paths), unidiff.Subset(to, paths)) {
		next.kept = s.Text
	}
	return next
}

func format(parts []part) string {
	var out strings.Builder
	open := false // GNU patch reads a plain header as the rest of a git header that has no hunks
	for _, part := range parts {
		out.WriteString(part.lead)
		if part.change == nil {
			continue
		}
		text := part.kept
		if text == "" || open && !part.style.Git {
			part.style.Git = part.style.Git || open
			text = part.change.Format(part.style)
		}
		out.WriteString(text)
		open = !strings.Contains(text, "\n@@ ")
	}
	return out.String()
}

func change(from, to tree.Tree, oldPath, newPath string) *unidiff.Change {
	return &unidiff.Change{
		OldPath: oldPath, NewPath: newPath, Old: unidiff.Lookup(from, oldPath), New: unidiff.Lookup(to, newPath),
	}
}

// exact reports whether sections lead from one tree to the other and back, with no offset.
func exact(sections []*unidiff.Section, from, to tree.Tree) bool {
	leads := func(sections []*unidiff.Section, from, to tree.Tree) bool {
		got, moved, err := apply(sections, from)
		return err == nil && !moved && len(unidiff.Changed(got, to)) == 0
	}
	return leads(sections, from, to) && leads(reversed(sections), to, from)
}
