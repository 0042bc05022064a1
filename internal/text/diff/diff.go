// Package diff aligns two lists of lines, or of any other strings.
//
// Invariants:
//   - Edits are in order, never empty, and have an unchanged line between them.
//   - Making the edits to a gives b.
//   - The result depends on the input alone, never on a clock.
package diff

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Edit says that a[A0:A1] is replaced by b[B0:B1].
type Edit struct{ A0, A1, B0, B1 int }

// Split returns the lines of data, each with its ending.
func Split(data []byte) []string {
	text := string(data)
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// Lines returns the edits that turn a into b. Lines that occur once on each side
// are aligned first, so that similar blocks are not mistaken for each other.
func Lines(a, b []string) []Edit {
	d := differ{a: a, b: b}
	d.align(Edit{0, len(a), 0, len(b)}, 0)
	return slide(a, b, d.edits)
}

// Added returns the lines that b has more often than a, by their index in b. It aligns nothing, so it is
// quick, and leaves out lines that only moved.
func Added(a, b []string) (added []int) {
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	left := make(map[string]int, len(a)-same)
	for _, line := range a[same:] {
		left[line]++
	}
	for i := same; i < len(b); i++ {
		if left[b[i]]--; left[b[i]] < 0 {
			added = append(added, i)
		}
	}
	return added
}

// Follow returns where line i of a is once edits are made, and false if they change it.
func Follow(edits []Edit, i int) (int, bool) {
	n := sort.Search(len(edits), func(k int) bool { return edits[k].A0 > i })
	if n == 0 {
		return i, true
	}
	e := edits[n-1]
	return max(i+e.B1-e.A1, e.B0), i >= e.A1
}

// maxDepth bounds the passes over one line, each of which can uncover new anchors.
const maxDepth = 8

type differ struct {
	a, b  []string
	edits []Edit
}

// add appends e, joining it to the previous edit where they touch.
func (d *differ) add(e Edit) {
	switch last := len(d.edits) - 1; {
	case e.A0 == e.A1 && e.B0 == e.B1:
	case last >= 0 && d.edits[last].A1 == e.A0:
		d.edits[last].A1, d.edits[last].B1 = e.A1, e.B1
	default:
		d.edits = append(d.edits, e)
	}
}

func (d *differ) align(e Edit, depth int) {
	for e.A0 < e.A1 && e.B0 < e.B1 && d.a[e.A0] == d.b[e.B0] {
		e.A0, e.B0 = e.A0+1, e.B0+1
	}
	for e.A0 < e.A1 && e.B0 < e.B1 && d.a[e.A1-1] == d.b[e.B1-1] {
		e.A1, e.B1 = e.A1-1, e.B1-1
	}
	if e.A0 == e.A1 || e.B0 == e.B1 {
		d.add(e)
		return
	}
	seen := d.count(e)
	anchors := d.anchors(e, seen)
	if len(anchors) == 0 || depth == maxDepth {
		d.shortest(e, seen)
		return
	}
	for _, at := range anchors {
		d.align(Edit{e.A0, at.a, e.B0, at.b}, depth+1)
		e.A0, e.B0 = at.a+1, at.b+1
	}
	d.align(e, depth+1)
}

// tally counts a line on each side; last is its last index in b.
type tally struct{ inA, inB, last int }

func (d *differ) count(e Edit) map[string]tally {
	seen := make(map[string]tally, (e.A1-e.A0)/2)
	for _, line := range d.a[e.A0:e.A1] {
		seen[line] = tally{inA: seen[line].inA + 1}
	}
	for j := e.B0; j < e.B1; j++ {
		if t, ok := seen[d.b[j]]; ok {
			seen[d.b[j]] = tally{t.inA, t.inB + 1, j}
		}
	}
	return seen
}

type match struct{ a, b int }

// anchors returns the longest chain of lines that are unique on both sides and in the same order.
func (d *differ) anchors(e Edit, seen map[string]tally) []match {
	var unique []match
	var tails, previous []int
	for i := e.A0; i < e.A1; i++ {
		t := seen[d.a[i]]
		if t.inA != 1 || t.inB != 1 || strings.TrimSpace(d.a[i]) == "" {
			continue
		}
		n := sort.Search(len(tails), func(k int) bool { return unique[tails[k]].b > t.last })
		if n == len(tails) {
			tails = append(tails, 0)
		}
		tails[n] = len(unique)
		unique, previous = append(unique, match{i, t.last}), append(previous, tails[max(n-1, 0)])
	}
	chain := make([]match, len(tails))
	for n := len(tails) - 1; n >= 0; n-- {
		chain[n] = unique[tails[n]]
		tails[max(n-1, 0)] = previous[tails[n]]
	}
	return chain
}

// shortest runs Myers' algorithm on the lines that both sides have, one rune a line.
func (d *differ) shortest(e Edit, seen map[string]tally) {
	// The library passes runes through strings, so they start above the surrogates.
	const first = 0x10000
	ids := map[string]rune{}
	encode := func(lines []string, from, to int) (runes []rune, at []int) {
		for i := from; i < to; i++ {
			if seen[lines[i]].inB > 0 && ids[lines[i]] == 0 && first+len(ids) <= utf8.MaxRune {
				ids[lines[i]] = rune(first + len(ids))
			}
			if id := ids[lines[i]]; id != 0 {
				runes, at = append(runes, id), append(at, i)
			}
		}
		return runes, at
	}
	runesA, atA := encode(d.a, e.A0, e.A1)
	runesB, atB := encode(d.b, e.B0, e.B1)
	myers := diffmatchpatch.New()
	myers.DiffTimeout = 0
	for _, part := range myers.DiffMainRunes(runesA, runesB, false) {
		n := utf8.RuneCountInString(part.Text)
		if part.Type == diffmatchpatch.DiffEqual {
			for k := range n {
				d.add(Edit{e.A0, atA[k], e.B0, atB[k]})
				e.A0, e.B0 = atA[k]+1, atB[k]+1
			}
		}
		if part.Type != diffmatchpatch.DiffInsert {
			atA = atA[n:]
		}
		if part.Type != diffmatchpatch.DiffDelete {
			atB = atB[n:]
		}
	}
	d.add(e)
}
