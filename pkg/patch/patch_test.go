package patch_test

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/chartkit/chartkit/pkg/patch"
	"github.com/chartkit/chartkit/pkg/tree"
)

// files makes a tree of names and contents. In a content, ";" ends a line.
func files(pairs ...string) tree.Tree {
	t := tree.Tree{}
	for i := 0; i < len(pairs); i += 2 {
		t[pairs[i]] = tree.File{Data: []byte(lines(pairs[i+1]))}
	}
	return t
}

func lines(text string) string { return strings.ReplaceAll(text, ";", "\n") }

const (
	hunk   = "@@ -1,3 +1,3 @@; a;-b;+B; c;"
	simple = "--- a/f;+++ b/f;" + hunk
	mail   = "From 0123456789012345678901234567890123456789 Mon Sep 17 00:00:00 2001;Subject: [PATCH] Shout;;- why;---; f | 2 +-;;"
)

func TestFormats(t *testing.T) {
	before, after := files("f", "a;b;c;"), files("f", "a;B;c;")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines(strings.ReplaceAll(simple, ";", "\r;")))
	for name, c := range map[string]struct {
		text     string
		from, to tree.Tree
	}{
		"git":                {"diff --git a/f b/f;index 1..2 100644;" + simple, before, after},
		"format-patch":       {mail + "diff --git a/f b/f;" + simple + "-- ;2.39.5;;", before, after},
		"two commits":        {mail + simple + "-- ;2.39.5;;" + mail + "--- a/f;+++ b/f;@@ -2,2 +2,2 @@; B;-c;+C;", before, files("f", "a;B;C;")},
		"timestamps":         {"diff -ruN old/f new/f;--- old/f\t2024-01-02 03:04:05.000000000 +0100;+++ new/f\t2024-01-02 03:04:06.000000000 +0100;" + hunk, before, after},
		"tabs became spaces": {"--- old/f   2024-01-02 03:04:05;+++ new/f   2024-01-02 03:04:06;" + hunk, before, after},
		"a file from 1970":   {"--- a/f\t1970-01-01 00:00:00 +0000;+++ b/f\t1970-01-01 00:00:00 +0000;" + hunk, before, after},
		"a backup's name":    {"--- ./f.orig;+++ ./f;" + hunk, before, after},
		"CRLF":               {strings.ReplaceAll(simple, ";", "\r;"), before, after},
		"CRLF on both":       {strings.ReplaceAll(simple, ";", "\r;"), files("f", "a\r;b\r;c\r;"), files("f", "a\r;B\r;c\r;")},
		"BOM":                {"\xef\xbb\xbf" + simple, before, after},
		"UTF-16":             {utf16, before, after},
		"cut last newline":   {strings.TrimSuffix(simple, ";"), before, after},
		"bare blank context": {"--- a/f;+++ b/f;@@ -1,3 +1,3 @@;;-b;+B; c;", files("f", ";b;c;"), files("f", ";B;c;")},
		"no final newline":   {"--- a/f;+++ b/f;@@ -1 +1 @@;-a;\\ No newline at end of file;+a;", files("f", "a"), files("f", "a;")},
		"offset":             {simple, files("f", "x;y;a;b;c;"), files("f", "x;y;a;B;c;")},
		"nearest match":      {strings.ReplaceAll(simple, "1,3", "5,3"), files("f", "a;b;c;a;b;c;"), files("f", "a;b;c;a;B;c;")},
		"new by date":        {"--- a/n\t1969-12-31 19:00:00.000000000 -0500;+++ b/n\t2024-01-02 03:04:05 -0500;@@ -0,0 +1 @@;+x;", files(), files("n", "x;")},
		"new without date":   {"--- a/n;+++ b/n;@@ -0,0 +1 @@;+x;", files(), files("n", "x;")},
		"deleted by date":    {"--- a/n\t2024-01-02 03:04:05 +0000;+++ b/n\t1970-01-01 00:00:00.000000000 +0000;@@ -1 +0,0 @@;-x;", files("n", "x;"), files()},
		"renamed":            {"diff --git a/f b/g h;similarity index 70%;rename from f;rename to g h;--- a/f;+++ b/g h\t;" + hunk, before, files("g h", "a;B;c;")},
		"copied":             {simple + "diff --git a/f b/g;copy from f;copy to g;", before, files("f", "a;B;c;", "g", "a;b;c;")},
		"mode":               {"diff --git a/x y b/x y;old mode 100644;new mode 100755;", files("x y", "a"), tree.Tree{"x y": {Data: []byte("a"), Executable: true}}},
		"quoted":             {`--- "a/\303\251";+++ "b/\303\251";` + hunk, files("é", "a;b;c;"), files("é", "a;B;c;")},
	} {
		t.Run(name, func(t *testing.T) {
			p := parse(t, lines(c.text))
			if string(p.Bytes()) != lines(c.text) || !slices.Equal(p.Paths(), patch.Diff("", c.from, c.to).Paths()) {
				t.Errorf("bytes changed, or paths are %q", p.Paths())
			}
			untouched := maps.Clone(c.from)
			roundTrip(t, p, c.from, c.to)
			wantTree(t, c.from, untouched)
		})
	}
}

