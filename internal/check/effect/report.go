package effect

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/vendored"
	"github.com/chartkit/chartkit/pkg/patch"
)

// maxDetails is how many further fields a finding lists.
const maxDetails = 10

// report finds the patch of each loss, and makes one finding for each patch and file.
func (b *bump) report(losses []loss) (found []finding.Finding) {
	type group struct{ patch, file, image string }
	index, more, seen := map[group]int{}, map[int][]string{}, map[string]bool{}
	for _, l := range losses {
		if seen[l.id()] {
			continue
		}
		p := b.blame(l)
		if l.ifPatchIsIdle && !b.isIdle(p, l) || b.wasResolvedAway(p, l) {
			continue
		}
		seen[l.id()] = true
		message := l.message + l.outcome.after.context(b.places(), l.file)
		g := group{p.Name(), l.file, l.image}
		if at, known := index[g]; known {
			more[at] = append(more[at], message)
			continue
		}
		index[g] = len(found)
		found = append(found, b.finding(p, l.file, l.line, message, l.fix))
	}
	for at, messages := range more {
		found[at].Message += fmt.Sprintf("; and %d more", len(messages))
		found[at].Detail = strings.Join(messages[:min(len(messages), maxDetails)], "\n") + "\n"
	}
	return found
}

// id is the same for a loss that several trials show, whatever values they give the field.
func (l loss) id() string {
	if l.image != "" {
		return l.image
	}
	return fmt.Sprint(l.file, l.line, l.object.old(), l.edit.key)
}

func (b *bump) places() []place {
	return slices.Concat(b.before.patchedPlaces(), b.after.patchedPlaces(), b.newPlaces)
}

func (b *bump) finding(p *patch.Patch, file string, line int, message, fix string) finding.Finding {
	return finding.Finding{
		File: file, Line: line, Subject: p.Name(), Message: p.Name() + " " + message,
		Fix: fmt.Sprintf("%s, then run `chartkit capture %s --patch %s`", fix, b.after.Name, vendored.Topic(p.Name())),
	}
}

// blame returns the patch without which the old version lacks the lost effect. Where that cannot be rendered, as
// when the patches need each other, it takes the one that wrote the value or else edits the template.
func (b *bump) blame(l loss) *patch.Patch {
	series := b.before.Series
	if len(series) == 1 {
		return series[0]
	}
	file := l.file
	if old := l.object.old(); old != nil {
		file = old.File
	}
	likelihood := func(i int) (score int) {
		words := wordSet{}
		for line := range strings.Lines(string(series[i].Bytes())) {
			if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
				words.add(line)
			}
		}
		if len(l.edit.added) > 0 {
			if ours := b.words.patchWords(l.edit.added[0], l.edit.removed...); len(ours) > 0 && words.hasAll(ours) {
				score += 2
			}
		}
		if slices.ContainsFunc(series[i].Paths(), func(name string) bool { return path.Join(b.before.Dir, name) == file }) {
			score++
		}
		return score
	}
	order, scores := make([]int, len(series)), make([]int, len(series))
	for i := range series {
		order[i], scores[i] = i, likelihood(i)
	}
	slices.SortStableFunc(order, func(x, y int) int { return scores[y] - scores[x] })
	for _, i := range order {
		without := b.renderWithout(b.before, i, l.outcome.before)
		if l.object.old() == nil || without == nil {
			if scores[i] > 0 {
				return series[i]
			}
		} else if l.isMissingFrom(without) {
			return series[i]
		}
	}
	return series[order[0]]
}

// renderWithout renders a trial without the patch at index i. It returns nil if that fails.
func (b *bump) renderWithout(s *stage, i int, t *trial) *render.Result {
	v := s.variantWithout(i)
	if v == nil {
		return nil
	}
	if r := v.render(b.ctx, t); r.Err == nil {
		return r
	}
	return nil
}

// isMissingFrom reports whether a render of the old version lacks the effect that is lost.
func (l loss) isMissingFrom(r *render.Result) bool {
	other := find(r, l.object.old())
	if l.edit.field == nil {
		return (other == nil) != (l.object.oldPatched == nil)
	}
	return !slices.Equal(l.outcome.fields.of(other).values(l.edit.key), l.outcome.fields.of(l.object.oldPatched).values(l.edit.key))
}

// find returns the object of a render that has the kind and the name of o, or nil.
func find(r *render.Result, o *manifest.Object) *manifest.Object {
	if at := slices.IndexFunc(r.Objects, func(other *manifest.Object) bool { return other.Kind == o.Kind && other.Name == o.Name }); at >= 0 {
		return r.Objects[at]
	}
	return nil
}

// isIdle reports whether the new version of the object is the same with and without the patch.
func (b *bump) isIdle(p *patch.Patch, l loss) bool {
	at := slices.IndexFunc(b.after.Series, func(now *patch.Patch) bool { return now.Name() == p.Name() })
	if at < 0 {
		return true
	}
	without := b.renderWithout(b.after, at, l.outcome.after)
	if without == nil {
		return false
	}
	other := find(without, l.object.newPatched)
	return other != nil && other.Text == l.object.newPatched.Text
}

// wasResolvedAway reports whether the resolution of a conflict took the lost value out of the patch.
// The bump has reported that already.
func (b *bump) wasResolvedAway(p *patch.Patch, l loss) bool {
	if len(l.edit.added) == 0 || l.image != "" || !slices.Contains(b.resolved, p.Name()) {
		return false
	}
	written := slices.DeleteFunc(slices.Concat(nameWords(l.edit.field), minus(wordsOf(l.edit.added...), wordsOf(l.edit.removed...))),
		func(w string) bool { return !b.words.oldPatches[w] })
	return !b.words.newPatches.hasAll(written)
}
