package pins_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/text/textfile"
)

// In these files, «old→new» marks what a move must change. Nothing else may change.
var moves = map[string]struct {
	places []string
	to     string
	files  files
	note   string
}{
	"a tool in five places": {
		[]string{"gomod: example.com/tool/v3", "file: Dockerfile, arg: TOOL_VERSION",
			"file: lint.sh, arg: TOOL_VERSION", "file: lint.sh, text: 'default: {version})'",
			"file: 'dé v.md', text: 'Use Tool {version}.'"},
		"v3.10.0", files{
			"go.mod": "module example.com/op\n\nrequire (\n\texample.com/tool/v3 v«3.9.1→3.10.0» // why\n" +
				"\texample.com/tool/x/v3 v3.9.1\n)\nfuture directive\n",
			"Dockerfile": "# ARG TOOL_VERSION=1.0.0\nARG A=3.9.1 TOOL_VERSION=\"«3.9.1→3.10.0»\"\nARG TOOL_VERSION\n" +
				"ARG MY_TOOL_VERSION=3.9.1\nENV TOOL_VERSION «3.9.1→3.10.0»\n",
			"lint.sh": "# (default: v«3.9.1→3.10.0»)\nv=${TOOL_VERSION:-\"v«3.9.1→3.10.0»\"}\n" +
				": ${TOOL_VERSION:=«3.9.1→3.10.0»}\nexport TOOL_VERSION=\"${OTHER:-«3.9.1→3.10.0»}\"",
			"dé v.md": "Use Tool v«3.9.1→3.10.0». Use Tool 3.9.1 or later. Use Tool 3.\n",
		}, "go mod tidy"},
	"make": {
		[]string{"file: Makefile, arg: GEN"}, "0.19.0",
		files{"Makefile": "GEN ?= v«0.18.0→0.19.0» # why\nexport GEN:=example.com/gen@v«0.18.0→0.19.0»\n" +
			"GEN = v$(OTHER)\nGEN_X = 0.18.0\n"}, ""},
	"an image in Go source and on a page": {
		[]string{`file: a.go, text: 'localhost:5000/app:{version}"'`,
			"file: 'docs/**/*.md', text: 'app:{version}'"}, "2.0.0-rc.1", files{
			"a.go":          "const image = \"localhost:5000/app:v«1.2.3→2.0.0-rc.1»\"\n",
			"docs/a/set.md": "| `app:v«1.2.3→2.0.0-rc.1»` | webapp:9.9.9 | app:«1.2.3→2.0.0-rc.1».\n",
			"docs/other.md": "nothing\n",
		}, ""},
	"twice in one text": {
		[]string{"file: f, text: '/v{version}/t-{version}-linux'"}, "1.3.0",
		files{"f": "get /v«1.2.0-rc.1→1.3.0»/t-v«1.2.0-rc.1→1.3.0»-linux-arm64.tgz\n"}, ""},
	"keys": {
		[]string{"file: v.yaml, key: a.tag", "file: v.yaml, key: 'list[name=x].image'",
			"file: v.yaml, key: labels.example.com/version", `file: v.yaml, key: 'all.*["a.b"]'`,
			"file: p.json, key: 'tools[1].v'"},
		"1.3.0", files{
			"v.yaml": "a: {tag: &t 'v«1.2.3→1.3.0»'} # c\nall: [{a.b: *t}, {a.b: «1.2.3→1.3.0»}]\n---\nlist:\n" +
				"- {name: y, image: y:1.2.3}\n- name: x\n  image: r.example.com:5000/x:«1.2.3→1.3.0»\nlabels:\n" +
				"  example.com/version: «1.2.3→1.3.0»\n",
			"p.json": "{\n\t\"tools\": [{\"v\": \"1.2.3\"}, {\"v\": \"«1.2.3→1.3.0»\"}]\n}",
		}, ""},
	"1.10 stays text": {[]string{"file: v.yaml, key: v"}, "1.10", files{"v.yaml": "v: «1.9→\"1.10\"»\n"}, ""},
	"formats": {
		[]string{"file: v.yaml, key: a, format: 'v{version}-build1'",
			"file: f, text: 'is {version}.', format: 'go{version}'", "file: v.yaml, key: b, format: 'v{version}'"},
		"1.3.0",
		files{"v.yaml": "a: v«1.2.3→1.3.0»-build1\nb: «1.2.3→v1.3.0»\n", "f": "It is go«1.2.3→1.3.0».\n"}, ""},
	"go": {
		[]string{"gomod: go, file: '**/go.mod'", "gomod: toolchain",
			"file: Dockerfile, text: 'golang:{version}', compare: minor",
			"file: ci.yml, key: 'steps.*.go', compare: minor"}, "1.25.2", files{
			"go.mod":                    "module m\ngo «1.24.1→1.25.2»\ntoolchain go«1.24.1→1.25.2»\n",
			"api/go.mod":                "module m/api\ngo «1.24.1→1.25.2»\n",
			"vendor/x/go.mod":           "module x\ngo 1.20\n",
			"chart/charts/queue/go.mod": "module x\ngo 1.20\n",
			"Dockerfile":                "FROM golang:«1.24→1.25»-alpine3.20\n",
			"ci.yml":                    "steps: [{go: «1.24→1.25».x}, {run: x}]\n",
		}, "go mod tidy` in api"},
	"kubernetes": {
		[]string{"gomod: k8s.io/api", "file: Makefile, arg: CODEGEN", "file: Makefile, arg: ENVTEST, compare: minor",
			"file: kind.yaml, key: nodes.0.image, compare: minor"}, "1.34.2", files{
			"go.mod":    "module m\nrequire k8s.io/api v«0.33.4→0.34.2»\n",
			"Makefile":  "CODEGEN = v«0.33.4→0.34.2»\nENVTEST = «1.33→1.34»\n",
			"kind.yaml": "nodes:\n- image: kindest/node:v«1.33.1→1.34.2»\n",
		}, "has patch releases of its own"},
	"a minor place stays within its minor": {
		[]string{"gomod: k8s.io/api", "file: f, text: 'node:{version}', compare: minor"}, "0.33.5",
		with(goMod("require k8s.io/api v«0.33.4→0.33.5»"), "f", "node:v1.33.1"+digest), ""},
	"replace": {
		[]string{"gomod: example.com/a", "gomod: example.com/b", "gomod: example.com/c"}, "1.3.0", goMod(
			"replace example.com/a v«1.0.0→1.3.0» => example.com/a v«1.2.3→1.3.0»",
			"require (\n example.com/a v«1.0.0→1.3.0»\n example.com/b v0.0.0\n \"example.com/c\" \"v«1.2.3→1.3.0»\"\n)",
			"replace (\n example.com/b => example.com/b v«1.2.3→1.3.0»\n example.com/c v0.1.0 => ./old\n)"), ""},
	"a fork": {
		[]string{"gomod: example.com/a, format: '{version}-own'"}, "1.3.0",
		goMod("require example.com/a v«1.2.3→1.3.0»", "replace example.com/a => example.com/fork v«1.2.3→1.3.0»-own"),
		"comes from the fork example.com/fork"},
	"incompatible": {[]string{"gomod: example.com/a"}, "25.0.0",
		goMod("require example.com/a v«24.0.1→25.0.0»+incompatible"), ""},
	"off a commit": {[]string{"gomod: example.com/a"}, "1.3.0",
		goMod("require example.com/a v«1.2.4-0.20250102030405-0123456789ab→1.3.0»"), "named a commit"},
	"a commit is not moved back to its release": {
		[]string{"gomod: example.com/a", "file: f, arg: V"}, "1.2.3",
		with(goMod("require example.com/a v1.2.4-0.20250102030405-0123456789ab"), "f", "V=«1.2.0→1.2.3»"), ""},
	"a digest that was moved by hand": {[]string{"file: f, arg: V", "file: f, arg: I"}, "1.3.0",
		files{"f": "V=«1.2.3→1.3.0»\nI=app:1.3.0" + digest}, ""},
}

