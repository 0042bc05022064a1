package diff

import (
	"cmp"
	"slices"
	"strings"
)

// Merge makes the edits of both sides to base, as git does: it fails where they overlap or touch, unless they
// are the same.
func Merge(base, ours, theirs []byte) (merged []byte, clean bool) {
	type replacement struct {
		from, to int
		text     string
	}
	lines := Split(base)
	var all []replacement
	for _, side := range [][]string{Split(ours), Split(theirs)} {
		for _, e := range Lines(lines, side) {
			all = append(all, replacement{e.A0, e.A1, strings.Join(side[e.B0:e.B1], "")})
		}
	}
	slices.SortStableFunc(all, func(a, b replacement) int { return cmp.Compare(a.from, b.from) })
	done := 0
	for i, r := range slices.Compact(all) {
		if i > 0 && r.from <= done {
			return nil, false
		}
		merged = append(append(merged, strings.Join(lines[done:r.from], "")...), r.text...)
		done = r.to
	}
	return append(merged, strings.Join(lines[done:], "")...), true
}
