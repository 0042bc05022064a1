package patch_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/pkg/patch"
)

func edits(name string) string {
	return fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -1 +1 @@\n-a: 1\n+a: 2\n", name)
}

func creates(name string) string {
	return fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+a: 2\n", name)
}

func TestAPatchIsWrittenAtItsOwnLevel(t *testing.T) {
	seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		strip := r.IntN(6)
		from := mutate(r, mutate(r, nil, false), false)
		to := mutate(r, from, false)
		p := patch.New("p", strip, "app/charts/sub").Recapture(from, to)
		if len(p.Paths()) == 0 {
			return
		}
		read, err := patch.ParseStrip("p", p.Bytes(), strip)
		if err != nil {
			t.Fatalf("%v\n%s", err, p.Bytes())
		}
		from = mutate(r, from, false)
		p = read.Recapture(from, to)
		got, err := p.Apply(from)
		if wantTree(t, got, to); err != nil {
			t.Fatalf("%v\n%s", err, p.Bytes())
		}
		if _, err := exec.LookPath("git"); err == nil && runtime.GOOS == "linux" && len(p.Paths()) > 0 {
			got, err := runOn(t, from, p.Bytes(), []string{"git", "apply", fmt.Sprint("-p", strip)})
			if wantTree(t, got, to); err != nil {
				t.Errorf("%v\n%s", err, p.Bytes())
			}
		}
	})
}

func TestARenameFromTheTopOfARepository(t *testing.T) {
	const fields = "\nrename from x/y/old\nrename to x/y/new\n"
	for strip, header := range map[int]string{3: "diff --git a/x/y/old b/x/y/new", 2: "diff --git x/y/old x/y/new"} {
		p, err := patch.ParseStrip("p", []byte(header+fields), strip)
		if err != nil {
			t.Fatal(err)
		}
		from, to := files("old", "a;"), files("new", "b;", "added", "c;")
		p = p.Recapture(from, to)
		got, err := p.Apply(from)
		if wantTree(t, got, to); err != nil || !strings.Contains(string(p.Bytes()), "x/y/added") {
			t.Errorf("%v\n%s", err, p.Bytes())
		}
	}
}

func TestFindStrip(t *testing.T) {
	chart := files("Chart.yaml", "", "values.yaml", "a: 1;", "charts/db/values.yaml", "b: 1;", "charts/db/Chart.yaml", "")
	for text, want := range map[string]int{
		edits("values.yaml"):                1,
		edits("app/charts/sub/values.yaml"): 4,
		edits("charts/db/values.yaml"):      3, // the hunk fits only the top file
		edits("gone.yaml"):                  1,
		creates("charts/new/Chart.yaml") + creates("charts/new/templates/x.yaml"): 1,
		creates("docs/notes.md"):                                        1,
		creates("charts/db/templates/x.yaml"):                           1,
		creates("deploy/templates/x.yaml"):                              2,
		creates("app/charts/sub/extra.txt"):                             4,
		creates("templates/sub/x.yaml"):                                 1,
		creates("files/templates/x") + edits("values.yaml"):             1,
		"--- values.yaml\n+++ values.yaml\n@@ -1 +1 @@\n-a: 1\n+a: 2\n": 0,
	} {
		if got := patch.FindStrip([][]byte{[]byte(text)}, chart, "app/charts/sub"); got != want {
			t.Errorf("got %d, want %d for\n%s", got, want, text)
		}
	}
}

func TestTheWrongLevelIsNamed(t *testing.T) {
	chart := files("Chart.yaml", "", "values.yaml", "a: 1;")
	_, err := parse(t, edits("app/sub/values.yaml")).Apply(chart)
	if err == nil || !strings.Contains(err.Error(), "`strip: 3`") {
		t.Errorf("got %v", err)
	}
	if _, err = parse(t, edits("gone.yaml")).Apply(chart); err == nil || strings.Contains(err.Error(), "strip") {
		t.Errorf("got %v", err)
	}
	w := parse(t, creates("app/sub/templates/x.yaml")).Misplaced(chart, "app/sub")
	if w == nil || !strings.Contains(w.Fix, "`strip: 3`") {
		t.Errorf("got %v", w)
	}
	if w := parse(t, creates("templates/x.yaml")).Misplaced(chart, "app/sub"); w != nil {
		t.Errorf("got %v", w)
	}
}
