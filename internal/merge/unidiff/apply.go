package unidiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

const fixMismatch = "use the upstream version that the patch was made for and bump from there, or edit the patch"

// Apply makes the change of s in t, and reports whether a hunk was found away
// from its stated line. Copies read from original, the tree before the patch.
func (s *Section) Apply(t, original tree.Tree) (moved bool, err *Error) {
	source, target := s.sourceAndTarget(t)
	old := Lookup(t, source)
	if s.action == duplicate && Lookup(original, source) != nil {
		old = Lookup(original, source)
	}
	fail := func(name, cause string) (bool, *Error) {
		return false, &Error{Line: s.Line, Path: name, Cause: cause, Fix: fixMismatch}
	}
	switch {
	case old == nil && s.action != create:
		return fail(source, "the file does not exist")
	case s.action == create && len(content(old)) > 0, source != target && Lookup(t, target) != nil:
		return fail(target, "the patch creates the file, but it already exists")
	}
	var data []byte
	if s.binary != nil {
		var cause error
		if data, cause = s.binary.apply(old); cause != nil {
			return fail(source, cause.Error())
		}
	} else if data, moved, err = s.applyHunks(content(old)); err != nil {
		err.Path = source
		return false, err
	}
	if s.action == remove && len(data) > 0 {
		return fail(source, "the patch deletes the file, but the file has other lines too")
	}
	if s.action == remove || s.action == unduplicate || s.action == rename {
		delete(t, source)
	}
	if s.action != remove && s.action != unduplicate {
		keepsMode := s.newMode == unstated && old != nil
		t[target] = tree.File{Data: data, Executable: s.newMode == executable || keepsMode && old.Executable}
	}
	return moved || target != s.New, nil
}

// sourceAndTarget returns the path to read and the path to write.
func (s *Section) sourceAndTarget(t tree.Tree) (source, target string) {
	switch {
	case s.action == rename || s.action == duplicate:
		return s.Old, s.New
	case Lookup(t, s.New) == nil && Lookup(t, s.Old) != nil:
		return s.Old, s.Old
	}
	return s.New, s.New
}

func (s *Section) applyHunks(data []byte) (result []byte, moved bool, err *Error) {
	if len(s.hunks) == 0 {
		return data, false, nil
	}
	lines := diff.Split(data)
	// A patch saved with CRLF no longer says which endings its target has.
	restoreCR := s.CRLF && textfile.Newline(data) == "\r\n"
	result = make([]byte, 0, len(data)+len(s.Text))
	done, offset := 0, 0
	for i, h := range s.hunks {
		if restoreCR {
			h.old, h.new = withCR(h.old), withCR(h.new)
		}
		at := h.locate(lines, h.oldStart+offset, done)
		if at < 0 {
			return nil, false, h.explain(i+1, lines)
		}
		offset = at - h.oldStart
		moved = moved || offset != 0
		result = appendLines(appendLines(result, lines[done:at+h.before]), h.new[h.before:len(h.new)-h.after])
		done = at + len(h.old) - h.after
	}
	return appendLines(result, lines[done:]), moved, nil
}

// appendLines ends an unfinished line before it adds another.
func appendLines(data []byte, lines []string) []byte {
	for _, line := range lines {
		if len(data) > 0 && data[len(data)-1] != '\n' {
			data = append(data, '\n')
		}
		data = append(data, line...)
	}
	return data
}

// locate returns the match nearest to guess that changes nothing above done, or -1.
// As in GNU patch, context that is short on one side ties a hunk to that end of the file.
func (h hunk) locate(lines []string, guess, done int) int {
	first, last := max(done-h.before, 0), len(lines)-len(h.old)
	switch {
	case h.before < h.after && h.oldStart == 0:
		last = min(last, 0)
	case h.after < h.before:
		first = max(first, last)
	}
	start := max(first, min(guess, last))
	for n := 0; start+n <= last || start-n >= first; n++ {
		for _, at := range [...]int{start + n, start - n} {
			// Going up, even the context must stay below the last change.
			if first <= at && at <= last && at >= min(guess, done) && slices.Equal(lines[at:at+len(h.old)], h.old) {
				return at
			}
		}
	}
	return -1
}

// explain names the usual reasons why the nth hunk matches nowhere.
func (h hunk) explain(n int, lines []string) *Error {
	err := &Error{Line: h.line, Fix: fixMismatch}
	err.Cause = fmt.Sprintf("hunk %d does not match the file at or around line %d", n, h.oldStart+1)
	found := func(want, lines []string) bool {
		return len(want) > 0 && hunk{old: want}.locate(lines, 0, 0) >= 0
	}
	switch {
	case found(h.new, lines):
		err.Cause += ": the file already has this change"
		err.Fix = "remove the hunk from the patch"
	case !found(h.old, lines) && found(withCR(h.old), withCR(lines)):
		err.Cause += ": one has CRLF line endings and the other LF"
		err.Fix = "restore the line endings, and mark both as -text in .gitattributes so that git leaves them alone"
	}
	return err
}

func withCR(lines []string) []string {
	out := slices.Clone(lines)
	for i, line := range lines {
		if text, ok := strings.CutSuffix(line, "\n"); ok {
			out[i] = strings.TrimSuffix(text, "\r") + "\r\n"
		}
	}
	return out
}
