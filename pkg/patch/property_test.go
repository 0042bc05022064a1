package patch_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/pkg/patch"
	"github.com/chartkit/chartkit/pkg/tree"
)

// mutate returns t after a few random edits, drawn from lines that repeat and that look like patch syntax.
func mutate(r *rand.Rand, t tree.Tree, binary bool) tree.Tree {
	names := []string{"values.yaml", "templates/a.yaml", "templates/b c.yaml", "é\"q.txt", "z"}
	words := []string{"a: 1\n", "b: 2\n", "\n", "  c\r\n", "{{- end }}\n", "-- x\n", "++ y\n", "@@ -1 +1 @@\n", "\\ z\n", "tail", "\tt\n"}
	if binary {
		words = append(words, "\x00\xff")
	}
	out := tree.Tree{}
	maps.Copy(out, t)
	for range 1 + r.IntN(5) {
		name := names[r.IntN(len(names))]
		file := out[name]
		switch r.IntN(10) {
		case 0:
			delete(out, name)
			continue
		case 1:
			file.Executable = !file.Executable
		case 2:
			file.Data = nil
		default:
			lines := diff.Split(file.Data)
			for range 1 + r.IntN(3) {
				at := r.IntN(len(lines) + 1)
				lines = slices.Delete(lines, at, min(len(lines), at+r.IntN(3)))
				for range r.IntN(9) {
					lines = slices.Insert(lines, at, words[r.IntN(len(words))])
				}
			}
			file.Data = []byte(strings.Join(lines, ""))
		}
		out[name] = file
	}
	return out
}

func seeded(t *testing.T, runs uint64, check func(t *testing.T, r *rand.Rand)) {
	for seed := range runs {
		if check(t, rand.New(rand.NewPCG(seed, 1))); t.Failed() {
			t.Fatalf("failed with seed %d", seed)
		}
	}
}

func wantTree(t *testing.T, got, want tree.Tree) {
	t.Helper()
	if !maps.EqualFunc(got, want, func(a, b tree.File) bool { return bytes.Equal(a.Data, b.Data) && a.Executable == b.Executable }) {
		t.Errorf("trees differ:\n%s", patch.Diff("", want, got).Bytes())
	}
}

// roundTrip checks that p, read back from its bytes, leads from one tree to the other and back.
func roundTrip(t *testing.T, p *patch.Patch, from, to tree.Tree) {
	t.Helper()
	if len(p.Paths()) == 0 {
		wantTree(t, from, to)
		return
	}
	p = parse(t, string(p.Bytes()))
	forward, err := p.Apply(from)
	if err != nil {
		t.Errorf("%v\n%s", err, p.Bytes())
	}
	wantTree(t, forward, to)
	back, err := p.Undo(to)
	if err != nil {
		t.Errorf("%v\n%s", err, p.Bytes())
	}
	wantTree(t, back, from)
}

func parse(t *testing.T, text string) *patch.Patch {
	t.Helper()
	p, err := patch.Parse("p.patch", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

func TestDiffAppliesAndUndoes(t *testing.T) {
	seeded(t, 1000, func(t *testing.T, r *rand.Rand) {
		from := mutate(r, mutate(r, nil, true), true)
		to := mutate(r, from, true)
		roundTrip(t, patch.Diff("p", from, to), from, to)
	})
}

// plainPatch has the header that diff -u writes, so that recaptures mix both styles.
const plainPatch = "Why.\n\n--- old/values.yaml\n+++ new/values.yaml\n@@ -1 +1 @@\n-a: 1\n+b: 2\n"

func TestRecaptureAppliesAndThenKeepsItsBytes(t *testing.T) {
	seeded(t, 500, func(t *testing.T, r *rand.Rand) {
		p, from := parse(t, plainPatch), mutate(r, nil, true)
		for range 3 {
			from = mutate(r, from, true)
			to := mutate(r, from, true)
			p = p.Recapture(from, to)
			roundTrip(t, p, from, to)
			if again := p.Recapture(from, to); !bytes.Equal(again.Bytes(), p.Bytes()) {
				t.Errorf("a second recapture changed\n%s\ninto\n%s", p.Bytes(), again.Bytes())
			}
		}
	})
}

func TestOtherProgramsApplyWhatIsWritten(t *testing.T) {
	for _, command := range [][]string{{"git", "-c", "core.autocrlf=false", "apply"}, {"patch", "-p1", "-F0", "-N", "-t"}} {
		t.Run(command[0], func(t *testing.T) {
			if _, err := exec.LookPath(command[0]); err != nil || runtime.GOOS != "linux" {
				t.Skip("needs the program, on Linux")
			}
			seeded(t, 150, func(t *testing.T, r *rand.Rand) {
				binary := command[0] == "git"
				from := mutate(r, mutate(r, nil, binary), binary)
				to := mutate(r, from, binary)
				p := patch.Diff("p", from, to)
				if r.IntN(2) == 0 {
					p = parse(t, plainPatch).Recapture(from, to)
				}
				if len(p.Paths()) == 0 {
					return
				}
				got, err := runOn(t, from, p.Bytes(), command)
				if wantTree(t, got, to); err != nil || t.Failed() {
					t.Errorf("%v\n%s", err, p.Bytes())
				}
			})
		})
	}
}

// runOn runs a program in a copy of files, and returns what it leaves.
func runOn(t *testing.T, files tree.Tree, input []byte, command []string) (tree.Tree, error) {
	dir := t.TempDir()
	for name, file := range files {
		name, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(name, file.Data, mode); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Env = dir, bytes.NewReader(input), append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return tree.Read(os.DirFS(dir), ".")
}
