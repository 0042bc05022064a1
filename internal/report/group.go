package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/chartkit/chartkit/internal/report/finding"
)

// section is the findings of one check at one severity.
type section struct {
	check    string
	severity finding.Severity
	groups   []group
}

// group is findings that say the same of several places.
type group []finding.Finding

// sections orders findings so that errors come last, where a terminal ends.
func sections(findings []finding.Finding) []section {
	var all []section
	for _, severity := range []finding.Severity{finding.Info, finding.Warning, finding.Error} {
		at := map[[2]string]int{}
		for _, f := range findings {
			if f.Severity != severity {
				continue
			}
			if n := len(all); n == 0 || all[n-1].check != f.Check || all[n-1].severity != severity {
				all = append(all, section{check: f.Check, severity: severity})
			}
			s, key := &all[len(all)-1], [2]string{f.Check, f.Message}
			if i, ok := at[key]; ok && severity == finding.Info {
				s.groups[i] = append(s.groups[i], f)
			} else {
				at[key], s.groups = len(s.groups), append(s.groups, group{f})
			}
		}
	}
	return all
}

// places returns each file once, with its lines.
func (g group) places() []string {
	var places []string
	for i, f := range g {
		if i > 0 && g[i-1].File == f.File && f.Line > 0 {
			places[len(places)-1] += "," + strconv.Itoa(f.Line)
		} else {
			places = append(places, finding.Place(f.File, f.Line))
		}
	}
	return places
}

func (s section) size() int {
	return len(slices.Concat(s.groups...))
}

// Printable shows control characters as escapes, so that text from a file
// cannot move the cursor, reorder a line or start a new one.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// capped returns at most limit items, and a line that counts the rest.
func capped(items []string, limit int) (shown []string, rest string) {
	if len(items) <= limit {
		return items, ""
	}
	return items[:limit], fmt.Sprintf("and %d more; --format json lists all", len(items)-limit)
}

// list is one titled part of a bump's consequences, shared by text and Markdown.
type list struct {
	title string
	items []string
}

func (b *Bump) lists() []list {
	var pins, images, objects []string
	for _, pin := range b.Pins {
		pins = append(pins, strings.TrimSuffix(fmt.Sprintf("%s %s: %s", pin.Name, pin.Version, strings.Join(pin.Files, ", ")), ": "))
	}
	for _, image := range b.Images {
		switch {
		case image.From == "":
			images = append(images, "added   "+image.To)
		case image.To == "":
			images = append(images, "removed "+image.From)
		default:
			images = append(images, "changed "+image.From+" → "+image.To)
		}
	}
	lists := []list{{"Pins", pins}, {"Images", images}}
	for _, move := range b.Vendor {
		lists = append(lists, list{"Values of " + move.Name, slices.Concat(
			labelled("orphaned", move.Values.Orphaned), labelled("reshaped", move.Values.Reshaped),
			labelled("changed ", defaultLines(move.Values.Changed)),
			labelled("removed ", move.Values.Removed), labelled("added   ", move.Values.Added))})
	}
	for _, o := range b.Objects {
		objects = append(objects, strings.TrimSuffix(shortened(fmt.Sprintf("%-7s %s %s: %s", o.Change, o.Kind, o.Name, strings.Join(o.Fields, ", "))), ": "))
	}
	// What came or went matters most, so it is never what the limit cuts off.
	slices.SortStableFunc(objects, func(a, b string) int { return strings.Count(a[:7], "changed") - strings.Count(b[:7], "changed") })
	lists = append(lists, list{"Rendered objects", objects})
	return slices.DeleteFunc(lists, func(l list) bool { return len(l.items) == 0 })
}

// shortened cuts an object's line after the last field that fits.
func shortened(line string) string {
	const width = 140
	for len(line) > width {
		at := strings.LastIndex(strings.TrimSuffix(line, ", …"), ", ")
		if at < 0 {
			break
		}
		line = line[:at] + ", …"
	}
	return line
}

func labelled(label string, keys []string) []string {
	items := make([]string, len(keys))
	for i, key := range keys {
		items[i] = label + " " + key
	}
	return items
}

// defaultLines puts the overridden defaults first, since no render shows them.
func defaultLines(changes []DefaultChange) []string {
	var overridden, others []string
	for _, c := range changes {
		line := fmt.Sprintf("%s: %s → %s", c.Key, c.From, c.To)
		if c.OverriddenIn == "" {
			others = append(others, line)
		} else {
			overridden = append(overridden, fmt.Sprintf("%s (%s sets %s)", line, c.OverriddenIn, c.Override))
		}
	}
	return append(overridden, others...)
}
