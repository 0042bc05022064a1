package generate

import (
	"regexp"
	"slices"

	"github.com/chartkit/chartkit/internal/generate/schemagen"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

const modeline = "# yaml-language-server: $schema=" + schemagen.FileName

// existingModeline matches among the comments that open a file, and captures the address.
var existingModeline = regexp.MustCompile(
	`\A(?:[ \t]*(?:#.*|---)?\r?\n)*?[ \t]*#[ \t]*yaml-language-server[ \t]*:.*?\$schema=(\S*)`)

// withModeline returns values.yaml with a line that points editors at the schema.
func withModeline(data []byte) []byte {
	text := textfile.Decode(data)
	m := existingModeline.FindSubmatchIndex(text)
	switch {
	case m == nil:
		return textfile.Encode(slices.Concat([]byte(modeline+textfile.Newline(text)), text), data)
	case string(text[m[2]:m[3]]) == "./"+schemagen.FileName:
		return data
	}
	return textfile.Encode(slices.Concat(text[:m[2]], []byte(schemagen.FileName), text[m[3]:]), data)
}