func side(marked string, n int) string {
	for {
		before, rest, ok := strings.Cut(marked, "«")
		if !ok {
			return marked
		}
		both, after, _ := strings.Cut(rest, "»")
		marked = before + strings.Split(both, "→")[n] + after
	}
}

func TestMoveChangesOnlyTheVersion(t *testing.T) {
	for name, c := range moves {
		for form, save := range map[string]func(string) string{
			"LF":     func(s string) string { return s },
			"BOM":    func(s string) string { return "\ufeff" + s },
			"CRLF":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
			"UTF-16": func(s string) string { return string(textfile.Encode([]byte(s), []byte("\xff\xfe"))) },
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				before, want := files{}, files{}
				for file, marked := range c.files {
					if before[file] = save(side(marked, 0)); strings.Contains(marked, "«") {
						want[file] = save(side(marked, 1))
					}
				}
				p := project(t, before, c.places...)
				changed, notes, err := p.Move("p", c.to)
				if err != nil {
					t.Fatal(err)
				}
				if !maps.EqualFunc(changed, want, func(a []byte, b string) bool { return string(a) == b }) {
					t.Errorf("got  %q\nwant %q", changed, want)
				}
				if !strings.Contains(said(notes), c.note) {
					t.Errorf("notes lack %q:\n%s", c.note, said(notes))
				}
				apply(p, changed)
				if findings := p.Check("p"); len(findings) > 0 {
					t.Errorf("after the move:\n%s", said(findings))
				}
				if again, _, err := p.Move("p", c.to); len(again) > 0 || err != nil {
					t.Errorf("a second move gave %q, %v", again, err)
				}
			})
		}
	}
}

