package textfile

import (
	"bytes"
	"slices"
)

// ConflictSides returns the two texts that a git merge left mixed in text.
// Without markers, both are text.
func ConflictSides(text []byte) (ours, theirs []byte, conflicted bool) {
	section := byte('>') // the marker that was seen last
	for line := range bytes.Lines(text) {
		if kind, ok := marker(line); ok && (kind == '<' || section != '>') {
			section, conflicted = kind, true
			continue
		}
		if section == '>' || section == '<' {
			ours = append(ours, line...)
		}
		if section == '>' || section == '=' {
			theirs = append(theirs, line...)
		}
	}
	return ours, theirs, conflicted
}

// MarkerLines returns the lines of text that are a conflict marker of one of the kinds, out of "<|=>".
func MarkerLines(text []byte, kinds string) []int { return markerLines(text, kinds, "") }

// LooseMarkerLines is [MarkerLines] for a file that a person has edited: it also finds the markers that an
// editor has indented, or turned into a comment or a list item.
func LooseMarkerLines(text []byte, kinds string) []int {
	return markerLines(Decode(text), kinds, " \t#-")
}

func markerLines(text []byte, kinds, indent string) []int {
	occurs := func(kind byte) bool { return bytes.Contains(text, bytes.Repeat([]byte{kind}, markerWidth)) }
	if !slices.ContainsFunc([]byte(kinds), occurs) {
		return nil
	}
	var lines []int
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if kind, ok := marker(bytes.TrimLeft(line, indent)); ok && slices.Contains([]byte(kinds), kind) {
			lines = append(lines, number)
		}
	}
	return lines
}

const markerWidth = 7

func marker(line []byte) (kind byte, ok bool) {
	word, _, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
	if len(word) != markerWidth || !bytes.ContainsAny(word[:1], "<|=>") {
		return 0, false
	}
	return word[0], bytes.Count(word, word[:1]) == markerWidth
}
