// Package stale finds lines of a patch that merged without trouble, but that
// upstream has left behind: an old version, a pinned image, a name that is gone.
//
// Invariant: it only reports. What a line should say now is for a person to decide.
package stale

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/outline"
	"github.com/chartkit/chartkit/internal/merge/unidiff"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/versions"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Warning is one stale line of the result.
type Warning struct {
	Path          string
	Line          int // from 1
	Rule, Message string
	Fix, Detail   string
}

// bump is what upstream changed, as far as our lines can depend on it.
type bump struct {
	base, upstream, result tree.Tree
	moves                  []versions.Move
	app                    versions.Move
}

// patched is a file of the result, aligned with upstream's.
type patched struct {
	*outline.File
	path     string
	upstream *outline.File
	outline.Alignment
}

// Find looks at the lines that result has and upstream lacks. Version is upstream's own.
func Find(base, upstream, result tree.Tree, version versions.Move) []Warning {
	b := &bump{base: base, upstream: upstream, result: result}
	var files []patched
	sources := []string{"Chart.yaml", "values.yaml"}
	for _, name := range tree.Changed(upstream, result) {
		if outline.KindOf(name) != outline.Prose && has(result, name) && !unidiff.IsBinary(result[name].Data) {
			f := patched{File: read(result, name), path: name, upstream: read(upstream, name)}
			f.Alignment = outline.Align(f.upstream, f.File)
			if files = append(files, f); !slices.Contains(sources, name) && f.addsVersion() {
				sources = append(sources, name)
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	for _, name := range sources {
		b.readMoves(name)
	}
	b.addMove(versions.Move{Old: strings.TrimPrefix(version.Old, "v"), New: strings.TrimPrefix(version.New, "v")})
	gone := b.goneNames()
	var warnings []Warning
	for _, f := range files {
		images := b.pinnedImages(f)
		for _, e := range f.Edits {
			for i := e.B0; i < e.B1; i++ {
				w := cmp.Or(b.oldVersion(f, i), images[i], gone.usedBy(f, i))
				if w != nil && !f.Lines[i].IsBlank() {
					w.Path, w.Line = f.path, i+1
					warnings = append(warnings, *w)
				}
			}
		}
	}
	return warnings
}

func (f patched) addsVersion() bool {
	return slices.ContainsFunc(f.Edits, func(e outline.Edit) bool { return slices.ContainsFunc(f.Raw[e.B0:e.B1], versions.Has) })
}

func has(t tree.Tree, name string) bool { return unidiff.Lookup(t, name) != nil }

func read(t tree.Tree, name string) *outline.File {
	return outline.New(outline.KindOf(name), diff.Split(t[name].Data))
}

func (b *bump) unchanged(name string) bool {
	return bytes.Equal(b.base[name].Data, b.upstream[name].Data)
}

// readMoves collects the versions that upstream changed in one file.
func (b *bump) readMoves(name string) {
	if b.unchanged(name) {
		return
	}
	old, now := read(b.base, name), read(b.upstream, name)
	for _, e := range outline.Align(old, now).Edits {
		if !e.Paired || old.Lines[e.A0].Comment {
			continue
		}
		moves, _ := versions.Moves(old.Raw[e.A0], now.Raw[e.B0])
		for _, m := range moves {
			if b.addMove(m); name == "Chart.yaml" && old.Dotted(e.A0) == "appVersion" {
				b.app = m
			}
		}
	}
}

// addMove also records m without its suffixes, since a tag of 1.2.3 may go with a release 1.2.3-r1.
func (b *bump) addMove(m versions.Move) {
	core := func(version string) string { return strings.SplitN(version, "-", 2)[0] }
	for _, m := range []versions.Move{m, {Old: core(m.Old), New: core(m.New)}} {
		if m.Old != m.New && (m.Distinct() || versions.HasDigest(m.Old)) && !slices.Contains(b.moves, m) {
			b.moves = append(b.moves, m)
		}
	}
}

// oldVersion warns of a version in our line that upstream has moved on from.
func (b *bump) oldVersion(f patched, i int) *Warning {
	text := f.Lines[i].Text
	for _, m := range b.moves {
		// A range names an old version on purpose; and upstream's own line may still have it.
		if versions.Index(text, m.Old) < 0 || versions.Index(text, m.New) >= 0 || strings.ContainsAny(f.Lines[i].Value, "<>") ||
			f.From[i] >= 0 && versions.Index(f.upstream.Raw[f.From[i]], m.Old) >= 0 {
			continue
		}
		return &Warning{
			Rule: "stale-version", Message: fmt.Sprintf("the patch keeps %s, while upstream moved from it to %s", m.Old, m.New),
			Fix: "if it should move too, edit the line and capture it", Detail: diff.Show(f.Raw[i:i+1], []string{m.Apply(f.Raw[i])}),
		}
	}
	return nil
}

// pinnedImages warns, by line, of each tag or digest that we set in a values file, where upstream
// changed the image beside it, or the appVersion that an empty tag stands for.
func (b *bump) pinnedImages(f patched) map[int]*Warning {
	if path.Base(f.path) != "values.yaml" {
		return nil
	}
	before, now := values(read(b.base, f.path)), values(f.upstream)
	warnings := map[int]*Warning{}
	for i, l := range f.Lines {
		isPin := l.Key == "tag" || versions.HasDigest(l.Value)
		name := f.Dotted(i)
		if !isPin || blank(l.Value) || unquote(l.Value) == unquote(now[name]) {
			continue
		}
		block := strings.TrimSuffix(name, l.Key)
		tag, known := now[block+"tag"]
		why := ""
		switch repository := block + "repository"; {
		case known && blank(tag) && b.app.New != "" && versions.Index(l.Value, b.app.New) < 0:
			why = fmt.Sprintf("appVersion, its default, from %s to %s", b.app.Old, b.app.New)
		case known && tag != before[block+"tag"] && !blank(tag) && !strings.Contains(l.Value, release(tag)):
			why = fmt.Sprintf("%stag to %s", block, tag)
		case before[repository] != "" && now[repository] != "" && path.Base(unquote(now[repository])) != path.Base(unquote(before[repository])):
			why = fmt.Sprintf("%s to %s", repository, now[repository])
		default:
			continue
		}
		warnings[i] = &Warning{
			Rule: "pinned-image", Message: fmt.Sprintf("the patch pins %s to %s, while upstream changed %s", name, l.Value, why),
			Fix: "if the image should move too, edit the line and capture it", Detail: diff.Show(nil, f.Raw[i:i+1]),
		}
	}
	return warnings
}

// values returns the value of each key of f, by its dotted name.
func values(f *outline.File) map[string]string {
	all := map[string]string{}
	for i, l := range f.Lines {
		if l.Key != "" {
			all[f.Dotted(i)] = l.Value
		}
	}
	return all
}

// release returns a tag without its quotes, its v and its digest.
func release(tag string) string {
	tag, _, _ = strings.Cut(unquote(tag), "@")
	return strings.TrimPrefix(tag, "v")
}

func unquote(value string) string { return strings.Trim(value, `"'`) }

func blank(value string) bool { return unquote(value) == "" || value == "~" || value == "null" }
