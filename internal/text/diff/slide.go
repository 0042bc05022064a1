package diff

import (
	"slices"
	"strings"
)

// slack returns how many lines up and down the insertion or deletion edits[i]
// could move and still give the same text, without passing its neighbours.
func slack(a, b []string, edits []Edit, i int) (up, down int) {
	e := edits[i]
	floor, ceiling := 0, len(a)
	if i > 0 {
		floor = edits[i-1].A1
	}
	if i+1 < len(edits) {
		ceiling = edits[i+1].A0
	}
	if e.A0 < e.A1 && e.B0 < e.B1 {
		return 0, 0
	}
	lines, from, to := e.moving(a, b)
	for e.A0-up > floor && lines[from-up-1] == lines[to-up-1] {
		up++
	}
	for e.A1+down < ceiling && lines[from+down] == lines[to+down] {
		down++
	}
	return up, down
}

// Shift returns e moved down by n lines.
func (e Edit) Shift(n int) Edit { return Edit{e.A0 + n, e.A1 + n, e.B0 + n, e.B1 + n} }

// moving returns the lines that e inserts or deletes, as a range of their side.
func (e Edit) moving(a, b []string) (lines []string, from, to int) {
	if e.A0 == e.A1 {
		return b, e.B0, e.B1
	}
	return a, e.A0, e.A1
}

// slide joins edits that can meet, and moves the others to the edges of a block.
func slide(a, b []string, edits []Edit) []Edit {
	out := differ{}
	for i := 0; i < len(edits); i++ {
		e, first := edits[i], max(len(out.edits)-1, 0)
		window := slices.Concat(out.edits[first:], edits[i:min(i+2, len(edits))])
		up, down := slack(a, b, window, len(out.edits)-first)
		switch {
		case len(out.edits) > 0 && e.A0-up == out.edits[first].A1:
			e = e.Shift(-up)
		case i+1 < len(edits) && e.A1+down == edits[i+1].A0:
			e = e.Shift(down)
			edits[i+1].A0, edits[i+1].B0 = e.A0, e.B0
			continue
		case up+down > 0:
			e = neatest(a, b, e, up, down)
		}
		out.add(e)
	}
	return out.edits
}

// neatest returns the lowest of the places where e cuts the text most cleanly.
func neatest(a, b []string, e Edit, up, down int) Edit {
	lines, from, to := e.moving(a, b)
	best := -up
	for n := -up; n <= down; n++ {
		if cut(lines, from+n)+cut(lines, to+n) <= cut(lines, from+best)+cut(lines, to+best) {
			best = n
		}
	}
	return e.Shift(best)
}

// cut is the cost of a cut above lines[i]: low at a blank line or a shallow
// indent, high before a line that closes or continues a template block.
func cut(lines []string, i int) int {
	if i == 0 || i == len(lines) || strings.TrimSpace(lines[i-1]) == "" {
		return 0
	}
	text := strings.TrimLeft(lines[i], " \t")
	if strings.TrimSpace(text) == "" {
		return 1
	}
	cost := 2 + len(lines[i]) - len(text)
	if action, ok := strings.CutPrefix(text, "{{"); ok {
		if action = strings.TrimLeft(action, "- "); strings.HasPrefix(action, "end") || strings.HasPrefix(action, "else") {
			cost += 100
		}
	}
	return cost
}