func TestMoveRefusesWhatItWouldLeaveWrong(t *testing.T) {
	const first, a = "vendor: queue", "gomod: example.com/a"
	for name, c := range map[string]struct {
		files     files
		place, to string
		want      string
	}{
		"no match": {files{"f": "Install 1.2.3"}, "file: f, text: 'Use {version}'", "1.3.0",
			"f: text `Use {version}` matches nothing"},
		"no file": {nil, "file: '*.md', arg: V", "1.3.0", "chartkit.yaml:8: no file matches *.md"},
		"digest": {files{"f": "\nimage: app:1.2.3" + digest}, "file: f, key: image", "1.3.0",
			"f:2: pin p: image is app:1.2.3 and is tied to a digest"},
		"digest in text": {files{"f": "FROM app:1.2.3-slim" + digest}, "file: f, text: 'app:{version}-'",
			"1.3.0", "tied to a digest"},
		"digest beside a tag": {files{"f": "tag: 1.2.3\ndigest: " + digest[1:]}, "file: f, key: tag", "1.3.0",
			"tied to a digest"},
		"digest after a use": {files{"f": "ARG V=1.2.3\nFROM app:${V}" + digest}, "file: f, arg: V", "1.3.0",
			"tied to a digest"},
		"a checksum": {files{"f": "HELM_VERSION=1.2.3\nHELM_SHA256=" + digest[8:]}, "file: f, arg: HELM_VERSION", "1.3.0",
			"tied to a digest"},
		"an action at a commit": {files{"f": "uses: a/b@" + digest[8:48] + " # v1.2.3"}, "file: f, text: '# {version}'",
			"1.3.0", "tied to a digest"},
		"suffix": {files{"f": "V=1.2.3-alpine"}, "file: f, arg: V", "1.3.0", "would lose its -alpine"},
		"another suffix": {files{"f": "V=1.2.3-b2"}, "file: f, arg: V, format: '{version}-b1'", "1.3.0",
			"does not fit the format"},
		"range":             {files{"f": "v: ^1.2.3"}, "file: f, key: v", "1.3.0", "not spelt like a version"},
		"empty":             {files{"f": "v: ''"}, "file: f, key: v", "1.3.0", "holds no version"},
		"a word":            {files{"f": "v: 1.2.3"}, "file: f, key: v", "newest", "cannot become newest"},
		"a range as target": {files{"f": "v: 1.2.3"}, "file: f, key: v", "^1.3", "not one exact version"},
		"fork": {goMod("require example.com/a v1.0.0",
			"replace example.com/a => example.com/fork v1.2.3-own"), a, "1.3.0",
			"go.mod:3: pin p: example.com/a is v1.2.3-own and comes from the fork"},
		"folder": {goMod("require example.com/a v1.2.3", "replace example.com/a => ../a"), a, "1.3.0",
			"replaced by the folder ../a"},
		"another major": {goMod("require example.com/a v1.2.3"), a, "2.0.0",
			"v2.0.0 cannot be a version of example.com/a"},
		"half a version": {goMod("require example.com/a v1.2.3"), a, "1.3", "v1.3 cannot be a version"},
		"an odd version": {files{"f": "V 1.2.0"}, "file: f, text: 'V {version}.0'", "1.3b", "cannot become"},
	} {
		t.Run(name, func(t *testing.T) {
			changed, _, err := project(t, c.files, first, c.place).Move("p", c.to)
			if changed != nil || err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %q, %v; want %q", changed, err, c.want)
			}
		})
	}
}

