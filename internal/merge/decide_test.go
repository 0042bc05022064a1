package merge

import (
	"testing"

	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

func at(key string, take Side) Decisions { return Decisions{{fieldpath.MustParse(key), take}} }

func TestDecisions(t *testing.T) {
	tag := func(v string) string { return "image:;  tag: " + v + ";" }
	env := func(v string) string { return "env:;- name: A;  value: " + v + ";" }
	image := func(name, v string) string { return "repository: " + name + ";x: 1;tag: " + v + ";" }
	one := func(name string, d Decisions, form func(string) string, base, ours, theirs, rule, want string) example {
		e := example{name: name, decisions: d, base: form(base), ours: form(ours), theirs: form(theirs), rule: rule}
		if want != "" {
			e.want = form(want)
		}
		return e
	}
	run(t, []example{
		one("ours", at("image.tag", Ours), tag, "a", "b", "c", "resolve", "b"),
		one("upstream, from a key above", at("image", Theirs), tag, "a", "b", "c", "resolve", "c"),
		one("the whole file", Decisions{{Take: Ours}}, tag, "a", "b", "c", "resolve", "b"),
		one("upstream is higher", at("**.tag", Higher), tag, "1.0.0", "1.9.0", "1.10.0", "resolve", "1.10.0"),
		one("ours is higher", at("**.tag", Higher), tag, "1.0.0", `"v2.0"`, "1.10.0", "resolve", `"v2.0"`),
		one("no word is higher", at("**.tag", Higher), tag, "1.0.0", "edge", "1.10.0", "version", ""),
		one("then the next decides", append(at("**.tag", Higher), at("image", Ours)...), tag, "1", "edge", "2", "resolve", "edge"),
		one("not another key", at("tag", Ours), tag, "a", "b", "c", "scalar", ""),
		one("a named item", at("env[name=A].value", Theirs), env, "a", "b", "c", "resolve", "c"),
		one("not another item", at("env[name=B]", Theirs), env, "a", "b", "c", "scalar", ""),
		one("a rule comes first", at("image", Theirs), tag, "1.2.3", "1.2.3-fips", "1.3.0", "version", "1.3.0-fips"),
		{
			name: "what merges is left alone", decisions: Decisions{{Take: Theirs}}, rule: "resolve",
			base: "a: 1;b: 1;c: 1;", ours: "a: 2;b: 1;c: 2;", theirs: "a: 3;b: 1;c: 1;", want: "a: 3;b: 1;c: 2;",
		},
		{
			name: "a key that both add", decisions: at("k", Ours), rule: "resolve",
			base: "a: 1;b: 1;", ours: "a: 1;b: 1;k: 1;", theirs: "k: 2;a: 1;b: 1;", want: "k: 1;a: 1;b: 1;",
		},
		{
			name: "not a conflict that reaches beyond the key", decisions: at("a", Ours), rule: "we-deleted",
			base: "a:;  x: 1;b:;  y: 1;z: 1;", ours: "z: 1;", theirs: "a:;  x: 1;  n: 1;b:;  y: 1;z: 1;",
		},
		{
			name: "not our line under another dot", kind: tpl, decisions: Decisions{{Take: Ours}}, rule: "scope",
			base: "a: 1;b: 1;c: 1;", ours: "a: 1;b: {{ .Values.b }};c: 1;", theirs: "{{ with .x }};a: 1;b: 1;c: 1;{{ end }};",
		},
		{
			name: "another program's tag", rule: "other-image",
			base: image("up/crds", "3.1"), ours: image("our/kubectl", "1.2"), theirs: image("up/crds", "3.2"),
			want: image("our/kubectl", "1.2"),
		},
		{
			name: "our own build, which is ahead", rule: "other-image",
			base: image("up/dns-scaler", "1.8"), ours: image("our/safe-scaler", "1.10"), theirs: image("up/dns-scaler", "1.9"),
			want: image("our/safe-scaler", "1.10"),
		},
		{
			name: "not our own build, if it is behind", rule: "version",
			base: image("copy/stable", "1.7"), ours: image("our/copy", "1.8"), theirs: image("copy/stable", "1.9"),
		},
		{
			name: "not a mirror", rule: "version",
			base: image("up/web", "1.8"), ours: image("our/web", "1.10"), theirs: image("up/web", "1.9"),
		},
	})
}

func TestChangesThatDoNotConcernOurs(t *testing.T) {
	run(t, []example{
		{name: "quotes", base: "a: x;", ours: "a: y;", theirs: `a: "x";`, rule: "same-meaning", want: "a: y;"},
		{name: "not quotes that change the type", base: "a: 1;", ours: "a: 2;", theirs: `a: "1";`, rule: "scalar"},
		{
			name: "quote, where ours is quoted", kind: tpl, rule: "same-meaning",
			base: "i: {{ .i }};", ours: `i: "m/{{ .i }}";`, theirs: "i: {{ .i | quote }};", want: `i: "m/{{ .i }}";`,
		},
		{
			name: "not quote, where ours is bare", kind: tpl, rule: "action",
			base: "i: {{ .i }};", ours: "i: {{ .j }};", theirs: "i: {{ .i | quote }};",
		},
		{
			name: "an if that starts where we insert", kind: tpl, rule: "new-block",
			base: "l:;- a;- b;", ours: "l:;- o;- a;- b;", theirs: "l:;{{ if .x }};- a;{{ end }};- b;",
			want: "l:;- o;{{ if .x }};- a;{{ end }};- b;",
		},
		{
			name: "not a with", kind: tpl, rule: "both-insert",
			base: "l:;- a;- b;", ours: "l:;- o;- a;- b;", theirs: "l:;{{ with .x }};- a;{{ end }};- b;",
		},
		{
			name: "one map in two places", rule: "both-insert",
			base: "a: 1;b: 1;", ours: "m:;  o: 1;a: 1;b: 1;", theirs: "a: 1;b: 1;m:;  t: 1;", want: "a: 1;b: 1;m:;  t: 1;  o: 1;",
		},
		{
			name: "not with one key twice", rule: "duplicate",
			base: "a: 1;b: 1;", ours: "m:;  k: 1;a: 1;b: 1;", theirs: "a: 1;b: 1;m:;  k: 2;",
		},
	})
}

func TestLookAlikes(t *testing.T) {
	rule := func(resource, verb string) string {
		return "- groups: [core];  resources: [" + resource + "];  verbs:;  - get;" + verb + "  - list;"
	}
	branches := func(condition, first, port, second string) string {
		return "{{ if " + condition + " }};type: " + first + ";a: 1;port: " + port + ";b: 1;{{ else }};type: " + second +
			";a: 1;port: 80;b: 1;{{ end }};"
	}
	const patch = "  - patch;"
	run(t, []example{
		{
			name: "items change places", rule: "wrong-block", base: rule("pods", "") + rule("secrets", ""),
			ours: rule("pods", patch) + rule("secrets", ""), theirs: rule("secrets", "") + rule("pods", ""),
		},
		{
			name: "our item only changes", base: rule("pods", "") + rule("secrets", ""),
			ours: rule("pods", patch) + rule("secrets", ""), theirs: rule("pods, logs", "") + rule("secrets", ""),
			want: rule("pods, logs", patch) + rule("secrets", ""),
		},
		{
			name: "branches change places", kind: tpl, rule: "wrong-block", base: branches(".x", "Public", "80", "Private"),
			ours: branches(".x", "Public", "443", "Private"), theirs: branches("not .x", "Private", "80", "Public"),
		},
		{
			name: "a block is split above our named item", kind: tpl,
			base:   "{{ if .x }};- name: a;  b: 1;  c: 1;  d: 1;- name: z;  i: 1;{{ end }};",
			ours:   "{{ if .x }};- name: a;  b: 1;  c: 1;  d: 1;- name: z;  i: 2;{{ end }};",
			theirs: "{{ if .x }};- name: a;  b: 1;  c: 1;  d: 1;{{ end }};{{ if .y }};- name: z;  i: 1;{{ end }};",
			want:   "{{ if .x }};- name: a;  b: 1;  c: 1;  d: 1;{{ end }};{{ if .y }};- name: z;  i: 2;{{ end }};",
		},
	})
}
