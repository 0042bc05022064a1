package docs

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/textfile"
)

const (
	startMarker = "<!-- chartkit:values:start -->"
	endMarker   = "<!-- chartkit:values:end -->"
)

// A marker is alone on its line, so that prose can mention it.
var marker = regexp.MustCompile(`(?m)^[ \t]*<!--[ \t]*chartkit:values:(start|end)[ \t]*-->[ \t]*\r?$`)

func hasMarker(readme []byte) bool {
	return marker.Match(textfile.Decode(readme))
}

// fill replaces what is between the markers with table.
func fill(name string, readme, table []byte) ([]byte, error) {
	text := textfile.Decode(readme)
	found := marker.FindAllSubmatchIndex(text, -1)
	for i, m := range found {
		isStart := string(text[m[2]:m[3]]) == "start"
		if len(found) == 1 || i > 1 || isStart != (i == 0) {
			return nil, &finding.Problem{
				File: name, Line: textfile.Line(text, m[0]), Cause: "the values markers are not one pair",
				Fix: "keep one " + startMarker + " with one " + endMarker + " below it",
			}
		}
	}
	// Blank lines keep Markdown from reading the table as part of the comment.
	between := slices.Concat([]byte("\n"), bytes.Trim(table, "\n"), []byte("\n\n"))
	between = bytes.ReplaceAll(between, []byte("\n"), []byte(textfile.Newline(text[found[0][0]:])))
	return textfile.Encode(slices.Concat(text[:found[0][1]+1], between, text[found[1][0]:]), readme), nil
}
