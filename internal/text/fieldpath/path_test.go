package fieldpath

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

const document = `
m: {a: {z: 0}, a.b/c: 1, d: 2, "x=y": 3}
l: [{name: a.b, v: 4}, {name: c, deep: {v: 5}}]
s: [p, [q]]
none: []
`

func TestEverySpellingLeadsToOnePlaceInNodesAndData(t *testing.T) {
	root, err := yamlfile.Parse("f", []byte(document))
	var data any
	if err != nil || root.Decode(&data) != nil {
		t.Fatal(err)
	}
	for want, spellings := range map[string]string{
		"m.[a.b/c]=1;":                          `m.[a.b/c] m[a.b/c] m["a.b/c"] m['a.b/c'] m."a.b/c" m.a\.b/c m.a.b/c $.m.a.b/c .m.[a\.b/c]`,
		"m.x=y=3;":                              `m.x=y m[x=y] m.x\=y m["x=y"]`,
		"l.[name=a.b].v=4;":                     `l.0.v l[0].v l.[0].v l[name=a.b].v l.[name="a.b"].v l.v=4.v l.*.v l[*].v l[].v`,
		"s.0=p;":                                `s[=p] s.0.`,
		"s.1.0=q;":                              `s[1][0]`,
		"l.[name=a.b].v=4;l.[name=c].deep.v=5;": `**.v l.**.**.v ..v`,
		"":                                      `m.e m.d.deeper none.*.v l[name=a].v **.w`,
	} {
		for text := range strings.FieldsSeq(spellings) {
			var inNodes, inData string
			for _, node := range MustParse(text).Nodes(root) {
				inNodes += fmt.Sprintf("%s=%s;", node.Path, node.Value.Value)
			}
			for _, field := range (Field{Value: data}).Find(MustParse(text)) {
				if field.Value != nil {
					inData += fmt.Sprintf("%s=%v;", field.Path, field.Value)
				}
			}
			if inNodes != want || inData != want {
				t.Errorf("%s: got %q in nodes and %q in data, want %q", text, inNodes, inData, want)
			}
		}
	}
	for text, want := range map[string]string{
		"l.*.v":    "[{l.[name=a.b].v 4} {l.[name=c].v <nil>}]",
		"none.*.v": "[{none.*.v <nil>}]",
		"m.a.b/c":  "[{m.[a.b/c] 1}]",
		"**.w":     "[{**.w <nil>}]",
	} {
		if got := fmt.Sprint(Field{Value: data}.Find(MustParse(text))); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for _, text := range []string{
		"", ".", "a[0", "a]", `a["b]`, `a."b`, `a[?(@.name=="x")]`, "a[-1]", "a[0:2]", "a[0,1]", "a[name!=x]",
		"a[name==x]", "{.spec}",
	} {
		if path, err := Parse(text); err == nil {
			t.Errorf("%s was read as %q", text, []string(path))
		}
	}
}

func TestStringIsReadBack(t *testing.T) {
	for _, key := range []string{"a", "a.b", "", "a.b=c", `a\b`, "a[0]", `"a"`, "{a}", "$", "?.", "-1", "[name=a.b]"} {
		path := Path{key, "x", key}
		if got, err := Parse(path.String()); err != nil || !slices.Equal(got, path) {
			t.Errorf("%s: got %q, %v", path, []string(got), err)
		}
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		pattern, keys string
		want          bool
	}{
		{"**.tag", "tag", true},
		{"**.tag", "a image tag", true},
		{"**.tag", "tag name", false},
		{"image.**", "image tag", true},
		{"*.tag", "a image tag", false},
		{"**.labels.a.b/c", "x labels a.b/c", true},
		{"image", "image tag", false},
		{"image.tag", "image", false},
		{"env[name=A].value", "env [name=A] value", true},
	} {
		if got := MustParse(c.pattern).Matches(strings.Fields(c.keys)); got != c.want {
			t.Errorf("%s matches %s: %t", c.pattern, c.keys, got)
		}
	}
}
