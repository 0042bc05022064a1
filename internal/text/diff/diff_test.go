package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func checkEdits(t *testing.T, a, b []string) []Edit {
	t.Helper()
	edits := Lines(a, b)
	var got []string
	at := 0
	for i, e := range edits {
		got = append(got, a[at:e.A0]...)
		if e.A0 == e.A1 && e.B0 == e.B1 || i > 0 && e.A0 <= at || e.B0 != len(got) {
			t.Fatalf("edit %d of %v is empty, or out of step\na %q\nb %q", i, edits, a, b)
		}
		got, at = append(got, b[e.B0:e.B1]...), e.A1
	}
	if got = append(got, a[at:]...); !slices.Equal(got, b) {
		t.Fatalf("%v does not give b\na %q\nb %q", edits, a, b)
	}
	return edits
}

func numbered(n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintln(i)
	}
	return lines
}

func TestEditsGiveTheTarget(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		kinds := 2 + r.IntN(12)
		random := func() (lines []string) {
			for range r.IntN(16) {
				lines = append(lines, strings.Repeat(" ", r.IntN(2))+strings.Repeat("x", r.IntN(kinds))+"\n")
			}
			return lines
		}
		checkEdits(t, random(), random())
	}
}

func TestKnownTraps(t *testing.T) {
	many := numbered(60000)
	twice := slices.Concat(many, many)
	for name, c := range map[string]struct {
		a, b []string
		want []Edit
	}{
		"eleven lines become one": {numbered(11), []string{"x\n"}, []Edit{{0, 11, 0, 1}}},
		"60000 lines become none": {many, nil, []Edit{{0, 60000, 0, 0}}},
		"two newlines become one": {[]string{"\n", "\n"}, []string{"\n"}, []Edit{{1, 2, 1, 1}}},
		"60000 repeated lines":    {slices.Concat([]string{"a"}, twice, []string{"a"}), slices.Concat([]string{"b"}, twice, []string{"b"}), []Edit{{0, 1, 0, 1}, {120001, 120002, 120001, 120002}}},
	} {
		if got := checkEdits(t, c.a, c.b); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAnInsertedBlockIsWhole(t *testing.T) {
	a := "- name: a\n  port: 1\n{{- if .z }}\nz\n{{- end }}\n"
	b := "- name: n\n  port: 1\n" + a + "{{- if .y }}\ny\n{{- end }}\n"
	want := "+- name: n\n+  port: 1\n+{{- if .y }}\n+y\n+{{- end }}\n"
	if got := Show(Split([]byte(a)), Split([]byte(b))); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestShort(t *testing.T) {
	a, b := []byte("a\nb\nc"), []byte("a\nx\nc")
	if got, want := Short(a, b, 9), "@@ -1,3 +1,3 @@\n a\n-b\n+x\n c\n\\ No newline at end of file\n"; got != want {
		t.Errorf("got\n%s", got)
	}
	if got, want := Short(a, b, 3), "@@ -1,3 +1,3 @@\n a\n-b\n... 3 more lines\n"; got != want {
		t.Errorf("got\n%s", got)
	}
}
