package merge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/outline"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/versions"
)

// triple is one line that both sides changed.
type triple struct {
	base, ours, theirs string
	name               string // its dotted key
	kind               outline.Kind
	prose              bool // only people read it
	scalar             bool // a key with a plain value on every side
	prefer             Side
}

// A lineRule returns the merged line, or the zero verdict.
type lineRule func(t triple) (string, verdict)

func (m *merger) triple(c *chunk) (triple, bool) {
	if c.base.len() != 1 || c.ours.len() != 1 || c.theirs.len() != 1 {
		return triple{}, false
	}
	b, o, t := c.base.from, c.ours.from, c.theirs.from
	key := m.base.Lines[b].Key
	return triple{
		base: m.base.Raw[b], ours: m.ours.Raw[o], theirs: m.theirs.Raw[t],
		name: m.base.Dotted(b), kind: m.Kind, prefer: m.Prefer,
		prose:  m.Kind == outline.Prose || m.base.Lines[b].Comment && m.ours.Lines[o].Comment && m.theirs.Lines[t].Comment,
		scalar: isScalar(m.base, b, key) && isScalar(m.ours.File, o, key) && isScalar(m.theirs.File, t, key),
	}, true
}

// isScalar reports whether line i gives key a plain value.
func isScalar(f *outline.File, i int, key string) bool {
	return key != "" && f.Lines[i].Key == key && !f.HasChildren(i) && (f.Kind != outline.Template || !strings.Contains(f.Raw[i], "{{"))
}

func onLine(merge lineRule) rule {
	return func(m *merger, c *chunk) bool {
		t, ok := m.triple(c)
		if !ok {
			return false
		}
		text, v := merge(t)
		return v.rule != "" && c.set([]line{{text, c.ours.from, c.theirs.from}}, v.outcome, v.rule, v.message)
	}
}

