package effect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
	"github.com/chartkit/chartkit/internal/text/versions"
	"github.com/chartkit/chartkit/pkg/tree"
)

var word = regexp.MustCompile(`[A-Za-z]+|\d+(\.\d+)*`)

func wordsOf(texts ...string) []string {
	return word.FindAllString(strings.ToLower(strings.Join(texts, " ")), -1)
}

// wordSet holds words in lower case.
type wordSet map[string]bool

func (set wordSet) add(texts ...string) {
	for _, w := range wordsOf(texts...) {
		set[w] = true
	}
}

func (set wordSet) hasAll(words []string) bool {
	return !slices.ContainsFunc(words, func(w string) bool { return !set[w] })
}

// changedLines returns the lines that differ between two trees, but for comments and Markdown files.
func changedLines(before, after tree.Tree) (removed, added []string) {
	for _, name := range tree.Changed(before, after) {
		if strings.HasSuffix(name, ".md") {
			continue
		}
		a, b := diff.Split(before[name].Data), diff.Split(after[name].Data)
		for _, e := range diff.Lines(a, b) {
			removed, added = append(removed, a[e.A0:e.A1]...), append(added, b[e.B0:e.B1]...)
		}
	}
	isComment := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }
	return slices.DeleteFunc(removed, isComment), slices.DeleteFunc(added, isComment)
}

// authorship tells whose text a rendered field is. A patch that turns a feature on makes upstream's lines
// appear, and upstream is free to change those.
type authorship struct {
	// oldPatches and newPatches are the words of the lines that each series adds.
	oldPatches, newPatches wordSet
	// patchedKinds are the kinds of the objects that the old series adds or deletes.
	patchedKinds []string
	// patchedSettings are the flags, names and mount paths in the lines that the old series adds.
	patchedSettings []string
	// upstream returns the words of upstream's new lines.
	upstream func() wordSet
}

func newAuthorship(before, after *sandbox) *authorship {
	a := &authorship{oldPatches: wordSet{}, newPatches: wordSet{}}
	removed, added := changedLines(before.withoutPatches, before.withPatches)
	a.oldPatches.add(added...)
	a.patchedSettings = settingPattern.FindAllString(strings.Join(added, ""), -1)
	a.patchedKinds = kindsIn(strings.Join(slices.Concat(removed, added), "\n"))
	_, added = changedLines(after.withoutPatches, after.withPatches)
	a.newPatches.add(added...)
	a.upstream = sync.OnceValue(func() wordSet {
		_, lines := changedLines(before.withoutPatches, after.withoutPatches)
		set := wordSet{}
		set.add(lines...)
		set.add(string(after.Pristine[chart.MetadataFile].Data))
		return set
	})
	return a
}

// patchWords returns the words of a value that the patches wrote, and that none of the other texts has.
// A version counts only if the new patches still hold it, since a bump moves versions along.
func (a *authorship) patchWords(value string, others ...string) []string {
	sample := wordsOf(sampleText)
	return slices.DeleteFunc(minus(wordsOf(value), wordsOf(others...)), func(w string) bool {
		isOurs := a.oldPatches[w] || slices.Contains(sample, w)
		return !isOurs || w == "true" || w == "false" || versions.Has(w) && !a.newPatches[w]
	})
}

// nameWords returns the words that name a field: those of its last step, or of the step before a generic one.
func nameWords(f *field) []string {
	for _, step := range slices.Backward(f.path) {
		if _, name, isItem := fieldpath.Filter(step); isItem {
			return wordsOf(name)
		} else if !slices.Contains([]string{fieldpath.Any, "name", "value", "verbs"}, step) {
			return wordsOf(step)
		}
	}
	return nil
}

// patchesWrote reports whether the lines of the old patches name the field, or have all that the value adds to it.
// A trial's sample value counts too, since it is set for a key that only they read.
func (a *authorship) patchesWrote(e edit, value string) bool {
	added := minus(wordsOf(value), wordsOf(e.removed...))
	isPlain := len(added) == 1 && slices.Contains([]string{"true", "false", "0", "1"}, added[0])
	return a.oldPatches.hasAll(nameWords(e.field)) || len(added) > 0 && !isPlain && a.oldPatches.hasAll(added) ||
		strings.Contains(value, sampleText)
}

// areNewlyWritten reports whether each of the words is in a line that upstream has added, or in the new patches.
func (a *authorship) areNewlyWritten(words []string) bool {
	return !slices.ContainsFunc(words, func(w string) bool { return !a.upstream()[w] && !a.newPatches[w] })
}
