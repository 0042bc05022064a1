// Package upgradenotes finds what a chart's maintainers wrote about upgrading to a version that a change crosses.
//
// Invariants:
//   - The notes of a version that the old chart had reached already are never reported.
//   - A section counts by its heading, and a changelog's entry only if it speaks of a break.
package upgradenotes

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/helm"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/versions"
)

const causeNotes finding.Cause = "upgrade-notes"

// quotedLines keeps a finding readable. Its file and line lead to the rest.
const quotedLines = 12

var (
	notesFile     = regexp.MustCompile(`(?i)^(readme|upgrad|migrat|breaking|change|release.?notes).*\.(md|markdown)$`)
	changelogFile = regexp.MustCompile(`(?i)^(change|release)`)
	aboutUpgrades = regexp.MustCompile(`(?i)upgrad|migrat|breaking|change|release.?notes|^(to|from) `)
	aboutBreaks   = regexp.MustCompile(`(?i)\bbreaking|up(grade|date) note|upgrading|action required`)
	noBreaks      = regexp.MustCompile(`(?i)\b(no|non|not)[ -]breaking`)
)

// A Reader reads the notes of each chart once, however many profiles have it. The zero value is ready.
type Reader struct {
	byCharts map[[2]*chart.Chart][]finding.Finding
}

// Check returns the notes of each chart that is enabled in both renders. The new one may have failed.
func (r *Reader) Check(old, now *render.Result) []finding.Finding {
	if r.byCharts == nil {
		r.byCharts = map[[2]*chart.Chart][]finding.Finding{}
	}
	var found []finding.Finding
	before := chartsOf(old)
	for _, c := range chartsOf(now) {
		i := slices.IndexFunc(before, func(other helm.Enabled) bool { return slices.Equal(other.Keys, c.Keys) })
		if i < 0 || before[i].Version == c.Version {
			continue
		}
		charts := [2]*chart.Chart{before[i].Chart, c.Chart}
		if _, isRead := r.byCharts[charts]; !isRead {
			r.byCharts[charts] = upgrade{old: charts[0], now: charts[1]}.notes(old.FS, now.FS)
		}
		found = append(found, r.byCharts[charts]...)
	}
	return found
}

func chartsOf(r *render.Result) []helm.Enabled {
	switch {
	case r.Merged != nil:
		return r.Merged.Charts
	case r.Source != nil:
		return []helm.Enabled{{Chart: r.Source}}
	}
	return nil
}

// document is a Markdown file of a chart.
type document struct{ name, text string }

// documents returns the files of a chart that may hold notes, also those that .helmignore keeps out of its package.
func documents(project fs.FS, c *chart.Chart) []document {
	var all []document
	for _, dir := range []string{".", "docs"} {
		names := slices.DeleteFunc(c.Files.Paths(), func(name string) bool { return path.Dir(name) != dir })
		entries, _ := fs.ReadDir(project, c.Path(dir)) // an archive has none
		for _, entry := range entries {
			names = append(names, path.Join(dir, entry.Name()))
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if !notesFile.MatchString(path.Base(name)) {
				continue
			}
			data := c.Files[name].Data
			if !c.Has(name) {
				data, _ = fs.ReadFile(project, c.Path(name)) // what cannot be read is no file of notes
			}
			all = append(all, document{name, string(textfile.Decode(data))})
		}
	}
	return all
}

// upgrade is one chart in two versions.
type upgrade struct {
	old, now    *chart.Chart
	oldHeadings map[string]bool
}

func (u upgrade) notes(oldFiles, newFiles fs.FS) (found []finding.Finding) {
	u.oldHeadings = map[string]bool{}
	for _, d := range documents(oldFiles, u.old) {
		for _, s := range sections(d.text) {
			u.oldHeadings[s.heading] = true
		}
	}
	for _, d := range documents(newFiles, u.now) {
		found = append(found, u.notesIn(d)...)
	}
	return found
}

func (u upgrade) notesIn(d document) []finding.Finding {
	var found []finding.Finding
	quotedTo := 0
	for _, s := range sections(d.text) {
		if s.line > quotedTo && len(s.body) > 0 && u.concerns(s, path.Base(d.name)) {
			found = append(found, u.finding(d.name, s))
			quotedTo = s.end
		}
	}
	return found
}

// concerns reports whether a section of a file is about this upgrade.
func (u upgrade) concerns(s section, file string) bool {
	if changelogFile.MatchString(file) {
		return crosses(s.heading, u.old.Version, u.now.Version) &&
			aboutBreaks.MatchString(noBreaks.ReplaceAllString(s.heading+"\n"+strings.Join(s.body, "\n"), ""))
	}
	isNew := !u.oldHeadings[s.heading]
	if slices.ContainsFunc(append([]string{file, s.heading}, s.parents...), aboutUpgrades.MatchString) {
		return crosses(s.heading, u.old.Version, u.now.Version) ||
			isNew && crosses(s.heading, u.old.AppVersion, u.now.AppVersion)
	}
	// Anywhere else, only a heading that came with this version, and no title that always names the current one.
	current := versions.Bare(u.now.Version)
	followsVersion := u.oldHeadings[strings.ReplaceAll(s.heading, current, versions.Bare(u.old.Version))]
	return isNew && !followsVersion && versions.Index(s.heading, current) >= 0
}

func (u upgrade) finding(name string, s section) finding.Finding {
	quote := slices.Clone(s.body[:min(len(s.body), quotedLines)])
	if more := len(s.body) - len(quote); more > 0 {
		quote = append(quote, fmt.Sprintf("… and %d more lines", more))
	}
	f := finding.Finding{
		Cause: causeNotes, Subject: u.now.Name, Version: u.now.Version, Line: s.line,
		Accept: u.now.Name + "@" + u.now.Version,
		From:   u.old.Version, To: u.now.Version, Detail: strings.Join(quote, "\n"),
		Message: fmt.Sprintf("%s has notes on this upgrade, under %q", u.now.Name, s.heading),
		Fix:     "read them, and take the steps that apply or pass them on to the chart's users",
	}
	var member string
	if f.File, member = u.now.Locate(name); member != "" {
		f.Line, f.Message = 0, f.Message+" in "+finding.Place(member, s.line)
	}
	return f
}
