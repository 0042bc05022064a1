package credentials

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// fromNetrc ignores the `default` entry, which would go to any host that an upstream names.
func (e Env) fromNetrc(u *url.URL) Login {
	text, _ := readOptional(cmp.Or(e("NETRC"), below(e.home(), ".netrc")))
	if text == nil {
		text, _ = readOptional(below(e.home(), "_netrc"))
	}
	var login Login
	found := false
	for words := netrcWords(string(text)); len(words) > 1; words = words[2:] {
		switch key, value := words[0], words[1]; {
		case key == "default", key == "machine" && found:
			return login
		case key == "machine":
			found = strings.EqualFold(value, u.Hostname()) || strings.EqualFold(value, u.Host)
		case key == "login" && found:
			login.User = value
		case key == "password" && found:
			login.Password = value
		}
	}
	return login
}

// netrcWords splits the file, leaving out comments and macros.
func netrcWords(text string) []string {
	word, escape := regexp.MustCompile(`"(?:\\.|[^"\\])*"|\S+`), regexp.MustCompile(`\\(.)`)
	var words []string
	inMacro := false
	for line := range strings.Lines(text) {
		if inMacro {
			inMacro = strings.TrimSpace(line) != ""
			continue
		}
		for _, w := range word.FindAllString(line, -1) {
			isKey := len(words)%2 == 0
			if inMacro = isKey && w == "macdef"; inMacro || isKey && w[0] == '#' {
				break
			}
			if len(w) > 1 && w[0] == '"' && w[len(w)-1] == '"' {
				w = escape.ReplaceAllString(w[1:len(w)-1], "$1")
			}
			words = append(words, w)
		}
	}
	return words
}
