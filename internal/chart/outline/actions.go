package outline

import (
	"regexp"
	"strings"
)

// Actions is what the template actions of a line do to the blocks around it.
type Actions struct {
	Keyword string // the first of if, else, with, range, define, block and end
	Closes  int    // blocks that it ends or continues, of those open above it
	Opens   int    // blocks that it leaves open, of those it starts or continues
	Blocks  int    // the blocks around it
	Scopes  int    // the with and range blocks around it, each of which changes the dot
	Define  string // the define that it starts or is in
}

// scanner follows template actions from line to line.
type scanner struct {
	open   []string // keywords of the blocks that are open
	define string
	closer string // what ends the action or comment that is open
}

// scan fills in l.Actions, and reports whether the line starts inside an action.
func (s *scanner) scan(l *Line) (continued bool) {
	continued, l.Comment, l.Define = s.closer != "", s.closer == "*/", s.define
	l.Blocks = len(s.open)
	for _, keyword := range s.open {
		if keyword == "with" || keyword == "range" {
			l.Scopes++
		}
	}
	for rest := l.Text; ; {
		if s.closer != "" {
			var closed bool
			if _, rest, closed = strings.Cut(rest, s.closer); !closed {
				return continued
			}
			s.closer = ""
		}
		before, after, found := strings.Cut(rest, "{{")
		if !found {
			return continued
		}
		first := before == "" && rest == l.Text
		rest, s.closer = strings.TrimLeft(after, "- \t"), "}}"
		if strings.HasPrefix(rest, "/*") {
			s.closer, l.Comment = "*/", first && strings.Count(rest, "{{") == 0 || first && !strings.Contains(rest, "*/")
			continue
		}
		l.Comment = false
		s.keyword(l, rest)
	}
}

func (s *scanner) keyword(l *Line, action string) {
	word := action[:len(action)-len(strings.TrimLeft(action, "abcdefghijklmnopqrstuvwxyz"))]
	switch word {
	case "define", "block", "if", "with", "range":
		s.open = append(s.open, word)
		l.Opens++
	case "end", "else":
		if l.Opens == 0 {
			l.Closes++
		}
		if l.Opens = max(l.Opens-1, 0); word == "else" {
			l.Opens++
		} else {
			s.open = s.open[:max(len(s.open)-1, 0)]
		}
	default:
		return
	}
	if quoted := strings.SplitN(action, `"`, 3); word == "define" && len(quoted) == 3 {
		s.define, l.Define = quoted[1], quoted[1]
	} else if len(s.open) == 0 {
		s.define = ""
	}
	if l.Keyword == "" {
		l.Keyword = word
	}
}

// Unmatched counts the blocks that lines end without starting, and start without ending.
func Unmatched(lines []Line) (closes, opens int) {
	for _, l := range lines {
		closes += max(l.Closes-opens, 0)
		opens = max(opens-l.Closes, 0) + l.Opens
	}
	return closes, opens
}

// Balanced reports whether lines end every block that they start, and no other.
func Balanced(lines []Line) bool {
	closes, opens := Unmatched(lines)
	return closes+opens == 0
}

var (
	dot    = regexp.MustCompile(`\{\{(?:[^}]*[\s(|])?\.(?:[A-Z]|[\s)}])`)
	call   = regexp.MustCompile(`\b(?:include|template)\s+"([^"]+)"`)
	define = regexp.MustCompile(`define\s+"([^"]+)"`)
)

// UsesRoot reports whether an action in text reads the dot itself or one of Helm's objects from it.
func UsesRoot(text string) bool { return dot.MatchString(text) }

// Calls returns the defines that text includes.
func Calls(text string) []string {
	var names []string
	for _, m := range call.FindAllStringSubmatch(text, -1) {
		names = append(names, m[1])
	}
	return names
}

// Defines returns the names that a template defines.
func Defines(data []byte) []string {
	var names []string
	for _, m := range define.FindAllSubmatch(data, -1) {
		names = append(names, string(m[1]))
	}
	return names
}
