package gitrules

import (
	"bytes"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// setting is the value of an attribute, and the rule that gave it. An attribute that is set is "true".
type setting struct {
	value string
	rule  Rule
}

// Converts returns the rule that makes a clone's copy of a file differ from data, and the attribute that does it.
// It leaves out what depends on a user's own settings, such as core.autocrlf.
func (r *Rules) Converts(name string, data []byte) (rule Rule, attribute string, converts bool) {
	attributes := r.attributes(path.Join(r.project, name))
	text, eol := attributes["text"], attributes["eol"]
	crlf, lf := bytes.Count(data, []byte("\r\n")), bytes.Count(data, []byte("\n"))
	looksBinary := bytes.IndexByte(data, 0) >= 0 || bytes.Count(data, []byte("\r")) > crlf
	isText := text.value == "true" || text.value == "auto" && !looksBinary || text.value == "" && eol.value != ""
	switch {
	case isText && eol.value == "crlf":
		return eol.rule, "eol=crlf", lf > crlf
	case isText && crlf > 0 && text.value == "":
		return eol.rule, "eol=" + eol.value, true
	case isText && crlf > 0:
		return text.rule, "text", true
	case attributes["ident"].value == "true" && bytes.Contains(data, []byte("$Id$")):
		return attributes["ident"].rule, "ident", true
	}
	return Rule{}, "", false
}

func (r *Rules) attributes(name string) map[string]setting {
	attributes := map[string]setting{}
	for _, rule := range r.inForce(path.Dir(name), ".gitattributes") {
		words := strings.Fields(rule.text)
		if !matches(words[0], strings.TrimPrefix(name, rule.dir+"/")) {
			continue
		}
		for _, word := range words[1:] {
			key, value, hasValue := strings.Cut(word, "=")
			switch {
			case word == "binary":
				key, value = "text", "false"
			case word[0] == '-':
				key, value = word[1:], "false"
			case word[0] == '!':
				key = word[1:]
			case !hasValue:
				value = "true"
			}
			attributes[key] = setting{value, rule}
		}
	}
	return attributes
}

// matches applies a pattern of .gitattributes. Unlike in .gitignore, naming a folder does not name its files.
func matches(pattern, name string) bool {
	if !strings.Contains(pattern, "/") {
		name = path.Base(name)
	}
	pattern = strings.NewReplacer("[[:space:]]", " ", "{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(pattern, "/"))
	matched, _ := doublestar.Match(pattern, name) // git, too, lets a broken pattern match nothing
	return matched
}
