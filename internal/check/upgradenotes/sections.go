package upgradenotes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/text/versions"
)

// section is what stands below a heading of a Markdown file that names a version.
type section struct {
	heading string
	// parents are the headings that it stands under.
	parents []string
	// line is that of the heading, and end the last of the section.
	line, end int
	// body leaves out blank lines.
	body []string
}

type heading struct {
	text        string
	level, line int
}

var (
	markedHeading = regexp.MustCompile(`^ {0,3}(#{1,6})\s+(.*?)[\s#]*$`)
	underline     = regexp.MustCompile(`^(={3,}|-{3,})\s*$`)
	fence         = regexp.MustCompile("^\\s*(`{3,}[^`]*|~{3,}.*)$")
	// decoration is an image, the target of a link, or a tag. All may hold numbers that are no part of the heading.
	decoration = regexp.MustCompile(`!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|<[a-zA-Z/][^>]*>|[][*]`)
	// versionWords finds 2.0.0, 2.x and v2, with a "from" or "before" that marks it as a version to start from.
	versionWords = regexp.MustCompile(`(?i)(\b(?:from|before)\s+(?:[a-z<=]+\s*){0,3}?)?` +
		`\b(v\d+(?:\.[\dx]+)*|\d+(?:\.[\dx]+)+)`)
)

// sections returns those whose heading names a version. One ends at a heading that is not below it, or has a version.
func sections(text string) []section {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	all := headings(lines)
	var found []section
	var open []heading
	for i, h := range all {
		open = slices.DeleteFunc(open, func(parent heading) bool { return parent.level >= h.level })
		if versionWords.MatchString(h.text) {
			s := section{heading: h.text, line: h.line, end: len(lines)}
			for _, parent := range open {
				s.parents = append(s.parents, parent.text)
			}
			ends := func(next heading) bool { return next.level <= h.level || startsWithVersion(next.text) }
			if next := slices.IndexFunc(all[i+1:], ends); next >= 0 {
				s.end = all[i+1+next].line - 1
			}
			s.body = slices.DeleteFunc(slices.Clone(lines[h.line:s.end]), isBlank)
			found = append(found, s)
		}
		open = append(open, h)
	}
	return found
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" || underline.MatchString(line) }

// startsWithVersion tells the notes of another version from a step such as "Move the data to PostgreSQL 16.1".
func startsWithVersion(heading string) bool {
	at := versionWords.FindStringIndex(heading)
	return at != nil && (at[0] == 0 || aboutUpgrades.MatchString(heading[:at[0]]))
}

func headings(lines []string) []heading {
	var all []heading
	add := func(text string, level, line int) {
		all = append(all, heading{strings.TrimSpace(decoration.ReplaceAllString(text, "")), level, line})
	}
	inCode := false
	for i, line := range lines {
		if text := strings.TrimSpace(line); text == "" || !strings.ContainsAny(text[:1], "#`~=-") {
			continue
		}
		if fence.MatchString(line) {
			inCode = !inCode
		}
		marked := markedHeading.FindStringSubmatch(line)
		switch {
		case inCode:
		case marked != nil:
			add(marked[2], len(marked[1]), i+1)
		case underline.MatchString(line) && standsAlone(lines, i-1):
			add(lines[i-1], 1+strings.Count(line[:1], "-"), i)
		}
	}
	return all
}

// standsAlone reports whether line i is a paragraph of its own, which an underline makes a heading.
func standsAlone(lines []string, i int) bool {
	if i < 0 || isBlank(lines[i]) || markedHeading.MatchString(lines[i]) {
		return false
	}
	return i == 0 || isBlank(lines[i-1])
}

// crosses reports whether a heading names a version that an upgrade reaches, or only one that it leaves behind.
func crosses(heading, oldVersion, newVersion string) bool {
	old, now := numbers(oldVersion), numbers(newVersion)
	if !now.IsNewerThan(old) {
		return false
	}
	reaches, hasTarget, leaves := false, false, false
	for _, match := range versionWords.FindAllStringSubmatch(heading, -1) {
		named := numbers(match[2])
		between := named.IsNewerThan(old) && !named.IsNewerThan(now)
		switch prefix := strings.ToLower(match[1]); {
		case prefix == "":
			reaches, hasTarget = reaches || between, true
		case strings.Contains(prefix, "<") || strings.Contains(prefix, "before"):
			leaves = leaves || between
		default:
			leaves = leaves || !cut(old, named).IsNewerThan(named) && cut(now, named).IsNewerThan(named)
		}
	}
	return reaches || leaves && !hasTarget
}

// numbers returns a version without its suffix, and without the parts from an x on.
func numbers(text string) versions.Version {
	text, _, _ = strings.Cut(strings.ToLower(text), ".x")
	return versions.Parse(strings.Join(versions.Parse(text).Numbers, "."))
}

// cut returns as many parts of v as other has, so that 1.4.2 can be held against 1.x.
func cut(v, other versions.Version) versions.Version {
	return versions.Parse(strings.Join(v.Numbers[:min(len(v.Numbers), len(other.Numbers))], "."))
}
