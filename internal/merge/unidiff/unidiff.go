// Package unidiff reads, applies and writes the file sections of a unified diff.
//
// Invariants:
//   - Parsing loses nothing: the leads and texts of the sections, then the trailer, are the input.
//   - Every path is safe to write, and has lost its leading segments as with patch -p.
//   - A hunk applies where patch -F0 would put it, or not at all.
package unidiff

import (
	"fmt"
	"strings"
)

// Section is the part of a patch that concerns one file.
type Section struct {
	Lead string // the free text above it; for the first section, the preamble
	Text string // as written
	Line int    // where Text starts in the patch

	Old, New string // paths; both are set, also for a created or deleted file
	Style    Style
	CRLF     bool   // the patch itself was saved with CRLF
	Surplus  *Error // set where lines follow the last hunk that its counts leave out

	action           action
	oldMode, newMode mode
	hunks            []hunk
	binary           *binary
}

// Style is how a section spells its header.
type Style struct {
	Git                  bool
	OldPrefix, NewPrefix string
}

// GitStyle is what git diff writes for a tree in the folder dir, which is empty or ends in a slash.
func GitStyle(dir string) Style {
	return Style{Git: true, OldPrefix: "a/" + dir, NewPrefix: "b/" + dir}
}

// Dir returns the folder that the prefixes name after their first segment, with its final slash.
func (s Style) Dir() string {
	_, dir, _ := strings.Cut(s.NewPrefix, "/")
	return dir
}

type action int

const (
	modify action = iota
	create
	remove
	rename
	duplicate
	unduplicate // a copy, undone
)

type mode int

const (
	unstated mode = iota
	regular
	executable
)

type hunk struct {
	line               int // in the patch
	oldStart, newStart int // indexes, from 0
	before, after      int // lines of context
	old, new           []string
}

// Error is a fault at a line of a patch, and in the file Path if one is known.
type Error struct {
	Line             int
	Path, Cause, Fix string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Renames reports whether s moves Old to New.
func (s *Section) Renames() bool { return s.action == rename }

// Creates reports whether s makes a file from nothing.
func (s *Section) Creates() bool { return s.action == create }

// Paths returns the paths that s changes.
func (s *Section) Paths() []string {
	if s.Renames() {
		return []string{s.Old, s.New}
	}
	return []string{s.New}
}

// Reverse returns the section that undoes s.
func (s *Section) Reverse() *Section {
	r := *s
	r.oldMode, r.newMode = s.newMode, s.oldMode
	switch s.action {
	case create:
		r.action = remove
	case remove:
		r.action = create
	case rename:
		r.Old, r.New = s.New, s.Old
	case duplicate:
		r.action = unduplicate
	}
	r.hunks = make([]hunk, len(s.hunks))
	for i, h := range s.hunks {
		h.old, h.new, h.oldStart, h.newStart = h.new, h.old, h.newStart, h.oldStart
		r.hunks[i] = h
	}
	if b := s.binary; b != nil {
		r.binary = &binary{oldID: b.newID, newID: b.oldID, forward: b.backward, backward: b.forward}
	}
	return &r
}
