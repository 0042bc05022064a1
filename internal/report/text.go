package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fatih/color"

	"github.com/chartkit/chartkit/internal/report/finding"
)

// listLimit keeps a bump's report to a page or two.
const listLimit = 30

type textWriter struct {
	strings.Builder
	coloured bool
}

// Text writes the report for a person. A diff and images are written bare, to be piped.
func (r *Report) Text(w io.Writer, coloured bool) error {
	t := &textWriter{coloured: coloured}
	t.WriteString(r.Diff)
	for _, line := range slices.Concat(r.Images, r.Actions) {
		t.line("%s", line)
	}
	if r.Version != "" {
		t.line("chartkit %s", r.Version)
	}
	t.status(r.Status)
	t.outdated(r.Outdated)
	if r.Bump != nil {
		t.bump(r.Bump)
	}
	for _, s := range sections(r.Findings) {
		t.section(s)
	}
	if r.Summary != "" {
		if len(r.Findings) > 0 || r.Bump != nil {
			t.gap()
		}
		t.painted(map[bool]color.Attribute{true: color.FgGreen, false: color.FgRed}[r.OK], "%s", r.Summary)
	}
	for _, next := range r.Next {
		t.line("next: %s", next)
	}
	_, err := io.WriteString(w, t.String())
	return err
}

func (t *textWriter) line(format string, args ...any) {
	t.WriteString(Printable(fmt.Sprintf(format, args...)) + "\n")
}

func (t *textWriter) painted(attribute color.Attribute, format string, args ...any) {
	paint := color.New(attribute)
	if paint.DisableColor(); t.coloured {
		paint.EnableColor()
	}
	t.WriteString(paint.Sprint(Printable(fmt.Sprintf(format, args...))) + "\n")
}

func (t *textWriter) gap() {
	if t.Len() > 0 {
		t.WriteString("\n")
	}
}

func (t *textWriter) table(rows [][]string) {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, Printable(strings.Join(row, "\t")))
	}
	_ = table.Flush() // to memory
	for line := range strings.Lines(out.String()) {
		t.line("%s", strings.TrimRight(line, " \n"))
	}
}

func (t *textWriter) status(trees []Status) {
	if len(trees) == 0 {
		return
	}
	rows := [][]string{{"NAME", "VERSION", "PATCHES", "STATE"}}
	for _, s := range trees {
		rows = append(rows, []string{s.Name, s.Version, fmt.Sprint(len(s.Patches)), s.State})
	}
	t.table(rows)
	for _, s := range trees {
		if len(s.Edited) > 0 {
			t.list(list{"Uncaptured edits in " + s.Path, s.Edited})
		}
		for _, effect := range s.Effects {
			t.list(list{effect.Name + ": " + effect.Note,
				append([]string{"files: " + strings.Join(effect.Files, ", ")}, effect.Changes...)})
		}
	}
}

func (t *textWriter) outdated(trees []Outdated) {
	if len(trees) == 0 {
		return
	}
	rows := [][]string{{"NAME", "VERSION", "PATCH", "LATEST"}}
	for _, o := range trees {
		none := "-"
		if o.Error != "" {
			none = "?"
		}
		rows = append(rows, []string{o.Name, o.Version, cmp.Or(o.Patch, none), cmp.Or(o.Latest, none)})
	}
	t.table(rows)
}

func (t *textWriter) bump(b *Bump) {
	for _, move := range b.Vendor {
		t.gap()
		t.painted(color.Bold, "%s %s → %s", move.Name, move.From, move.To)
		var rows [][]string
		for _, p := range move.Patches {
			rows = append(rows, []string{"  " + p.Name, p.Status})
		}
		t.table(rows)
	}
	for _, l := range b.lists() {
		t.list(l)
	}
}

func (t *textWriter) list(l list) {
	t.gap()
	t.painted(color.Bold, "%s", l.title)
	shown, rest := capped(l.items, listLimit)
	for _, item := range shown {
		t.line("  %s", item)
	}
	if rest != "" {
		t.line("  %s", rest)
	}
}

func (t *textWriter) section(s section) {
	t.gap()
	colours := map[finding.Severity]color.Attribute{finding.Error: color.FgRed, finding.Warning: color.FgYellow, finding.Info: color.FgCyan}
	t.painted(colours[s.severity], "%s: %s", s.severity, s.check)
	for i, g := range s.groups {
		f := g[0]
		if places := g.places(); len(places) == 1 {
			t.line("  %s: %s", places[0], f.Message)
		} else {
			t.line("  %s", f.Message)
			for _, place := range places {
				t.line("    %s", place)
			}
		}
		// What several findings share is given once, after the last. Those of a pin show one table.
		last := i+1 == len(s.groups)
		if last || f.Check != finding.Pin || s.groups[i+1][0].Subject != f.Subject {
			t.detail(f.Detail)
		}
		if s.severity != finding.Info && f.Fix != "" && (last || s.groups[i+1][0].Fix != f.Fix) {
			t.painted(color.Faint, "    fix: %s", f.Fix)
		}
	}
}

// detail starts each line with a bar, as a CI runner would obey one that starts with "::".
func (t *textWriter) detail(detail string) {
	for line := range strings.Lines(detail) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "+"):
			t.painted(color.FgGreen, "    | %s", line)
		case strings.HasPrefix(line, "-"):
			t.painted(color.FgRed, "    | %s", line)
		default:
			t.line("    | %s", line)
		}
	}
}
