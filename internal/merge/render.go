package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

const bom = "\xef\xbb\xbf"

// form is what a file has besides its lines. Each part is merged on its own.
type form struct {
	newline         string
	bom, unfinished bool
	converted       bool // one side changed the line endings
	edges           bool // one side changed the byte order mark or the final newline
}

// normalize gives three texts the same line endings, a final one, and no byte
// order mark. It returns the form that the result must take.
func normalize(base, ours, theirs []byte) ([3][]byte, form) {
	texts := [3][]byte{base, ours, theirs}
	var forms [3]form
	for i, text := range texts {
		texts[i], forms[i].bom = bytes.CutPrefix(text, []byte(bom))
		forms[i].newline = textfile.Newline(text)
		forms[i].unfinished = len(texts[i]) > 0 && !bytes.HasSuffix(text, []byte("\n"))
	}
	var f form
	f.newline, _ = pick(forms[0].newline, forms[1].newline, forms[2].newline)
	f.bom, _ = pick(forms[0].bom, forms[1].bom, forms[2].bom)
	f.unfinished, _ = pick(forms[0].unfinished, forms[1].unfinished, forms[2].unfinished)
	for i := range texts {
		f.edges = f.edges || forms[i].bom != f.bom || forms[i].unfinished != f.unfinished
		if forms[i].newline != f.newline {
			f.converted = true
			texts[i] = bytes.ReplaceAll(texts[i], []byte("\r\n"), []byte("\n"))
			texts[i] = bytes.ReplaceAll(texts[i], []byte("\n"), []byte(f.newline))
		}
		if forms[i].unfinished {
			texts[i] = slices.Concat(texts[i], []byte(f.newline))
		}
	}
	return texts, f
}

// join is the reverse of normalize.
func (f form) join(lines []string) []byte {
	text := strings.Join(lines, "")
	if f.unfinished {
		text = strings.TrimSuffix(text, f.newline)
	}
	if f.bom {
		text = bom + text
	}
	return []byte(text)
}

func (m *merger) render(f form) Result {
	var r Result
	var plain, marked []string
	var origin []line
	for _, c := range m.chunks {
		var lines []string
		for _, l := range c.result {
			lines = append(lines, l.text)
		}
		base, ours, theirs := c.base.raw(m.base), c.ours.raw(m.ours.File), c.theirs.raw(m.theirs.File)
		note := Note{Kind: c.kind, Line: len(plain) + 1, Rule: c.rule, Message: c.message, Fix: c.fix()}
		plain, origin = append(plain, lines...), append(origin, c.result...)
		if c.kind == Conflict {
			note.Line, note.Detail = len(marked)+1, showBothSides(base, ours, theirs)
			note.Decision = m.decisionFor(c)
			lines = m.Labels.Mark(base, ours, theirs, f.newline)
		} else if c.rule != "" {
			note.Detail = cmp.Or(c.dropped, diff.Show(theirs, lines))
			m.completeQuestion(&note, c)
		}
		if marked = append(marked, lines...); c.rule != "" {
			r.Notes = append(r.Notes, note)
		}
	}
	for _, n := range m.early {
		n.Line = 1 + slices.IndexFunc(origin, func(l line) bool {
			return n.side == Ours && l.ours >= n.at || n.side == Theirs && l.theirs >= n.at
		})
		r.Notes = append(r.Notes, n.Note)
	}
	touched := func(c *chunk) bool {
		return len(c.mine) > 0 && c.rule == "" && (c.base.from == 0 || c.base.to == len(m.base.Raw))
	}
	if f.converted || f.edges && slices.ContainsFunc(m.chunks, touched) {
		const message = "merged across a change of line endings"
		r.Notes = append(r.Notes, Note{Kind: Resolved, Rule: "line-endings", Message: message})
	}
	if r.Data = f.join(plain); m.conflicted() {
		// A marker must start its line, and the last one must end its own.
		f.bom = f.bom && !strings.HasPrefix(marked[0], "<<<<<<<")
		f.unfinished = f.unfinished && !strings.HasPrefix(marked[len(marked)-1], ">>>>>>>")
		r.Marked = f.join(marked)
	}
	return r
}

// showBothSides returns what the patch and what upstream do to the same lines.
func showBothSides(base, ours, theirs []string) (text string) {
	if edit := diff.Show(base, ours); edit != "" {
		text = "the patch:\n" + edit
	}
	if edit := diff.Show(base, theirs); edit != "" {
		text += "upstream:\n" + edit
	}
	return text
}

// completeQuestion adds what could answer a question about c.
func (m *merger) completeQuestion(note *Note, c *chunk) {
	switch {
	case c.kind != Question:
	case c.rule == "other-image":
		note.Decision = Decision{m.commonKey(c), Ours}
	case c.rule == "version":
		t, _ := m.triple(c)
		move, _ := upstreamVersion(t)
		note.Release = move.New
	}
}

// OrPrefer ends the fix of a conflict that a preferred side would resolve.
const OrPrefer = ", or bump with --prefer ours or --prefer upstream"

// fix says what a person should do about a ruling. It is empty where nothing is needed.
func (r ruling) fix() string {
	switch {
	case r.kind == Conflict && (r.rule == "scalar" || r.rule == "version"):
		return "keep one value and remove the markers" + OrPrefer
	case r.kind == Conflict:
		return "write the lines as they should be, and remove the markers"
	case r.kind != Question:
		return ""
	case r.rule == RemovedRule:
		return RemovedFix
	}
	return "check that this version exists and is the one you want; if not, edit the line and capture it"
}

// Mark returns one conflict with diff3 markers. Every line must have its ending.
func (l Labels) Mark(base, ours, theirs []string, newline string) []string {
	return slices.Concat(
		[]string{"<<<<<<< " + l.Ours + newline}, ours,
		[]string{"||||||| " + l.Base + newline}, base,
		[]string{"=======" + newline}, theirs,
		[]string{">>>>>>> " + l.Theirs + newline})
}
