package docs

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/chartkit/chartkit/internal/text/textfile"
)

// versionBadge starts a line of every README that the default template makes, here and in helm-docs.
const versionBadge = "![Version: "

var word = regexp.MustCompile(`\pL{2,}`)

// fromDefaultTemplate reports whether a README is empty, or was made by the default template.
func fromDefaultTemplate(readme []byte) bool {
	text := textfile.Plain(readme)
	return len(bytes.TrimSpace(text)) == 0 || bytes.Contains(text, []byte("\n"+versionBadge))
}

// losesProse reports whether the old README has a sentence that the new one lacks. Tables and
// badges do not count, and neither do numbers, since all of those change with the chart.
func losesProse(old, generated []byte) bool {
	kept := prose(generated)
	for line := range prose(old) {
		if !kept[line] {
			return true
		}
	}
	return false
}

func prose(readme []byte) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(string(textfile.Plain(readme))) {
		if strings.IndexAny(strings.TrimSpace(line), `|<!"`) == 0 {
			continue
		}
		if words := word.FindAllString(line, -1); len(words) > 1 {
			lines[strings.Join(words, " ")] = true
		}
	}
	return lines
}
