// Package quilt reads and writes the order of a folder of patches: its file "series", in quilt's format, or else
// the order of the patches' names.
package quilt

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// File is the name of the file that lists the patches.
const File = "series"

// Patch is a patch of the series.
type Patch struct {
	Name string
	// Strip is the level that its line gives with -p, or -1.
	Strip int
}

// Problem is a fault in the series file, or a patch that it leaves out.
type Problem struct {
	File       string
	Line       int
	Cause, Fix string
}

// line is a line of the series file, such as "name -p1 # comment".
type line struct {
	Patch
	text, comment string
}

var (
	stripOption = regexp.MustCompile(`\s+-p(\d{1,2})$`)
	lineEnding  = regexp.MustCompile(`\r\n?|\n`)
)

func parse(data []byte) []line {
	texts := lineEnding.Split(string(textfile.Decode(data)), -1)
	if texts[len(texts)-1] == "" {
		texts = texts[:len(texts)-1]
	}
	lines := make([]line, len(texts))
	for i, text := range texts {
		name, comment, _ := strings.Cut(" "+text, " #")
		l := line{Patch{strings.TrimSpace(name), -1}, text, comment}
		if option := stripOption.FindStringSubmatch(l.Name); option != nil {
			l.Name = strings.TrimSuffix(l.Name, option[0])
			l.Strip, _ = strconv.Atoi(option[1])
		}
		lines[i] = l
	}
	return lines
}

// Order returns the patches of a folder in the order in which they apply.
func Order(folder tree.Tree) (patches []Patch, problems []Problem) {
	file, hasSeries := folder[File]
	lines, listed := parse(file.Data), map[string]bool{}
	for i, l := range lines {
		switch _, exists := folder[l.Name]; {
		case l.Name == "":
		case !exists:
			cause := fmt.Sprintf("there is no patch %q", l.Name)
			problems = append(problems, Problem{File, i + 1, cause, "add the file, or remove the line"})
		case listed[l.Name]:
			problems = append(problems, Problem{File, i + 1, fmt.Sprintf("%q is listed twice", l.Name), "remove one line"})
		default:
			patches, listed[l.Name] = append(patches, l.Patch), true
		}
	}
	for _, name := range unmentioned(folder, lines) {
		if !hasSeries && path.Dir(name) == "." {
			patches = append(patches, Patch{name, -1})
			continue
		}
		problems = append(problems, Problem{
			File: name, Cause: "this patch would never be applied",
			Fix: `list it in a file "series" in the patch folder (as a comment to keep it off), or delete it`,
		})
	}
	return patches, problems
}

// unmentioned returns, in order, the patches of the folder that neither a line nor a comment names.
func unmentioned(folder tree.Tree, lines []line) []string {
	mentioned := map[string]bool{}
	for _, l := range lines {
		for _, name := range append(strings.Fields(l.comment), strings.TrimSpace(l.comment), l.Name) {
			mentioned[name] = true
		}
	}
	return slices.DeleteFunc(folder.Paths(), func(name string) bool { return !IsPatch(name) || mentioned[name] })
}

// IsPatch reports whether a file's name is that of a patch.
func IsPatch(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return (ext == ".patch" || ext == ".diff") && !strings.HasPrefix(path.Base(name), ".")
}

// Write returns a series file that lists names. It keeps the comments, options and encoding of the old one.
func Write(old []byte, names []string) []byte {
	lines, oldText := parse(old), map[string]string{}
	for _, l := range slices.Backward(lines) {
		oldText[l.Name] = l.text
	}
	var texts []string
	// writeThrough writes the first n names that are left.
	writeThrough := func(n int) {
		for _, name := range names[:n] {
			if text, known := oldText[name]; known {
				name = text
			}
			texts = append(texts, name)
		}
		names = names[n:]
	}
	for _, l := range lines {
		if l.Name == "" {
			texts = append(texts, l.text)
		} else {
			writeThrough(slices.Index(names, l.Name) + 1)
		}
	}
	writeThrough(len(names))
	newline := textfile.Newline(textfile.Decode(old))
	return textfile.Encode([]byte(strings.Join(append(texts, ""), newline)), old)
}

// Resolve returns the series file of a folder that git merged from branches with the given orders of patches.
// It lists the patches of all of them, each as far as possible before those that followed it on its branch.
// Patches that are gone are left out.
func Resolve(folder tree.Tree, orders ...[]string) []byte {
	old := folder[File].Data
	ours, theirs, _ := textfile.ConflictSides(textfile.Decode(old))
	unlisted := unmentioned(folder, append(parse(ours), parse(theirs)...))
	isUnwanted := func(name string) bool {
		_, exists := folder[name]
		return !exists || !slices.Contains(slices.Concat(names(ours), names(theirs), unlisted), name)
	}
	var merged []string
	for _, order := range slices.Concat([][]string{names(ours), names(theirs)}, orders, [][]string{unlisted}) {
		at := len(merged)
		for _, name := range slices.Backward(slices.DeleteFunc(slices.Clone(order), isUnwanted)) {
			if i := slices.Index(merged, name); i >= 0 {
				at = min(at, i)
			} else {
				merged = slices.Insert(merged, at, name)
			}
		}
	}
	return Write(old, merged)
}

func names(series []byte) (all []string) {
	for _, l := range parse(series) {
		all = append(all, l.Name)
	}
	return all
}
