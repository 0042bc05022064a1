package manifest

import (
	"strings"
	"unicode"
)

// minSplit is the size from which a document is worth parsing in sections.
const minSplit = 8 << 10

// Sections cuts a large document before each top-level key. Two renders of a CRD
// often differ in an annotation alone, and then share the section with its schema.
func Sections(text string) []string {
	if len(text) < minSplit || strings.Contains(text, "\n...") {
		return []string{text}
	}
	var sections []string
	start, at, inMap := 0, 0, false
	for line := range strings.Lines(text) {
		isKey := line[0] < unicode.MaxASCII && unicode.IsLetter(rune(line[0]))
		switch {
		case isKey && inMap:
			sections, start = append(sections, text[start:at-1]), at
		case isKey:
			inMap = true
		case !inMap && line[0] != '#' && strings.TrimSpace(line) != "":
			return []string{text} // not a plain block map
		}
		at += len(line)
	}
	return append(sections, text[start:])
}

// Join returns the document that text is, given its parsed [Sections]. Where they
// do not stand alone, as when an alias leads from one to another, it parses the whole.
func Join(text string, sections []*Document) *Document {
	if len(sections) == 1 {
		return sections[0]
	}
	whole := &Document{}
	for _, section := range sections {
		if section.Err != nil || len(section.Repeated) > 0 {
			return Parse(text)
		}
		for key, value := range section.Data {
			if _, repeated := whole.Data[key]; repeated {
				return Parse(text)
			}
			if whole.Data == nil {
				whole.Data = map[string]any{}
			}
			whole.Data[key] = value
		}
	}
	return whole
}
