package effect

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// word matches a run of letters, a number or a version.
var word = regexp.MustCompile(`\pL+|\d+(\.\d+)*`)

func wordsOf(texts ...string) []string {
	return word.FindAllString(strings.ToLower(strings.Join(texts, " ")), -1)
}

// joinedWords is equal for names that differ only in case and punctuation, as --log-level and LOG_LEVEL do.
func joinedWords(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// isPlain reports whether a value is so common that finding it somewhere means nothing.
func isPlain(value string) bool {
	return slices.Contains([]string{"", "true", "false", "0", "1"}, value)
}

// closest returns the text that has the most words of value.
func closest(value string, texts []string) string {
	shared := func(text string) int { return len(intersect(wordsOf(value), wordsOf(text))) }
	return slices.MaxFunc(texts, func(a, b string) int { return shared(a) - shared(b) })
}

// Words are those of a patch or an override, in lower case.
type Words map[string]bool

// WordsOf returns the words of a text.
func WordsOf(text string) Words {
	set := Words{}
	for _, w := range wordsOf(text) {
		set[w] = true
	}
	return set
}

func (set Words) hasAll(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool { return !set[w] })
}

// SpellOut reports whether the words have all that a value brings to the field of an edit, or name a field that the
// edit adds.
func (set Words) SpellOut(e Edit, value string) bool {
	own := minus(wordsOf(value), wordsOf(e.Removed...))
	if !isPlain(value) && set.hasAll(own) {
		return true
	}
	return set.hasAll(wordsOf(e.Name())) && (len(e.Removed) == 0 || set.hasAll(own))
}
