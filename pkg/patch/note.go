package patch

import "github.com/chartkit/chartkit/pkg/tree"

// Side is one of the two parties to a conflict.
type Side string

// The sides that [Options.Prefer] takes. The zero value prefers neither.
const (
	Ours     Side = "ours"
	Upstream Side = "upstream"
)

// Options steer a rebase. The zero value is usable.
type Options struct {
	// OldVersion and NewVersion are upstream's. They label conflicts.
	OldVersion, NewVersion string
	// Prefer resolves a scalar or a version that both sides changed.
	Prefer Side
	// NoExtend reports upstream's new sites of a rewrite as gaps, and leaves them alone.
	NoExtend bool
	// Rewrites are stated for this patch, and need no evidence.
	Rewrites []Rewrite
}

// Result is a patch carried to a new upstream.
type Result struct {
	// Tree is the new upstream with the patch. It has our side of each conflict,
	// so that later patches can be tried.
	Tree tree.Tree
	// Marked holds each conflicted file with diff3 markers, whatever the kind of conflict.
	Marked map[string][]byte
	// Notes are in order of path and line.
	Notes []Note
}

// Kind classifies a [Note].
type Kind string

// The kinds of note.
const (
	Conflict Kind = "conflict" // a person must decide
	Gap      Kind = "gap"      // the patch was carried, but may now fall short
	Extended Kind = "extended" // a rewrite was made at a new site
	Resolved Kind = "resolved" // a rule resolved what a three-way merge cannot
	Absorbed Kind = "absorbed" // upstream now has the change
)

// Note is one thing that a rebase did or could not do.
type Note struct {
	Kind    Kind
	Path    string
	Line    int    // from 1: in [Result.Marked] for a conflict, else in [Result.Tree]; 0 for the whole file
	Rule    string // the merge rule, or the cause of a conflict
	Message string // one line
	Fix     string
	Detail  string // the edit, as lines of a diff
}
