// Package bump knows what upstream changed between two versions of a chart, as far as it matters to more
// than one file or one patch. Each fact is worked out once, when it is first asked for.
package bump

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/chart/outline"
	"github.com/chartkit/chartkit/internal/chart/template"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/internal/text/versions"
	"github.com/chartkit/chartkit/pkg/tree"
)

// The files that describe a chart, and hold its defaults.
const (
	ChartFile  = "Chart.yaml"
	ValuesFile = "values.yaml"
)

// Bump is upstream before and after, without patches. It is not safe for concurrent use.
type Bump struct {
	Old, New *Chart
	// Renames returns the new path of each file that upstream renamed.
	Renames func() map[string]string
	// AddedText returns the lines that are new in their template, or in the values file.
	AddedText func() string

	addedLines func() map[string]bool
	scans      map[string]*template.File // by content
	moves      map[string][]versions.Move
	app        versions.Move
}

// New returns the bump from old to now.
func New(old, now tree.Tree) *Bump {
	b := &Bump{scans: map[string]*template.File{}, moves: map[string][]versions.Move{}}
	b.Old, b.New = b.Chart(old), b.Chart(now)
	b.Renames = sync.OnceValue(func() map[string]string { return Renames(old, now) })
	b.addedLines = sync.OnceValue(b.findAddedLines)
	b.AddedText = sync.OnceValue(func() string { return strings.Join(slices.Sorted(maps.Keys(b.addedLines())), "\n") })
	return b
}

// Scan scans a template.
func (b *Bump) Scan(data []byte) *template.File {
	if b.scans[string(data)] == nil {
		text := string(data)
		b.scans[text] = template.Scan(text)
	}
	return b.scans[string(data)]
}

// findAddedLines returns the lines that are new in their file, without their indentation.
func (b *Bump) findAddedLines() map[string]bool {
	oldPath, added := map[string]string{}, map[string]bool{}
	for from, to := range b.Renames() {
		oldPath[to] = from
	}
	trimmed := func(data []byte) []string {
		lines := diff.Split(data)
		for i := range lines {
			lines[i] = strings.TrimSpace(lines[i])
		}
		return lines
	}
	for _, name := range tree.Changed(b.Old.Files, b.New.Files) {
		if outline.KindOf(name) != outline.Template && name != ValuesFile {
			continue
		}
		lines := trimmed(b.New.Files[name].Data)
		for _, i := range diff.Added(trimmed(b.Old.Files[cmp.Or(oldPath[name], name)].Data), lines) {
			added[lines[i]] = true
		}
	}
	return added
}

// VersionMoves returns the versions that upstream changed in one file.
func (b *Bump) VersionMoves(name string) []versions.Move {
	before, after := b.Old.Files[name].Data, b.New.Files[name].Data
	if moves, known := b.moves[name]; known || bytes.Equal(before, after) {
		return moves
	}
	var all []versions.Move
	old, now := outline.Of(name, before), outline.Of(name, after)
	for _, e := range outline.Align(old, now).Edits {
		if !e.Paired || old.Lines[e.A0].Comment {
			continue
		}
		moves, _ := versions.Moves(old.Raw[e.A0], now.Raw[e.B0])
		if all = append(all, moves...); len(moves) > 0 && name == ChartFile && old.Dotted(e.A0) == "appVersion" {
			b.app = moves[len(moves)-1]
		}
	}
	b.moves[name] = all
	return all
}

// AppMove returns how the appVersion changed. It is zero if it did not.
func (b *Bump) AppMove() versions.Move {
	b.VersionMoves(ChartFile)
	return b.app
}
