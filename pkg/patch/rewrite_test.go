package patch_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/pkg/patch"
	"github.com/chartkit/chartkit/pkg/tree"
)

// repeated returns templates a, b, c and so on, each made from a pattern in which NAME stands for its name.
func repeated(n int, pattern string) tree.Tree {
	t := tree.Tree{}
	for _, name := range []string{"a", "b", "c", "d"}[:n] {
		maps.Copy(t, files("templates/"+name+".yaml", "kind: "+name+";"+strings.ReplaceAll(pattern, "NAME", name)))
	}
	return t
}

func plus(t tree.Tree, pairs ...string) tree.Tree {
	t = maps.Clone(t)
	maps.Copy(t, files(pairs...))
	return t
}

const (
	oldFlag, newFlag   = ".Values.tls", `(include "tls" .)`
	oldIf, newIf       = "{{ if " + oldFlag + " }};x: 1;{{ end }};", "{{ if " + newFlag + " }};x: 1;{{ end }};"
	oldImage, newImage = "image: {{ .Values.NAME.repo }};", "image: {{ .Values.global.host }}/{{ .Values.NAME.repo }};"
	added              = "templates/new.yaml"
)

func TestNewSites(t *testing.T) {
	const extended, gap = "extended rewrite " + added + ":1", "gap rewrite " + added + ":1"
	stated := patch.Options{Rewrites: []patch.Rewrite{{From: oldFlag, To: newFlag}}}
	for name, c := range map[string]struct {
		sites                int
		before, after        string
		upstream, want, note string // want is empty where upstream's text must stay
		opts                 patch.Options
	}{
		"literal":              {3, oldIf, newIf, "y: {{ not .Values.tls }};", `y: {{ not (include "tls" .) }};`, extended, patch.Options{}},
		"a hole":               {3, oldImage, newImage, "image: {{ .Values.x.y.repo }};", "image: {{ .Values.global.host }}/{{ .Values.x.y.repo }};", extended, patch.Options{}},
		"stated":               {1, oldIf, newIf, oldIf, newIf, extended, stated},
		"two sites":            {2, oldIf, newIf, oldIf, "", gap, patch.Options{}},
		"turned off":           {3, oldIf, newIf, oldIf, "", gap, patch.Options{NoExtend: true}},
		"a site left alone":    {3, oldIf + "y: {{ .Values.tls }};", newIf + "y: {{ .Values.tls }};", "z: {{ .Values.tls }};", "", "", patch.Options{}},
		"a longer name":        {3, oldIf, newIf, "y: {{ .Values.tlsPort }};", "", "", patch.Options{}},
		"from $":               {3, oldIf, newIf, "y: {{ $.Values.tls }};", "", gap, patch.Options{}},
		"stated, from $":       {1, oldIf, newIf, "y: {{ $.Values.tls }};", "", gap, stated},
		"inside a value":       {3, oldImage, newImage, "image: {{ .Values.host }}/{{ .Values.x.repo }};", "", gap, patch.Options{}},
		"an unlike image":      {3, oldImage, newImage, `image: {{ include "image" . }};`, "", gap, patch.Options{}},
		"a pipeline elsewhere": {3, "p: {{ .Values.p }};", "p: {{ .Values.g | default .Values.p }};", `q: {{ eq .Values.p "x" }};`, "", gap, patch.Options{}},
		"a common word":        {3, "NAME: false;", "NAME: true;", "z: false;", "", "", patch.Options{}},
		"a hole filled once":   {3, "v: {{ f .Values.a.on }};", "v: {{ f (not .Values.a.on) }};", "w: {{ .Values.b.on }};", "", gap, patch.Options{}},
		"under range":          {3, "ns: kube-system;", "ns: {{ .Release.Namespace }};", "{{ range .x }};ns: kube-system;{{ end }};", "", "gap rewrite " + added + ":2", patch.Options{}},
		"a missing variable":   {3, "{{ $n := 1 }};v: {{ .Values.v }};", "{{ $n := 1 }};v: {{ add $n .Values.v }};", "v: {{ .Values.v }};", "", gap, patch.Options{}},
	} {
		t.Run(name, func(t *testing.T) {
			base, ours := repeated(c.sites, c.before), repeated(c.sites, c.after)
			r := rebase(t, base, ours, plus(base, added, c.upstream), c.opts)
			if c.want == "" {
				c.want = c.upstream
			}
			wantTree(t, r.Tree, plus(ours, added, c.want))
			wantNotes(t, r, slices.DeleteFunc([]string{c.note}, func(s string) bool { return s == "" })...)
		})
	}
}

