package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/report/finding"
)

// foldAbove is the longest list that stays open.
const foldAbove = 8

var (
	backticks = regexp.MustCompile("`+")
	// markup finds what Markdown or GitHub would act on: emphasis, HTML, a link, a mention, an emoji.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$@#]|://|www\\.|:[\\w+-]+:|^([-+]+|\\d+[.)])$")
	// words keeps together what a message has in backticks.
	words = regexp.MustCompile("(`[^`]+`)([.,;:)]?)(?: |$)|([^ ]+) *")
)

type markdownWriter struct{ strings.Builder }

// Markdown writes a bump's report for a pull request: what needs a reader
// first, and long lists folded.
func (r *Report) Markdown(w io.Writer) error {
	m := &markdownWriter{}
	b := r.Bump
	if b == nil {
		b = &Bump{}
	}
	for _, move := range b.Vendor {
		m.block("## %s %s → %s", plain(move.Name), code(move.From), code(move.To))
		if len(move.Patches) > 0 {
			m.WriteString("| Patch | Result |\n|---|---|\n")
			for _, p := range move.Patches {
				fmt.Fprintf(m, "| %s | %s |\n", strings.ReplaceAll(code(p.Name), "|", `\|`), p.Status)
			}
			m.WriteString("\n")
		}
	}
	for _, line := range slices.Concat(r.Actions, []string{r.Error, r.Summary}) {
		if line != "" {
			m.block("%s", plain(line))
		}
	}
	for _, next := range r.Next {
		m.block("Next: %s", plain(next))
	}
	for _, s := range slices.Backward(sections(r.Findings)) {
		m.section(s)
	}
	for _, l := range b.lists() {
		shown, rest := capped(l.items, 2*listLimit)
		m.part(l.title, len(l.items), len(l.items) > foldAbove, fence(strings.Join(shown, "\n")+"\n"+rest, "text", ""))
	}
	_, err := io.WriteString(w, strings.TrimSuffix(m.String(), "\n"))
	return err
}

func (m *markdownWriter) block(format string, args ...any) {
	fmt.Fprintf(m, format+"\n\n", args...)
}

func (m *markdownWriter) part(title string, count int, folded bool, body string) {
	if folded {
		m.block("<details><summary>%s (%d)</summary>\n\n%s\n</details>", title, count, body)
	} else {
		m.block("### %s\n\n%s", title, strings.TrimSuffix(body, "\n"))
	}
}

func (m *markdownWriter) section(s section) {
	var items []string
	for _, g := range s.groups {
		f, places := g[0], g.places()
		for i, place := range places {
			places[i] = code(place)
		}
		item := fmt.Sprintf("- %s: %s\n", strings.Join(places, ", "), plain(f.Message))
		if s.severity != finding.Info && f.Fix != "" {
			item += "  Fix: " + plain(f.Fix) + "\n"
		}
		if f.Detail != "" && s.check != finding.PatchResolved {
			item += fence(f.Detail, "diff", "  ")
		}
		items = append(items, item)
	}
	shown, rest := capped(items, listLimit)
	if rest != "" {
		shown = append(shown, "- "+rest+"\n")
	}
	folded := s.severity == finding.Info && len(items) > foldAbove/2
	m.part(fmt.Sprintf("%s: %s", s.severity, s.check), s.size(), folded, strings.Join(shown, ""))
}

// plain puts each word that would be read as markup into a code span.
func plain(text string) string {
	var out []string
	for _, m := range words.FindAllStringSubmatch(Printable(text), -1) {
		if quoted, stop, word := m[1], m[2], m[3]; markup.MatchString(word) {
			out = append(out, code(word))
		} else {
			out = append(out, quoted+stop+word)
		}
	}
	return strings.Join(out, " ")
}

// delimiter returns a run of backticks that is longer than any in text.
func delimiter(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func code(text string) string {
	ticks := delimiter(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + Printable(text) + ticks
}

func fence(text, language, indent string) string {
	ticks := delimiter(text, 3)
	var out strings.Builder
	out.WriteString(indent + ticks + language + "\n")
	for line := range strings.Lines(text) {
		out.WriteString(indent + Printable(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return out.String() + indent + ticks + "\n"
}
