// Package merge combines our edits to a file with upstream's.
package merge

import (
	"slices"

	"github.com/chartkit/chartkit/internal/diff"
)

// Chunk is a stretch of the merged file.
type Chunk struct {
	Lines              []string // for a conflict, ours
	Base, Ours, Theirs []string
	Conflict           bool
	Rule, Why          string
}

// Lines merges.
func Lines(base, ours, theirs []string) []Chunk {
	var chunks []Chunk
	mine, other := diff.Lines(base, ours), diff.Lines(base, theirs)
	at, o, t := 0, 0, 0
	for len(mine)+len(other) > 0 {
		from := len(base)
		if len(mine) > 0 {
			from = mine[0].A0
		}
		if len(other) > 0 {
			from = min(from, other[0].A0)
		}
		to, o0, t0 := from, from+o, from+t
		for {
			if len(mine) > 0 && mine[0].A0 <= to {
				to, o, mine = max(to, mine[0].A1), mine[0].B1-mine[0].A1, mine[1:]
			} else if len(other) > 0 && other[0].A0 <= to {
				to, t, other = max(to, other[0].A1), other[0].B1-other[0].A1, other[1:]
			} else {
				break
			}
		}
		c := Chunk{Base: base[from:to], Ours: ours[o0 : to+o], Theirs: theirs[t0 : to+t]}
		c.Lines = c.Ours
		if slices.Equal(c.Base, c.Ours) {
			c.Lines = c.Theirs
		} else if !slices.Equal(c.Base, c.Theirs) && !slices.Equal(c.Ours, c.Theirs) {
			c.Conflict, c.Rule, c.Why = true, "overlap", "both sides changed these lines"
		}
		chunks = append(chunks, Chunk{Lines: base[at:from]}, c)
		at = to
	}
	return append(chunks, Chunk{Lines: base[at:]})
}
