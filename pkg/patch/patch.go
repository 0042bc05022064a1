// Package patch reads, applies and writes unified diffs, and carries them from
// one version of a chart to the next.
//
// Invariants:
//   - Nothing here reads a disk or changes its arguments. The same input gives the same bytes.
//   - A patch applies as with patch -F0: at any offset, never with fuzz, wholly or not at all.
//   - What is written is accepted by git apply, and by GNU patch unless a file is binary or takes the
//     place of a folder, or the reverse.
//   - A rebase never guesses. What it resolves beyond a three-way merge has a [Note]. The rest is a conflict.
package patch

import (
	"fmt"
	"maps"
	"slices"

	"github.com/chartkit/chartkit/internal/merge/unidiff"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Patch is a named unified diff. It never changes, and is safe for concurrent use.
type Patch struct {
	name     string
	data     []byte
	sections []*unidiff.Section
	trailer  string
	strip    int
	style    unidiff.Style // of a section that has no other to follow
	// invalid is why a diff that was written here cannot be applied: its trees had an unsafe path.
	invalid error
}

// Error says why a patch cannot be read or applied.
type Error struct {
	Patch string // the name of the patch
	Line  int    // in the patch, from 1
	Path  string // the file being patched, if one is known
	Cause string
	Fix   string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return fmt.Sprintf("%s:%d: %s; %s", e.Patch, e.Line, e.Cause, e.Fix)
	}
	return fmt.Sprintf("%s:%d: %s: %s; %s", e.Patch, e.Line, e.Path, e.Cause, e.Fix)
}

func newError(name string, err *unidiff.Error) *Error {
	return &Error{Patch: name, Line: err.Line, Path: err.Path, Cause: err.Cause, Fix: err.Fix}
}

// Parse reads the output of git diff, git format-patch or diff -u, also when it
// was saved with CRLF, a byte order mark or as UTF-16. Text that changes no file
// is an [*Error], as is a hunk with too few or too many lines; but see [Patch.Warnings].
func Parse(name string, data []byte) (*Patch, error) { return ParseStrip(name, data, 1) }

// ParseStrip is [Parse] for a patch whose paths lose strip leading segments, as with patch -p.
// What is recaptured from it is written at the same level.
func ParseStrip(name string, data []byte, strip int) (*Patch, error) {
	text := textfile.Decode(data)
	if lines := textfile.MarkerLines(text, "<"); len(lines) > 0 {
		return nil, &Error{
			Patch: name, Line: lines[0], Cause: "the patch holds conflict markers",
			Fix: "keep one side of the patch, then finish the merge in the tree and capture it",
		}
	}
	sections, trailer, err := unidiff.Parse(text, strip)
	if err != nil {
		return nil, newError(name, err)
	}
	style := sections[len(sections)-1].Style
	return &Patch{
		name: name, data: slices.Clone(data), sections: sections, trailer: trailer, strip: strip, style: style,
	}, nil
}

// Warnings returns the places where lines follow the last hunk of a file that its
// counts leave out. Git and GNU patch drop them silently, so such patches are in
// use. They are dropped here too, and the user should be told.
func (p *Patch) Warnings() []*Error {
	var warnings []*Error
	for _, s := range p.sections {
		if s.Surplus != nil {
			warnings = append(warnings, newError(p.name, s.Surplus))
		}
	}
	return warnings
}

// Name returns the name that p was given.
func (p *Patch) Name() string { return p.name }

// Bytes returns the content of the patch file.
func (p *Patch) Bytes() []byte { return slices.Clone(p.data) }

// Paths returns, in order, every path that p creates, changes or deletes.
func (p *Patch) Paths() []string {
	var paths []string
	for _, s := range p.sections {
		paths = append(paths, s.Paths()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Inputs returns, in order, every path that p reads or writes. No other file matters to [Patch.Apply] and
// [Patch.Undo], unless its name collides with a new one.
func (p *Patch) Inputs() []string {
	var paths []string
	for _, s := range p.sections {
		paths = append(paths, s.Old, s.New)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Apply returns t with the patch applied, or an [*Error].
func (p *Patch) Apply(t tree.Tree) (tree.Tree, error) {
	return p.run(p.sections, t)
}

// Undo returns t with the patch taken out, or an [*Error].
func (p *Patch) Undo(t tree.Tree) (tree.Tree, error) {
	return p.run(reversed(p.sections), t)
}

func (p *Patch) run(sections []*unidiff.Section, t tree.Tree) (tree.Tree, error) {
	if p.invalid != nil {
		return nil, p.invalid
	}
	result, _, err := apply(sections, t)
	if err != nil {
		return nil, p.explain(newError(p.name, err), t)
	}
	for _, s := range sections {
		if _, existed := t[s.New]; existed {
			continue
		}
		// A new path may collide with an old one.
		if err := result.Validate(); err != nil {
			return nil, &Error{Patch: p.name, Line: s.Line, Cause: err.Error(), Fix: "give the new file another name"}
		}
		break
	}
	return result, nil
}

// apply also reports whether any hunk was found away from its stated line.
func apply(sections []*unidiff.Section, t tree.Tree) (result tree.Tree, moved bool, err *unidiff.Error) {
	result = make(tree.Tree, len(t))
	maps.Copy(result, t)
	for _, s := range sections {
		offset, err := s.Apply(result, t)
		if err != nil {
			return nil, false, err
		}
		moved = moved || offset
	}
	return result, moved, nil
}

func reversed(sections []*unidiff.Section) []*unidiff.Section {
	out := make([]*unidiff.Section, len(sections))
	for i, s := range sections {
		out[len(out)-1-i] = s.Reverse()
	}
	return out
}
