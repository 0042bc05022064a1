package rewrite_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/merge"
	"github.com/chartkit/chartkit/internal/merge/rewrite"
	"github.com/chartkit/chartkit/internal/merge/upstream"
	"github.com/chartkit/chartkit/pkg/tree"
)

func TestEvidence(t *testing.T) {
	const added = "templates/new.yaml"
	// Each letter of sites is a template: p where this patch makes the edit, e and l where an earlier or a later
	// one does, and - where none does.
	for name, c := range map[string]struct {
		call, sites string
		kind        merge.Kind // of the note on upstream's new site; empty for none
	}{
		"three sites prove it":        {"include", "ppp", merge.Extended},
		"also in blocks":              {"block", "ppp", merge.Extended},
		"two leave a gap":             {"include", "pp", merge.Gap},
		"one is a question":           {"include", "p", merge.Question},
		"so is one with exceptions":   {"include", "ppp-", merge.Question},
		"the last of a series":        {"include", "eep", merge.Extended},
		"not an earlier one":          {"include", "ppl", ""},
		"not a series with a holdout": {"include", "eeep-", ""},
	} {
		line := func(define string) tree.File {
			text := fmt.Sprintf("zone: {{ %s %q . }}", c.call, define)
			if c.call == "block" {
				text += "{{ end }}"
			}
			return tree.File{Data: []byte(text + "\n")}
		}
		before, after := line("up.zone"), line("our.zone")
		old, now, withSeries := tree.Tree{}, tree.Tree{added: before}, tree.Tree{}
		var patched []*rewrite.File
		others := []*rewrite.File{{Path: added, Theirs: before.Data}}
		for i, site := range c.sites {
			path := fmt.Sprintf("templates/%d.yaml", i)
			old[path], now[path], withSeries[path] = before, before, after
			f := &rewrite.File{Path: path, Base: before.Data, Ours: before.Data, Theirs: before.Data}
			switch site {
			case 'p':
				f.Ours, patched = after.Data, append(patched, f)
				continue
			case 'e':
				f.Base, f.Ours, f.Theirs = after.Data, after.Data, after.Data
			case '-':
				withSeries[path] = before
			}
			others = append(others, f)
		}
		b := upstream.New(old, now)
		opts := rewrite.Options{Series: rewrite.NewSeries(b, func() tree.Tree { return withSeries })}
		var kind merge.Kind
		for _, n := range rewrite.Carry(b, patched, func() []*rewrite.File { return others }, opts) {
			kind += n.Kind
		}
		if isRewritten := strings.Contains(string(others[0].Theirs), "our.zone"); kind != c.kind ||
			isRewritten != (kind == merge.Extended) {
			t.Errorf("%s: %q, and the new site is %s", name, kind, others[0].Theirs)
		}
	}
}

func TestLeft(t *testing.T) {
	rule := rewrite.Stated(".Values.zone", `(include "zone" .)`)
	for text, want := range map[string][]int{
		"a: 1\nb: {{ .Values.zone }}\n":                           {2},
		"# {{ .Values.zone }}\n":                                  nil,
		"b: {{ .Values.zones }}\n":                                nil,
		"{{ define \"zone\" }}\n{{ .Values.zone }}\n{{ end }}\n":  nil,
		"{{ block \"zone\" . }}\n{{ .Values.zone }}\n{{ end }}\n": nil,
	} {
		if got := rule.Left([][]byte{[]byte(text)})[0]; !slices.Equal(got, want) {
			t.Errorf("%q: lines %v", text, got)
		}
	}
}

func TestOneLineWithAValue(t *testing.T) {
	const base = "image: {{ .Values.repo }}:{{ .Values.tag }}\n"
	for name, c := range map[string]struct {
		ours, added string
		kind        merge.Kind
	}{
		"the patch takes the value out": {"image: {{ .Values.repo }}:1\n", "version: {{ .Values.tag | quote }}\n", merge.Question},
		"the same key":                  {"image: m/{{ .Values.repo }}:{{ .Values.tag }}\n", "image: a:{{ .Values.tag }}\n", merge.Question},
		"not another use of the value":  {"image: m/{{ .Values.repo }}:{{ .Values.tag }}\n", "version: {{ .Values.tag }}\n", ""},
	} {
		old := tree.Tree{"templates/a.yaml": {Data: []byte(base)}}
		now := tree.Tree{"templates/a.yaml": {Data: []byte(base)}, "templates/b.yaml": {Data: []byte(c.added)}}
		patched := []*rewrite.File{{Path: "templates/a.yaml", Base: []byte(base), Ours: []byte(c.ours), Theirs: []byte(base)}}
		others := func() []*rewrite.File { return []*rewrite.File{{Path: "templates/b.yaml", Theirs: []byte(c.added)}} }
		var kind merge.Kind
		for _, n := range rewrite.Carry(upstream.New(old, now), patched, others, rewrite.Options{}) {
			kind += n.Kind
		}
		if kind != c.kind {
			t.Errorf("%s: got %q, want %q", name, kind, c.kind)
		}
	}
}