// pick merges one part of a line that at most one side changed.
func pick[T comparable](base, ours, theirs T) (T, bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

func cutIndent(text string) (indent, rest string) {
	rest = strings.TrimLeft(text, " \t")
	return text[:len(text)-len(rest)], rest
}

var actionPadding = regexp.MustCompile(`(\{\{-?)[ \t]*|[ \t]*(-?\}\})`)

// whitespace merges a line where one side changed only its indent, the space at
// its end, or the space just inside {{ and }}.
func whitespace(t triple) (string, verdict) {
	baseIndent, base := cutIndent(t.base)
	ourIndent, ours := cutIndent(t.ours)
	theirIndent, theirs := cutIndent(t.theirs)
	squeeze := func(text string) string {
		if t.kind == outline.Template {
			text = actionPadding.ReplaceAllString(text, "$1$2")
		}
		if t.prose {
			return strings.Join(strings.Fields(text), " ")
		}
		return strings.TrimSpace(text)
	}
	indent, ok := pick(baseIndent, ourIndent, theirIndent)
	text, agreed := pick(squeeze(base), squeeze(ours), squeeze(theirs))
	if !ok || !agreed {
		return "", verdict{}
	}
	if text == squeeze(theirs) {
		ours = theirs
	}
	// The argument of indent counts from the margin, and would have to move too.
	if baseIndent != indent && strings.Contains(ours, "indent ") {
		return "", verdict{}
	}
	return indent + ours, verdict{Resolved, "whitespace", "one side changed only the spacing of this line"}
}

// comment merges a YAML line where one side changed the value and the other the comment after it.
func comment(t triple) (string, verdict) {
	if !t.scalar {
		return "", verdict{}
	}
	var code, remark [3]string
	for i, text := range []string{t.base, t.ours, t.theirs} {
		code[i], remark[i] = outline.CutComment(strings.TrimRight(text, "\r\n"))
	}
	value, ok := pick(code[0], code[1], code[2])
	after, agreed := pick(remark[0], remark[1], remark[2])
	if !ok || !agreed {
		return "", verdict{}
	}
	ending := t.theirs[len(code[2])+len(remark[2]):]
	return value + after + ending, verdict{Resolved, "comment", "one side changed only the comment after " + t.name}
}

var pinnedDigest = regexp.MustCompile(`@sha256:[0-9a-f]{64}`)

// newVersion moves the version in our line where upstream changed nothing but that version.
func newVersion(t triple) (string, verdict) {
	// A digest may go with the version, as long as our line pins none.
	moves, only := versions.Moves(pinnedDigest.ReplaceAllString(t.base, ""), pinnedDigest.ReplaceAllString(t.theirs, ""))
	if !only || len(moves) != 1 || versions.HasDigest(t.ours) {
		return "", verdict{}
	}
	move := moves[0].Bare()
	if versions.Index(t.ours, move.New) >= 0 && versions.Index(t.ours, move.Old) < 0 && versions.Index(t.base, move.New) < 0 {
		return t.ours, verdict{Resolved, "version", "upstream moved to " + move.New + ", which our line already has"}
	}
	suffix := move.Suffix(t.ours)
	if versions.Index(t.ours, move.Old) < 0 || suffix != "" && !move.Plain() || versions.Index(t.theirs, move.Old) >= 0 {
		return "", verdict{}
	}
	if strings.ContainsAny(suffix, "0123456789") {
		return move.Apply(t.ours), verdict{Doubted, "version", fmt.Sprintf("moved our %s to %s with upstream, but its suffix may belong to the old version", move.Old+suffix, move.New+suffix)}
	}
	return move.Apply(t.ours), verdict{Resolved, "version", fmt.Sprintf("moved the version in our line from %s to %s with upstream", move.Old, move.New)}
}

var (
	proseToken    = regexp.MustCompile(`\s+|\S+`)
	templateToken = regexp.MustCompile(`(?s)\{\{.*?\}\}|\w+|.`)
	blockAction   = regexp.MustCompile(`\{\{-?\s*(?:if|else|with|range|end|define|block)\b|:=`)
)

// separateWords merges a line of prose where a word stands between the edits of the two sides.
func separateWords(t triple) (string, verdict) {
	isWord := func(token string) bool { return strings.TrimSpace(token) != "" }
	if text, ok := mergeTokens(t, proseToken, isWord); ok && t.prose {
		return text, verdict{Resolved, "words", "the two sides changed different words of this line"}
	}
	return "", verdict{}
}

// separateActions merges a value that is strung together from actions, where an
// action that neither side changed stands between their edits. An action is never split.
func separateActions(t triple) (string, verdict) {
	all := t.base + t.ours + t.theirs
	sameQuotes := func(text string) bool { return quotes(text) == quotes(t.base) }
	if t.kind != outline.Template || blockAction.MatchString(all) || !sameQuotes(t.ours) && !sameQuotes(t.theirs) {
		return "", verdict{}
	}
	// Quoting inside an action would end up inside the other side's text.
	if strings.Contains(all, "quote") || strings.Contains(all, "indent ") {
		return "", verdict{}
	}
	if text, ok := mergeTokens(t, templateToken, func(token string) bool { return strings.HasPrefix(token, "{{") }); ok {
		return text, verdict{Resolved, "actions", "the two sides changed different actions of this line"}
	}
	return "", verdict{}
}

// quotes returns the quotation marks of a line that are outside its actions.
func quotes(text string) string {
	tokens := templateToken.FindAllString(text, -1)
	return strings.Join(slices.DeleteFunc(tokens, func(token string) bool { return token != `"` && token != "'" }), "")
}

// mergeTokens makes the edits of both sides, if a token that divides stands between each two.
func mergeTokens(t triple, token *regexp.Regexp, divides func(string) bool) (string, bool) {
	base, ours, theirs := token.FindAllString(t.base, -1), token.FindAllString(t.ours, -1), token.FindAllString(t.theirs, -1)
	mine, other := diff.Lines(base, ours), diff.Lines(base, theirs)
	var out []string
	at := 0
	for len(mine)+len(other) > 0 {
		if len(mine) == 0 || len(other) > 0 && other[0].A0 < mine[0].A0 {
			mine, other, ours, theirs = other, mine, theirs, ours
		}
		e := mine[0]
		if len(other) > 0 && (other[0].A0 <= e.A1 || !slices.ContainsFunc(base[e.A1:other[0].A0], divides)) {
			return "", false
		}
		out = append(append(out, base[at:e.A0]...), ours[e.B0:e.B1]...)
		at, mine = e.A1, mine[1:]
	}
	return strings.Join(append(out, base[at:]...), ""), true
}

// preferred takes the side that the user chose for a scalar that both changed.
func preferred(t triple) (string, verdict) {
	ours, theirs := strings.TrimSpace(t.ours), strings.TrimSpace(t.theirs)
	ourIndent, _ := cutIndent(t.ours)
	theirIndent, _ := cutIndent(t.theirs)
	switch {
	case !t.scalar || t.prefer == Neither || ourIndent != theirIndent:
		return "", verdict{}
	case t.prefer == Ours:
		return t.ours, verdict{Resolved, "prefer", fmt.Sprintf("kept our `%s` over upstream's `%s`, as preferred", ours, theirs)}
	}
	return t.theirs, verdict{Resolved, "prefer", fmt.Sprintf("took upstream's `%s` over our `%s`, as preferred", theirs, ours)}
}

// preferredAddition is [preferred] for a key that both sides add at one point.
func preferredAddition(m *merger, c *chunk) bool {
	if c.base.len() > 0 || c.ours.len() != 1 || c.theirs.len() != 1 {
		return false
	}
	o, t := c.ours.from, c.theirs.from
	key := m.ours.Lines[o].Key
	scalar := !m.ours.Lines[o].Item && isScalar(m.ours.File, o, key) && isScalar(m.theirs.File, t, key)
	text, v := preferred(triple{ours: m.ours.Raw[o], theirs: m.theirs.Raw[t], scalar: scalar, prefer: m.Prefer})
	return v.rule != "" && c.set([]line{{text, o, t}}, v.outcome, v.rule, v.message)
}
