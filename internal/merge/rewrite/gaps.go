package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/merge"
	"github.com/chartkit/chartkit/internal/template/outline"
	"github.com/chartkit/chartkit/internal/text/diff"
)

// findGaps notes upstream's new lines that the patch would probably have changed, and that were left alone.
func (c *carrier) findGaps(t *source) {
	old := map[string]int{}
	for _, e := range t.toTheirs().Edits {
		for i := e.A0; i < e.A1; i++ {
			if ours, _ := t.ourLine(i); ours == t.base().Raw[i] {
				old[t.base().Lines[i].Text]++
			}
		}
	}
	for _, e := range t.toTheirs().Edits {
		for j := e.B0; j < e.B1; j++ {
			l, text := t.theirs().Lines[j], t.theirs().Raw[j]
			if old[l.Text]--; old[l.Text] >= 0 || l.IsBlank() {
				continue // it only moved, and the patch left it alone before
			}
			var was outline.Line
			if e.Paired {
				was = t.base().Lines[e.A0]
			}
			now := text
			if lines := c.newTheirs[t]; lines != nil {
				now = lines[j]
			}
			note := merge.Note{
				Path: t.Path, Line: j + 1, Rule: noteRule,
				Fix: "if the patch should cover it, edit the line and capture it",
			}
			c.missedName(&note, l, was, now, now != text)
			if c.missedRule(&note, t, was.Text, now, now != text); note.Message != "" {
				note.Detail = cmp.Or(note.Detail, diff.Show(nil, []string{now}))
				c.notes = append(c.notes, note)
			}
		}
	}
}

// kindOfGap returns the kind of note on a line that was left alone. That shows the patch to be half done only
// where it makes the edit again and again, and without exception.
func kindOfGap(isSystematic bool) merge.Kind {
	if isSystematic {
		return merge.Gap
	}
	return merge.Question
}

// missedRule describes a site in text, the note's line, that the line did not have before, if there is one.
// Once a line is rewritten, only a stated rule can have a site left in it.
func (c *carrier) missedRule(note *merge.Note, t *source, before, text string, rewritten bool) {
	l := t.theirs().Lines[note.Line-1]
	for _, r := range c.rules {
		hits := r.find(text)
		if r.stated && !strings.Contains(r.from+r.to, "$.") || len(hits) == 0 && note.Message != "" {
			hits = r.find(strings.ReplaceAll(text, "$.", " .")) // a site may read the root from $
		}
		if len(hits) == 0 || rewritten && !r.stated || len(r.find(before)) > 0 || c.isHelper(r, l) {
			continue
		}
		if r.isLeftToLaterPatch(t) {
			note.Message = ""
			return
		}
		note.Kind = kindOfGap(r.stated || r.made > 1 && r.missed == 0)
		why := "the evidence is too weak to rewrite it"
		switch {
		case r.proven && !r.stated && r.ext != path.Ext(t.Path):
			why = "it is in another kind of template"
		case r.proven && !c.extend:
			why = "extending is turned off"
		case r.proven:
			why = "what stands around it is unlike the other sites"
		}
		if edited := suggest(l, text, hits); edited != "" {
			lines := diff.Split(t.Theirs)
			lines[note.Line-1] = edited
			if fault := outline.Check(outline.Template, []byte(strings.Join(lines, ""))); fault == nil {
				edit := finding.Edit{Line: note.Line, Old: text, New: edited}
				note.Suggestions, note.Detail = []finding.Edit{edit}, merge.ShowEdit(edit)
			} else {
				why = "the same edit would not parse here: " + fault.Cause
			}
		}
		note.Message = fmt.Sprintf("upstream has a new site for %s, but %s", r, why)
		return
	}
}

// suggest returns text, which is the line l, with the substitutions at hits. Where the dot is not the root,
// they read it from $. The result is empty if a site is so unlike the others that the edit would be wrong.
func suggest(l outline.Line, text string, hits []hit) string {
	for _, h := range slices.Backward(hits) {
		replacement := h.replacement()
		if strings.HasSuffix(text[:h.start], "$") {
			h.start -= len("$")
		}
		switch {
		case h.partial || h.isInsideValue(text):
			return ""
		case strings.Contains(text[h.start:h.end], "$."):
			replacement = fromDollar(replacement)
		case h.lacksRoot(l) && l.Define != "":
			return "" // $ is the define's argument, which need not be the root
		case h.lacksRoot(l):
			replacement = fromDollar(replacement)
		}
		text = text[:h.start] + replacement + text[h.end:]
	}
	return text
}

// missedName describes what the new line l shares with lines that the patch always changes. Text is the line as
// it now stands, and was is the line that it came from. A rewritten line counts only for a name that is left in it.
func (c *carrier) missedName(note *merge.Note, l, was outline.Line, text string, rewritten bool) {
	isDone := func(r *Rule) bool {
		return strings.Contains(l.Text, r.anchor) && (r.after.MatchString(l.Text) || c.isHelper(r, l))
	}
	if !c.replacedNames.any(func(name string) bool { return strings.Contains(l.Text, strings.Trim(name, `":`)) }) {
		return
	}
	now := namesIn(l)
	if len(now) == 0 || slices.ContainsFunc(c.rules, isDone) {
		return
	}
	old, best, most := namesIn(was), "", 0
	for _, name := range slices.Sorted(maps.Keys(now)) {
		isRewritten := rewritten && (!isWidelyUsed(name) || !strings.Contains(text, name))
		if old[name] || isRewritten || c.replacedNames.isIncidental(name, l) {
			continue
		}
		if n := c.replacedNames.count(name, c.templates); n > most {
			best, most = name, n
		}
	}
	if most == 0 {
		return
	}
	note.Kind = kindOfGap(most > 1)
	note.Message = fmt.Sprintf("upstream has a new line with `%s`, and the patch changes every other one (%d)",
		best, most)
}
