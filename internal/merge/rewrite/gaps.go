package rewrite

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/outline"
	"github.com/chartkit/chartkit/internal/text/diff"
)

// features returns what makes lines alike though no rule matches both: the
// values that they read, and a key whose value is computed.
func features(l outline.Line) []string {
	if l.Comment {
		return nil
	}
	found := valuesPath.FindAllString(l.Text, -1)
	if l.Key != "" && strings.Contains(l.Value, "{{") {
		found = append(found, l.Key+":")
	}
	return found
}

// habits counts the lines with each feature of which the patch leaves no line
// alone. It looks only at features in upstream's changed text.
func habits(templates []*source, changedText string) map[string]int {
	counts := map[string]int{}
	for _, t := range templates {
		for _, e := range t.ourEdits() {
			if len(t.Ours) == 0 || e.Paired && squeeze(t.base().Raw[e.A0]) == squeeze(t.ours().Raw[e.B0]) {
				continue
			}
			for _, l := range t.base().Lines[e.A0:e.A1] {
				for _, feature := range features(l) {
					counts[feature]++
				}
			}
		}
	}
	for feature, n := range counts {
		// One line says little about a key, which many objects have.
		if n < 2 && strings.HasSuffix(feature, ":") || !strings.Contains(changedText, feature) || spared(templates, feature) {
			delete(counts, feature)
		}
	}
	return counts
}

// spared reports whether a line with feature passes through the patch unchanged.
func spared(templates []*source, feature string) bool {
	return slices.ContainsFunc(templates, func(t *source) bool {
		return slices.ContainsFunc(t.linesWith(feature), func(i int) bool {
			ours, _ := t.ourLine(i)
			return strings.TrimSpace(ours) == t.base().Lines[i].Text && slices.Contains(features(t.base().Lines[i]), feature)
		})
	})
}

// findGaps notes upstream's new lines that the patch would probably have changed, and that were left alone.
func (c *carrier) findGaps(t *source, habits map[string]int) {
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
			message, detail := c.missedRule(t, l, now, was.Text, now != text)
			if message == "" && now == text {
				message = c.missedHabit(l, was, habits)
				detail = diff.Show(nil, []string{text})
			}
			if message != "" {
				c.notes = append(c.notes, Note{Gap, t.File, j + 1, now, message, detail})
			}
		}
	}
}

// missedRule describes a site in text that the line did not have before. Once a
// line is rewritten, only a stated rule can have a site left in it.
func (c *carrier) missedRule(t *source, l outline.Line, text, before string, rewritten bool) (message, detail string) {
	for _, r := range c.rules {
		hits := r.find(text)
		if len(hits) == 0 || rewritten && !r.stated || len(r.find(before)) > 0 || c.isHelper(r, l) {
			continue
		}
		why := "the evidence is too weak to rewrite it"
		switch {
		case r.proven && !r.stated && r.ext != path.Ext(t.Path):
			why = "it is in another kind of template"
		case r.proven && !c.extend:
			why = "extending is turned off"
		case r.proven:
			why = "what stands around it is unlike the other sites"
		}
		return fmt.Sprintf("upstream has a new site for %s, but %s", r, why), diff.Show([]string{text}, []string{replace(text, hits)})
	}
	return "", ""
}

func (c *carrier) missedHabit(l, was outline.Line, habits map[string]int) string {
	if slices.ContainsFunc(c.rules, func(r *Rule) bool {
		return strings.Contains(l.Text, r.anchor) && (r.after.MatchString(l.Text) || c.isHelper(r, l))
	}) {
		return ""
	}
	for _, feature := range features(l) {
		if n := habits[feature]; n > 0 && !slices.Contains(features(was), feature) {
			return fmt.Sprintf("upstream has a new line with `%s`, and the patch changes every other one (%d)", feature, n)
		}
	}
	return ""
}
