package diff

import (
	"fmt"
	"strconv"
	"strings"
)

// context is the number of unchanged lines on each side of a change.
const context = 3

// Unified returns the hunks that turn a into b. With headings, each names the
// nearest line above it that starts with a letter, as git does.
func Unified(a, b []string, headings bool) string {
	var out strings.Builder
	heading, searched := "", 0
	for edits := Lines(a, b); len(edits) > 0; {
		n := 1
		for n < len(edits) && edits[n].A0-edits[n-1].A1 <= 2*context {
			n++
		}
		first, last := edits[0], edits[n-1]
		before, after := min(context, first.A0), min(context, len(a)-last.A1)
		at := first.A0 - before
		for ; headings && searched < at; searched++ {
			if c := a[searched][0]; c == '_' || c == '$' || 'a' <= c|0x20 && c|0x20 <= 'z' {
				heading = a[searched]
			}
		}
		fmt.Fprintf(&out, "@@ -%s +%s @@%s\n",
			span(at, last.A1+after), span(first.B0-before, last.B1+after), label(heading))
		for _, e := range edits[:n] {
			write(&out, ' ', a[at:e.A0])
			write(&out, '-', a[e.A0:e.A1])
			write(&out, '+', b[e.B0:e.B1])
			at = e.A1
		}
		write(&out, ' ', a[at:at+after])
		edits = edits[n:]
	}
	return out.String()
}

// Short returns the hunks that turn a into b, cut after maxLines lines.
func Short(a, b []byte, maxLines int) string {
	lines := Split([]byte(Unified(Split(a), Split(b), false)))
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], fmt.Sprintf("... %d more lines\n", len(lines)-maxLines))
	}
	return strings.Join(lines, "")
}

// Show returns the changed lines alone, marked - and +, and only the start of a long run.
func Show(a, b []string) string {
	const most = 8
	var out strings.Builder
	show := func(mark string, lines []string) {
		for _, line := range lines[:min(len(lines), most)] {
			out.WriteString(mark + strings.TrimRight(line, "\r\n") + "\n")
		}
		if len(lines) > most {
			fmt.Fprintf(&out, "%s... %d more lines\n", mark, len(lines)-most)
		}
	}
	for _, e := range Lines(a, b) {
		show("-", a[e.A0:e.A1])
		show("+", b[e.B0:e.B1])
	}
	return out.String()
}

func label(heading string) string {
	const width = 80
	return strings.TrimRight(" "+strings.ToValidUTF8(heading[:min(width, len(heading))], ""), " \t\r\n")
}

func span(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return strconv.Itoa(from + 1)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

func write(out *strings.Builder, mark byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(mark)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
