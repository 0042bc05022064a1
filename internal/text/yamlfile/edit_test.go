package yamlfile_test

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

type edit func(*yamlfile.Editor) error

func set(value string, keys ...string) edit {
	return func(e *yamlfile.Editor) error { return e.Set(yamlfile.Get(e.Root(), keys...), value) }
}

func appendItem(e *yamlfile.Editor) error {
	return e.Append(e.Root(), "deps", map[string]string{"name": "n", "version": "1.10"})
}

func deleteItem(index int) edit {
	return func(e *yamlfile.Editor) error { return e.DeleteBelow(e.Root(), "deps", index) }
}

// putFirst sets v in the first n items of deps.
func putFirst(n int) edit {
	return func(e *yamlfile.Editor) error {
		return e.Put(func() []*yaml.Node { return yamlfile.Items(e.Root(), "deps")[:n] }, "v", "new")
	}
}

func deleteKey(e *yamlfile.Editor) error { return e.Delete(e.Root(), "b") }

func TestEditsChangeNothingElse(t *testing.T) {
	for name, c := range map[string]struct {
		before string
		edit   edit
		after  string
	}{
		"plain":             {"a:   v1 # why\nb: 2\n", set("v2", "a"), "a:   v2 # why\nb: 2\n"},
		"single quotes":     {"a: 'it''s'\n", set("v2", "a"), "a: 'v2'\n"},
		"double quotes":     {`{"é": "x\"", "a": "1"}`, set("2", "a"), `{"é": "x\"", "a": "2"}`},
		"number stays":      {"a: 1.24\n", set("1.25", "a"), "a: 1.25\n"},
		"1.10 is not 1.1":   {"a: 1.9\n", set("1.10", "a"), "a: \"1.10\"\n"},
		"text stays text":   {"a: 1.9.0\n", set("2.1", "a"), "a: \"2.1\"\n"},
		"anchor":            {"a: &v !!str x\nb: *v\n", set("y2", "b"), "a: &v !!str y2\nb: *v\n"},
		"null":              {"a:\nb: 1\n", set("", "a"), "a: \"\"\nb: 1\n"},
		"folded":            {"a: >-\n  v1\nb: 1\n", set("v2", "a"), "a: >-\n  v2\nb: 1\n"},
		"put over an alias": {"v: &v old\ndeps:\n- v: *v\n", putFirst(1), "v: &v old\ndeps:\n- v: new\n"},
		"put over a merge": {"b: &b {v: old}\ndeps:\n- <<: *b\n", putFirst(1),
			"b: &b {v: old}\ndeps:\n- <<: *b\n  v: new\n"},
		"put at an anchor": {"deps:\n- v: &v old\n- v: *v\n", putFirst(2), "deps:\n- v: &v new\n- v: *v\n"},
		"append": {"deps:\n- name: a\n  # own\n\n# next\nb: 1\n", appendItem,
			"deps:\n- name: a\n  # own\n- name: \"n\"\n  version: \"1.10\"\n\n# next\nb: 1\n"},
		"append, no key": {"a: |\n  x\n\n  y\nc: 1", appendItem,
			"a: |\n  x\n\n  y\nc: 1\ndeps:\n  - name: \"n\"\n    version: \"1.10\"\n"},
		"append to empty": {"deps: [] # none\nb: 1\n", appendItem,
			"deps: # none\n  - name: \"n\"\n    version: \"1.10\"\nb: 1\n"},
		"append to null":     {"deps:\nb: 1\n", appendItem, "deps:\n  - name: \"n\"\n    version: \"1.10\"\nb: 1\n"},
		"append to comments": {"# only\n", appendItem, "# only\ndeps:\n  - name: \"n\"\n    version: \"1.10\"\n"},
		"append to JSON": {"{\n \"deps\": [{\"a\": \"]\"}\n ]\n}\n", appendItem,
			"{\n \"deps\": [{\"a\": \"]\"}, {\"name\": \"n\", \"version\": \"1.10\"}\n ]\n}\n"},
		"delete item": {"deps:\n  # one\n  - a: 1\n    b: 2\n  # two\n  -\n    a: 3\n", deleteItem(0),
			"deps:\n  # two\n  -\n    a: 3\n"},
		"delete split item":    {"deps:\n  - a: 1\n  -\n    a: 3\nb: 1\n", deleteItem(1), "deps:\n  - a: 1\nb: 1\n"},
		"delete only item":     {"a: 1\ndeps:\n- a: 1\nb: 1\n", deleteItem(0), "a: 1\nb: 1\n"},
		"delete flow item":     {"deps: [it's, {b: 1}, c]\n", deleteItem(1), "deps: [it's, c]\n"},
		"delete key":           {"a: 1\n\n# -- b\nb:\n  c: 1\n\nd: 1\n", deleteKey, "a: 1\n\nd: 1\n"},
		"delete keeps heading": {"# heading\nb: 1\nc: 1\n", deleteKey, "# heading\nc: 1\n"},
	} {
		for form, save := range map[string]func(string) []byte{
			"LF":     func(s string) []byte { return []byte(s) },
			"BOM":    func(s string) []byte { return []byte("\ufeff" + s) },
			"CRLF":   func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r\n")) },
			"UTF-16": func(s string) []byte { return textfile.Encode([]byte(s), []byte("\xff\xfe")) },
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				e, err := yamlfile.Edit("f.yaml", save(c.before))
				if err == nil {
					err = c.edit(e)
				}
				if err != nil {
					t.Fatal(err)
				}
				if got, want := string(e.Bytes()), string(save(c.after)); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			})
		}
	}
}