func TestErrors(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		line  int
		cause string
	}{
		"empty":           {"", 1, "not a unified diff"},
		"prose":           {"hello;", 1, "not a unified diff"},
		"context diff":    {"*** a/f;--- b/f;***************;", 1, "not a unified diff"},
		"truncated":       {"--- a/f;+++ b/f;@@ -1,3 +1,3 @@; a;-b;", 5, "does not have"},
		"miscounted":      {"--- a/f;+++ b/f;@@ -1,2 +1,1 @@;+x;+y;-a;", 5, "does not have"},
		"surplus":         {simple + "+more;@@ -9 +9 @@;-x;+y;", 9, "follows neither"},
		"no header":       {hunk, 1, "follows neither"},
		"no hunk":         {"--- a/f;+++ b/f;", 2, "no hunk"},
		"no change":       {"diff --git a/f b/f;index 1..2;", 1, "no change"},
		"no prefix":       {"--- f;+++ f;" + hunk, 1, "first folder"},
		"outside":         {"--- a/../f;+++ b/../f;" + hunk, 1, "not a path inside"},
		"renamed outside": {"diff --git a/f b/g;rename from f;rename to /etc/g;", 1, "not a path inside"},
		"into .git":       {"--- /dev/null;+++ b/.git/config;@@ -0,0 +1 @@;+x;", 1, ".git"},
		"link":            {"diff --git a/l b/l;new file mode 120000;", 2, "link"},
		"binary left out": {"diff --git a/f b/f;index 1..2 100644;Binary files a/f and b/f differ;", 3, "lacks its content"},
		"binary damaged":  {"diff --git a/f b/f;GIT binary patch;literal 3;!!;;", 2, "damaged"},
		"merge markers":   {"<<<<<<< HEAD;" + simple, 1, "conflict markers"},
		"no fuzz":         {strings.Replace(simple, " a;", " z;", 1), 3, "does not match"},
		"tied to the end": {"--- a/f;+++ b/f;@@ -1,2 +1,3 @@; a; b;+x;", 3, "does not match"},
		"applied already": {strings.Replace(simple, "-b;+B", "-x;+b", 1), 3, "already has"},
		"CRLF target":     {strings.ReplaceAll(simple, "/f", "/crlf"), 3, "CRLF"},
		"missing file":    {strings.ReplaceAll(simple, "/f", "/g"), 1, "does not exist"},
		"exists":          {"--- /dev/null;+++ b/f;@@ -0,0 +1 @@;+x;", 1, "already exists"},
		"case collision":  {"--- /dev/null;+++ b/F;@@ -0,0 +1 @@;+x;", 1, "only by case"},
		"deletes a part":  {"--- a/f;+++ /dev/null;@@ -1 +0,0 @@;-a;", 1, "other lines"},
	} {
		p, err := patch.Parse("p.patch", []byte(lines(c.text)))
		if err == nil {
			_, err = p.Apply(files("f", "a;b;c;", "crlf", "a\r;b\r;c\r;"))
		}
		if e, ok := errors.AsType[*patch.Error](err); !ok || e.Patch != "p.patch" || e.Line != c.line || !strings.Contains(e.Cause, c.cause) || e.Fix == "" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLinesPastTheLastHunkAreReported(t *testing.T) {
	p := parse(t, lines(simple+"+lost;"))
	if w := p.Warnings(); len(w) != 1 || w[0].Line != 8 || w[0].Path != "f" {
		t.Errorf("got %v", w)
	}
	if next := p.Recapture(files("f", "x;a;b;c;"), files("f", "x;a;B;c;")); len(next.Warnings()) != 1 {
		t.Errorf("a recapture dropped them:\n%s", next.Bytes())
	}
}

func TestABinaryPatchChecksItsTarget(t *testing.T) {
	p := patch.Diff("p", files("f", "\x00a"), files("f", "\x00b"))
	if _, err := p.Apply(files("f", "\x00c")); err == nil {
		t.Error("it replaced other content")
	}
}

func TestRecaptureKeepsWhatItCan(t *testing.T) {
	const kept = "--- old/z\t2024-01-02 03:04:05 +0000;+++ new/z\t2024-01-02 03:04:05 +0000;@@ -1 +1 @@ note;-1;+2;"
	p := parse(t, lines("Why.;;--- old/gone;+++ new/gone;@@ -1 +1 @@;-1;+2;"+kept+"--- old/f;+++ new/f;"+hunk))
	got := p.Recapture(files("z", "1;", "f", "x;a;b;c;"), files("z", "2;", "f", "x;a;B;c;", "n", "1;"))
	want := "Why.;;" + kept + "--- old/f;+++ new/f;@@ -1,4 +1,4 @@; x; a;-b;+B; c;" +
		"diff --git old/n new/n;new file mode 100644;index 0000000..d00491f;--- /dev/null;+++ new/n;@@ -0,0 +1 @@;+1;"
	if string(got.Bytes()) != lines(want) || got.Name() != p.Name() {
		t.Errorf("got\n%s", got.Bytes())
	}
}

func TestOffsetsAgreeWithGNUPatch(t *testing.T) {
	if version, _ := exec.Command("patch", "--version").Output(); !bytes.Contains(version, []byte("GNU")) || runtime.GOOS != "linux" {
		t.Skip("needs GNU patch, on Linux")
	}
	seeded(t, 300, func(t *testing.T, r *rand.Rand) {
		edit := func(text []string, times int) []string {
			text = slices.Clone(text)
			for range times {
				at := r.IntN(len(text) + 1)
				text = slices.Replace(text, at, min(at+r.IntN(2), len(text)), []string{"a;", "a;", "a;", "b;"}[r.IntN(4)])
			}
			return text
		}
		join := func(text []string) tree.Tree { return files("f", strings.Join(text, "")) }
		base := edit(nil, 70)
		p, target := patch.Diff("p", join(base), join(edit(base, 4))), join(edit(base, 3))
		if len(p.Paths()) == 0 {
			return
		}
		got, err := p.Apply(target)
		want, refused := runOn(t, target, p.Bytes(), []string{"patch", "-p1", "-F0", "-f", "--no-backup-if-mismatch"})
		if wantTree(t, got, want); (err == nil) != (refused == nil) || t.Failed() {
			t.Errorf("got %v, patch gave %v\n%s\n%q", err, refused, p.Bytes(), target["f"].Data)
		}
	})
}

func FuzzParse(f *testing.F) {
	from := files("f", "a;b;c;", "bin", "\x00a")
	f.Add([]byte(lines(mail + simple + "-- ;2.39.5;")))
	f.Add([]byte(lines("diff --git a/f b/g;old mode 100644;new mode 100755;rename from f;rename to g;" + simple)))
	f.Add(patch.Diff("", from, files("f", "a;c", "bin", "\x00b", "é", "")).Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := patch.Parse("p", data)
		if err != nil {
			return
		}
		if to, err := p.Apply(from); err == nil {
			roundTrip(t, p.Recapture(from, to), from, to)
			to["f"] = tree.File{Data: []byte("other\n")}
			if to.Validate() == nil {
				roundTrip(t, p.Recapture(from, to), from, to)
			}
		}
	})
}
