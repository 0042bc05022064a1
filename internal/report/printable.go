package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text from a file is cut to these numbers of characters in every format but JSON.
const (
	maxLine    = 400
	maxMessage = 1000
)

// Printable shows control characters as escapes, so that text from a file
// cannot move the cursor, reorder a line or start a new one.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// clip cuts text to limit characters. It keeps the end too, where a message says what follows from a long quote.
func clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	runes, tail := []rune(text), limit/4
	return string(runes[:limit-tail-1]) + "…" + string(runes[len(runes)-tail:])
}

func clipLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = clip(line, maxLine)
	}
	return strings.Join(lines, "\n")
}

// more is the line that stands for items that are not shown.
func more(n int) string { return fmt.Sprintf("and %d more; --format json lists all", n) }