func TestAnotherKindOfTemplateGetsAWarningWithTheEdit(t *testing.T) {
	base := repeated(3, oldIf)
	r := rebase(t, base, repeated(3, newIf), plus(base, "templates/NOTES.txt", oldIf), patch.Options{})
	wantNotes(t, r, "gap rewrite templates/NOTES.txt:1")
	if n := r.Notes[0]; !strings.Contains(n.Detail, "+{{ if "+newFlag) || !strings.Contains(n.Message, "all 3 sites") {
		t.Errorf("got %+v", n)
	}
}

func TestALongerRewriteClaimsItsSitesFirst(t *testing.T) {
	const before = "a: {{ .Values.host }}{{ .Values.NAME.repo }};b: {{ .Values.NAME.repo }};"
	const after = `a: {{ include "long" .Values.NAME }};b: {{ include "short" .Values.NAME }};`
	r := rebase(t, repeated(3, before), repeated(3, after), repeated(4, before), patch.Options{})
	wantTree(t, r.Tree, repeated(4, after))
}

func TestChangedSites(t *testing.T) {
	const a = "templates/a.yaml"
	base, ours := repeated(3, oldIf), repeated(3, newIf)
	for _, opts := range []patch.Options{{}, {NoExtend: true}} {
		inverted := func(text string) string { return "kind: a;" + strings.Replace(text, "if ", "if not ", 1) }
		r := rebase(t, base, ours, plus(base, a, inverted(oldIf)), opts)
		wantTree(t, r.Tree, plus(ours, a, inverted(newIf)))
		wantNotes(t, r, "resolved rewrite templates/a.yaml:2")

		r = rebase(t, base, ours, plus(base, a, "kind: a;", added, oldIf), opts)
		wantTree(t, r.Tree, plus(ours, a, "kind: a;", added, newIf))
		wantNotes(t, r, "resolved rewrite templates/new.yaml:1")
	}
	vanished := plus(base, a, `kind: a;{{ if include "other" . }};x: 1;{{ end }};`)
	wantNotes(t, rebase(t, base, ours, vanished, patch.Options{}), "conflict action templates/a.yaml:2")
}

func TestTheHelperIsNeverRewritten(t *testing.T) {
	const helpers = `{{ define "tls" }};{{ or .Values.tls (include "more" .) }};{{ end }};{{ define "more" }};{{ .Values.tls }};{{ end }};`
	rule := patch.Rewrite{From: oldFlag, To: newFlag}
	base, ours := repeated(1, oldIf), plus(repeated(1, newIf), "templates/_h.tpl", helpers)
	r := rebase(t, base, ours, plus(base, added, oldIf), patch.Options{Rewrites: []patch.Rewrite{rule}})
	wantTree(t, r.Tree, plus(ours, added, newIf))
	if left := rule.Sites(r.Tree); len(left) > 0 {
		t.Errorf("got %v", left)
	}
}

func TestSites(t *testing.T) {
	rule := patch.Rewrite{From: ".Values.a", To: "(or .Values.a .Values.g)"}
	chart := files("values.yaml", "x: .Values.a;", "templates/t.yaml",
		"{{ (or .Values.a .Values.g) }};{{ .Values.ab }};# .Values.a;{{/*;.Values.a;*/}};{{ .Values.a }};{{ $.Values.a }};")
	if got := fmt.Sprint(rule.Sites(chart)); got != "[{templates/t.yaml 7} {templates/t.yaml 8}]" {
		t.Error(got)
	}
}

func FuzzRebase(f *testing.F) {
	f.Add(oldIf, newIf, "{{ if not .Values.tls }};{{ end }};")
	f.Add(oldImage, newImage, "{{ with .x }};"+oldImage+"{{ end }}")
	f.Fuzz(func(t *testing.T, base, ours, upstream string) {
		rebase(t, repeated(3, base), repeated(3, ours), repeated(4, upstream), patch.Options{})
	})
}