func TestAnEditThatWouldChangeMoreIsRefused(t *testing.T) {
	for text, edit := range map[string]edit{
		"a: 1\nb: &x 1\nc: *x\n":        deleteKey,
		"a: &a\n  b: 1\n<<: *a\n":       deleteKey,
		"deps:\n- v: &v old\n- v: *v\n": putFirst(1),
	} {
		e, err := yamlfile.Edit("f.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if err := edit(e); err == nil || !strings.HasPrefix(err.Error(), "f.yaml:2: ") {
			t.Errorf("%q: got %v, want a refusal at line 2", text, err)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := byte('1'); i <= '9'; i++ {
		bomb += "a" + string(i) + ": &a" + string(i) + " [" + strings.Repeat("*a"+string(i-1)+", ", 10) + "]\n"
	}
	for text, want := range map[string]string{
		"a:\n\tb: 1\n": "f.yaml:2: YAML cannot be indented with tabs",
		"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n": "f.yaml:2: the file holds conflict markers",
		"a:\u00a0\n  b: 1\n": "f.yaml:1: YAML does not take a no-break space",
		"a: caf\xe9\n":       "not UTF-8",
		"a: &a [*a]\n":       "nest more than",
		bomb:                 "aliases expand",
	} {
		if _, err := yamlfile.Parse("f.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzEdit holds that an edit never panics, and either fails or can be read back.
func FuzzEdit(f *testing.F) {
	f.Add("b: 1\ndeps:\n- a: 'x'\n- [1, 2]\n", "1.10")
	f.Add(`{"b": "x", "deps": [1, {"a": null}]}`, "a: b")
	f.Fuzz(func(t *testing.T, text, value string) {
		open := func() *yamlfile.Editor {
			e, err := yamlfile.Edit("f.yaml", []byte(text))
			if err != nil {
				t.Skip()
			}
			return e
		}
		reread := func(e *yamlfile.Editor) *yamlfile.Editor {
			again, err := yamlfile.Edit("f.yaml", e.Bytes())
			if err != nil {
				t.Fatalf("the edit broke the file: %v", err)
			}
			return again
		}
		if e := open(); e.Put(func() []*yaml.Node { return []*yaml.Node{e.Root()} }, "b", value) == nil {
			if got := yamlfile.Get(reread(e).Root(), "b").Value; got != value {
				t.Errorf("b is %q, want %q", got, value)
			}
		}
		items := len(yamlfile.Items(open().Root(), "deps"))
		if e := open(); appendItem(e) == nil && len(yamlfile.Items(reread(e).Root(), "deps")) != items+1 {
			t.Error("no item was added")
		}
		if e := open(); items > 1 && deleteItem(0)(e) == nil && len(yamlfile.Items(reread(e).Root(), "deps")) != items-1 {
			t.Error("no item was deleted")
		}
	})
}
