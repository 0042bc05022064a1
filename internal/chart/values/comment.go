package values

import (
	"regexp"
	"slices"
	"strings"
)

// Comment is a description in the style of helm-docs, with its tags.
type Comment struct {
	Description  string
	Default      string
	Section      string
	ValueType    string
	NotationType string
}

const descriptionMark = "# --"

var (
	namedStart  = regexp.MustCompile(`^\s*#\s*(\S.*?)\s+--(?:\s+|$|(\W))`)
	typePrefix  = regexp.MustCompile(`^\(([^)]+)\)\s*`)
	notationTag = regexp.MustCompile(`^\s+@notationType\s+--\s+(.*)`)
	flagLine    = regexp.MustCompile(`^# --\w`)
	banner      = regexp.MustCompile(`^# ---.*\s--|^# --.*\s--+\s*$`)
)

// readAttached reads the `# -- text` description in the comment above a key.
func readAttached(comment string) Comment {
	if !strings.Contains(comment, descriptionMark) {
		return Comment{}
	}
	lines := strings.Split(comment, "\n")
	start := lastStart(lines)
	if start < 0 || banner.MatchString(lines[start]) {
		return Comment{}
	}
	return readComment(lines[start][len(descriptionMark):], lines[start+1:])
}

// lastStart finds the line that starts the description. A line such as
// `# --verbose` continues a description where there is one.
func lastStart(lines []string) int {
	start, sure := -1, false
	for i, line := range lines {
		if !strings.HasPrefix(line, descriptionMark) {
			continue
		}
		if flag := flagLine.MatchString(line); !flag || !sure {
			start, sure = i, !flag
		}
	}
	return start
}

func readComment(first string, rest []string) Comment {
	var c Comment
	first = strings.TrimLeft(first, " \t")
	if m := typePrefix.FindStringSubmatch(first); m != nil {
		c.ValueType, first = m[1], first[len(m[0]):]
	}
	parts, separator := []string{first}, " "
	for _, line := range rest {
		text, isComment := commentText(line)
		if !isComment {
			continue
		}
		if value, ok := strings.CutPrefix(text, " @default -- "); ok {
			c.Default = value
		} else if value, ok := strings.CutPrefix(text, " @section -- "); ok {
			c.Section = value
		} else if m := notationTag.FindStringSubmatch(text); m != nil {
			c.NotationType = m[1]
		} else if trimmed := strings.TrimLeft(text, " \t"); trimmed == text {
			parts = append(parts, separator, text)
		} else if strings.HasPrefix(trimmed, "@raw") && separator == " " {
			separator = "\n"
		} else {
			parts = append(parts, separator, text[1:])
		}
	}
	c.Description = strings.Join(parts, "")
	return c
}

// commentText returns what follows the # of a line that holds only a comment.
func commentText(line string) (string, bool) {
	return strings.CutPrefix(strings.TrimLeft(line, " \t"), "#")
}

// readDescribed collects the `# a.b -- text` comments. One runs up to the next
// line that is not a comment, and counts only if there is such a line.
func (f *File) readDescribed() {
	f.Described = map[string]Comment{}
	lines := slices.Clone(f.lines)
	for _, b := range f.blocks {
		for i := b.first; i <= b.last; i++ {
			lines[i] = "\x00"
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "\x00" })
	if last := len(lines) - 1; last >= 0 && lines[last] == "" {
		lines = lines[:last]
	}
	for i := 0; i < len(lines); i++ {
		path, first, ok := namedDescription(lines[i])
		if !ok {
			continue
		}
		start := i + 1
		for i < len(lines) && isComment(lines[i]) {
			i++
		}
		if rest := lines[start:i]; i < len(lines) && lastStart(rest) < 0 {
			f.Described[path] = readComment(first, rest)
		}
	}
}

func namedDescription(line string) (path, text string, ok bool) {
	if !strings.Contains(line, "--") {
		return "", "", false
	}
	m := namedStart.FindStringSubmatch(line)
	if m == nil {
		return "", "", false
	}
	return m[1], m[2] + line[len(m[0]):], true
}

func isComment(line string) bool {
	_, ok := commentText(line)
	return ok
}

// Description returns what any dialect of docs comments says about n.
func (f *File) Description(n *Node) string {
	switch {
	case f.Described[n.Path].Description != "":
		return f.Described[n.Path].Description
	case n.Comment.Description == "" && n.Param != nil:
		return n.Param.Description
	}
	return n.Comment.Description
}

// Remark returns the last paragraph of the ordinary comment above n, without tags.
func (n *Node) Remark() string {
	comment := WithoutAnnotations(n.Head.HeadComment)
	var lines []string
	for line := range strings.SplitSeq(comment, "\n") {
		text := strings.TrimSpace(strings.TrimLeft(line, "#"))
		if line == "" {
			lines = nil
		} else if !strings.HasPrefix(text, "@") && !strings.HasPrefix(text, "yaml-language-server:") {
			lines = append(lines, text)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