func TestMoveRefusesPlacesThatUndoEachOther(t *testing.T) {
	p := project(t, files{"f": "V=1.2.3"}, "file: f, arg: V", "file: f, arg: V, format: '{version}-b'")
	if _, _, err := p.Move("p", "1.3.0"); err == nil || !strings.Contains(err.Error(), "would not read as 1.3.0") {
		t.Errorf("got %v", err)
	}
}

func TestMoveNeverEditsAVendoredTree(t *testing.T) {
	content, inTree := files{"chart/charts/queue/Chart.yaml": "appVersion: 1.2.3"}, "file: chart/charts/queue/Chart.yaml, key: appVersion"
	if changed, _, err := project(t, content, "vendor: queue", inTree).Move("p", "1.3.0"); len(changed) > 0 ||
		err != nil {
		t.Errorf("a tree that moves too: got %q, %v", changed, err)
	}
	if _, _, err := project(t, content, inTree).Move("p", "1.3.0"); err == nil ||
		!strings.Contains(err.Error(), "capture queue") {
		t.Errorf("a tree that stays: got %v", err)
	}
}

func TestVendorPlacesBothWays(t *testing.T) {
	for _, c := range []struct{ place, pin, request, vendor, follows string }{
		{"vendor: queue", "v1.3.0", "1.3.0", "v1.3.0", "1.3.0"},
		{"vendor: queue, format: '{version}+up1'", "1.3.0", "1.3.0+up1", "1.3.0+up1", "1.3.0"},
		{"vendor: queue, compare: minor", "1.3.7", "1.3.x", "1.3.1", "1.3.1"},
		{"vendor: queue, compare: minor", "1.2.7", "1.2.3", "1.2.9", ""},
	} {
		p := project(t, files{"f": "V=1.2.0"}, "file: f, arg: V", c.place)
		if got, err := p.VendorRequests("p", c.pin); err != nil || got["queue"] != c.request {
			t.Errorf("%s at %s: got %v, %v; want %s", c.place, c.pin, got, err, c.request)
		}
		if got, err := p.Following("queue", c.vendor); err != nil || got["p"] != c.follows {
			t.Errorf("%s at %s: got %v, %v; want %q", c.place, c.vendor, got, err, c.follows)
		}
	}
	if _, err := project(t, nil, "vendor: queue, format: '{version}+up1'").Following("queue", "1.3.0+up2"); err == nil {
		t.Error("a version outside the format was accepted")
	}
}

// FuzzMove holds that a move fails, or leaves a project that passes and that moves no further.
func FuzzMove(f *testing.F) {
	places := []string{"gomod: example.com/a, file: f", "file: f, key: 'a.*'", "file: f, arg: V",
		"file: f, text: 'v {version}.'", "file: f, text: '{version}', compare: minor",
		"file: f, key: a, format: 'v{version}-b'"}
	for i, seed := range []string{
		"module m\nrequire example.com/a v1.2.3\nreplace example.com/a v1.2.3 => example.com/a v1.2.4\n",
		"a: [&x 1.2, *x, 'i:v1.2']\n---\na:\n  b: >-\n    1.2\n", "V ?= 1.2.3\nx=${V:-\"v1.2.3\"}\r\n",
		"\ufeffv 1.2.3. v v1.2.3-rc.1.", "1.2.x 1.2-alpine", "a: v1.2.3-b",
	} {
		f.Add(uint8(i), seed, "1.10.0")
	}
	f.Fuzz(func(t *testing.T, kind uint8, content, to string) {
		p := project(t, files{"f": content}, places[int(kind)%len(places)])
		p.Check("p")
		changed, _, err := p.Move("p", to)
		if err != nil {
			return
		}
		apply(p, changed)
		if findings := p.Check("p"); len(findings) > 0 {
			t.Fatalf("%q fails:\n%s", changed, said(findings))
		}
		if again, _, err := p.Move("p", to); len(again) > 0 || err != nil {
			t.Fatalf("%q moves on to %q, %v", changed, again, err)
		}
		if after, ok := changed["f"]; ok &&
			strings.Count(string(textfile.Decode(after)),
				"\n") != strings.Count(string(textfile.Decode([]byte(content))), "\n") {
			t.Fatalf("%q has other lines", after)
		}
	})
}
