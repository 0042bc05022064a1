package unidiff

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/text/diff"
)

const (
	remake    = "make the patch again with git diff or diff -u"
	recount   = "correct the counts in the @@ line, or " + remake
	signature = "-- "
)

var (
	hunkHeader = regexp.MustCompile(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@`)
	noContent  = regexp.MustCompile(`^(?:Binary files|Files) .* and .* differ$`)
	mailStart  = regexp.MustCompile(`^From [0-9a-f]{40,} `)
)

type parser struct {
	lines []string
	at    int
	strip int
}

// Parse splits UTF-8 text into its sections and the free text after the last.
// Strip is how many leading segments each path loses.
func Parse(text []byte, strip int) (sections []*Section, trailer string, err *Error) {
	p := &parser{lines: diff.Split(text), strip: strip}
	var last *Section
	for {
		start := p.at
		if err := p.skipText(last); err != nil {
			return nil, "", err
		}
		lead := p.since(start)
		if p.at == len(p.lines) && last == nil {
			return nil, "", &Error{Line: 1, Cause: "the file is not a unified diff", Fix: remake + ", or remove the file"}
		}
		if p.at == len(p.lines) {
			return sections, lead, nil
		}
		if last, err = p.section(); err != nil {
			return nil, "", err
		}
		last.Lead = lead
		sections = append(sections, last)
	}
}

// peek returns the line n below the current one, without its ending.
func (p *parser) peek(n int) string {
	if p.at+n >= len(p.lines) {
		return ""
	}
	return strings.TrimRight(p.lines[p.at+n], "\r\n")
}

func (p *parser) since(start int) string { return strings.Join(p.lines[start:p.at], "") }

func (p *parser) fail(cause, fix string) *Error {
	return &Error{Line: min(p.at+1, len(p.lines)), Cause: cause, Fix: fix}
}

func (p *parser) atNames(n int) bool {
	return strings.HasPrefix(p.peek(n), "--- ") && strings.HasPrefix(p.peek(n+1), "+++ ")
}

func (p *parser) atSection() bool {
	line := p.peek(0)
	return strings.HasPrefix(line, "diff --git ") || p.atNames(0) || strings.HasPrefix(line, "diff ") && p.atNames(1)
}

// skipText passes over the free text after a section. What looks like a change
// is refused, or noted where git and patch would both drop it without a word.
func (p *parser) skipText(last *Section) *Error {
	afterHunk := last != nil
	for ; p.at < len(p.lines) && !p.atSection(); p.at++ {
		switch line := p.peek(0); {
		case line == signature || line == "--" && strings.Contains(p.peek(1), ".") || mailStart.MatchString(line):
			afterHunk = false
		case strings.HasPrefix(line, "<<<<<<< "):
			return p.fail("the patch holds conflict markers", "finish the merge")
		case strings.HasPrefix(line, "@@ -"):
			return p.fail("this hunk follows neither a file header nor a complete hunk", recount)
		case noContent.MatchString(line):
			return p.fail("the patch names a binary file but lacks its content", fixBinary)
		case afterHunk && strings.TrimSpace(line) != "" && strings.ContainsAny(line[:1], "+- "):
			last.Surplus = p.fail("the lines from here on are past the end of their hunk, and are not applied",
				"correct the counts in the @@ line above, or delete those lines")
			last.Surplus.Path, afterHunk = last.New, false
		}
	}
	return nil
}

func (p *parser) section() (*Section, *Error) {
	start := p.at
	s := &Section{Line: start + 1, CRLF: strings.HasSuffix(p.lines[start], "\r\n")}
	err := p.header(s)
	for err == nil && strings.HasPrefix(p.peek(0), "@@") {
		err = p.hunk(s)
	}
	if err == nil && p.peek(0) == binaryMarker {
		err = p.binary(s, start)
	}
	if err != nil {
		err.Path = s.New
		return nil, err
	}
	hasContent := len(s.hunks) > 0 || s.binary != nil
	if !hasContent && s.action == modify && s.oldMode == s.newMode && !noContent.MatchString(p.peek(0)) {
		return nil, &Error{Line: s.Line, Path: s.New, Cause: "no change follows this file header", Fix: remake}
	}
	// Without timestamps, only its hunk shows that diff -N saw a new file.
	if !s.Style.Git && s.action == modify && len(s.hunks) == 1 && len(s.hunks[0].old) == 0 && s.hunks[0].oldStart == 0 {
		s.action = create
	}
	s.Text = p.since(start)
	return s, nil
}

func (p *parser) hunk(s *Section) *Error {
	m := hunkHeader.FindStringSubmatch(p.peek(0))
	if m == nil {
		return p.fail("cannot read this hunk header", remake)
	}
	h := hunk{line: p.at + 1}
	var oldCount, newCount int
	h.oldStart, oldCount = lineRange(m[1], m[2])
	h.newStart, newCount = lineRange(m[3], m[4])
	changed := false
	for p.at++; len(h.old) < oldCount || len(h.new) < newCount; {
		at := p.at
		mark, text := p.hunkLine(s.CRLF)
		if mark != '+' {
			h.old = append(h.old, text)
		}
		if mark != '-' {
			h.new = append(h.new, text)
		}
		switch {
		case mark == 0 || len(h.old) > oldCount || len(h.new) > newCount:
			p.at = at
			return p.fail(fmt.Sprintf("the hunk at line %d does not have the %d old and %d new lines that it announces",
				h.line, oldCount, newCount), recount)
		case mark != ' ':
			changed, h.after = true, 0
		case changed:
			h.after++
		default:
			h.before++
		}
	}
	if !changed {
		return &Error{Line: h.line, Cause: "this hunk changes nothing", Fix: recount}
	}
	s.hunks = append(s.hunks, h)
	return nil
}

// lineRange turns "start,count" into an index and a count. An empty range names the line before it.
func lineRange(start, count string) (index, n int) {
	index, _ = strconv.Atoi(start)
	if n = 1; count != "" {
		n, _ = strconv.Atoi(count)
	}
	if n > 0 {
		index = max(index-1, 0)
	}
	return index, n
}

// hunkLine reads one line of a hunk. The mark is 0 where there is none.
func (p *parser) hunkLine(crlf bool) (mark byte, text string) {
	if p.at == len(p.lines) {
		return 0, ""
	}
	line := p.lines[p.at]
	if crlf {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	}
	if !strings.HasSuffix(line, "\n") {
		line += "\n"
	}
	switch line[0] {
	case ' ', '+', '-':
		mark, text = line[0], line[1:]
	case '\n', '\r', '\t': // an editor dropped the space
		mark, text = ' ', line
	default:
		return 0, ""
	}
	if p.at++; strings.HasPrefix(p.peek(0), `\`) {
		text = strings.TrimSuffix(text, "\n")
		p.at++
	}
	return mark, text
}
