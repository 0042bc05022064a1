package report

import (
	"regexp"
	"strings"
)

var (
	backticks = regexp.MustCompile("`+")
	// markup finds what Markdown or GitHub would act on: emphasis, HTML, a link, a mention, an emoji.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$@#]|://|www\\.|:[\\w+-]+:|^([-+]+|\\d+[.)])$")
)

// inline writes a message as Markdown. What it has in backticks becomes one code span, and so does
// each other word that would be read as markup.
func inline(text string) string {
	var words []string
	for text = strings.TrimLeft(Printable(text), " "); text != ""; text = strings.TrimLeft(text, " ") {
		before, quoted, after := "", "", ""
		if end := quoteEnd(strings.TrimPrefix(text, "(")); end > 0 {
			before, _, _ = strings.Cut(text, "`")
			quoted, text = text[len(before):len(before)+end], text[len(before)+end:]
			quoted = code(unquote(quoted))
		}
		after, text, _ = strings.Cut(text, " ")
		if markup.MatchString(after) {
			if after = code(after); quoted != "" { // two spans must not touch
				after = " " + after
			}
		}
		words = append(words, before+quoted+after)
	}
	return strings.Join(words, " ")
}

// quoteEnd returns the length of the quote in backticks that text starts with, or 0.
// Template text has quotes in backticks of its own, so they nest: one opens after a space and before a word.
func quoteEnd(text string) int {
	if !strings.HasPrefix(text, "`") {
		return 0
	}
	depth := 0
	for _, run := range backticks.FindAllStringIndex(text, -1) {
		start, end := run[0], run[1]
		opens := start == 0 ||
			strings.ContainsAny(text[start-1:start], " ({") && end < len(text) &&
				!strings.ContainsAny(text[end:end+1], " .,;:)")
		if opens {
			depth += end - start
		} else if depth -= end - start; depth <= 0 {
			return end
		}
	}
	return 0
}

// unquote removes a quote's backticks: one on each side, or more where spaces set them off as in Markdown.
func unquote(quoted string) string {
	ticks := backticks.FindString(quoted)
	if inner, ok := strings.CutPrefix(quoted, ticks+" "); ok && len(ticks) > 1 {
		return strings.TrimSuffix(inner, " "+ticks)
	}
	return quoted[1 : len(quoted)-1]
}

// delimiter returns a run of backticks that is longer than any in text.
func delimiter(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func code(text string) string {
	ticks := delimiter(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + Printable(text) + ticks
}
