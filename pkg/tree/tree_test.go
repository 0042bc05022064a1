package tree_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chartkit/chartkit/pkg/tree"
)

func Example() {
	fsys := fstest.MapFS{
		"old/Chart.yaml":  {Data: []byte("version: 1.0.0\n")},
		"old/values.yaml": {Data: []byte("replicas: 1\n")},
		"new/Chart.yaml":  {Data: []byte("version: 1.1.0\n")},
		"new/values.yaml": {Data: []byte("replicas: 1\n"), Mode: 0o755},
	}
	before, _ := tree.Read(fsys, "old")
	after, _ := tree.Read(fsys, "new")
	fmt.Println(tree.Changed(before, after))
	// Output: [Chart.yaml]
}

// Locks hold this digest, so it may never change. It is `sha256sum a b/c | sha256sum`.
func TestDigest(t *testing.T) {
	files := tree.Tree{"b/c": {Data: []byte("2\n"), Executable: true}, "a": {Data: []byte("1\n")}}
	if got, want := files.Digest(), "sha256:10580d4f3baa984e94c50bca4c2cfc156416da7e36cfd7283e5f04fda195cf32"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestValidate(t *testing.T) {
	for names, want := range map[string]string{
		"a|b/c d|ü/.gitignore": "",
		"../a":                 "not a path inside",
		"/a":                   "not a path inside",
		"c:a":                  "not a path inside",
		`a\b`:                  "backslash",
		"a\nb":                 "control character",
		"a/.GIT/config":        ".git folder",
		"a|a/b":                "both a file and a folder",
		"a/x|A/y":              "differ only by case",
		"\u00e9|e\u0301":       "differ only by case",
	} {
		files := tree.Tree{}
		for name := range strings.SplitSeq(names, "|") {
			files[name] = tree.File{}
		}
		if err := files.Validate(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", names, err, want)
		}
	}
}

func TestReadRefusesWhatIsTooLarge(t *testing.T) {
	for want, sizes := range map[string][]int64{
		"0 has 3072 MiB, and the limit for one file is 128 MiB":     {3 << 30},
		"with 4, the files of its folder pass the limit of 512 MiB": {120 << 20, 120 << 20, 120 << 20, 120 << 20, 120 << 20},
	} {
		dir := t.TempDir()
		for i, size := range sizes {
			name := filepath.Join(dir, strconv.Itoa(i))
			if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, size)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := tree.Read(os.DirFS(dir), "."); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFS(t *testing.T) {
	files := tree.Tree{"Chart.yaml": {Data: []byte("name: a")}, "templates/a.yaml": {}}.Under("charts/a")
	got, err := tree.Read(files.FS(), "charts")
	if err != nil || !slices.Equal(got.Paths(), []string{"a/Chart.yaml", "a/templates/a.yaml"}) {
		t.Fatalf("got %v, %v", got.Paths(), err)
	}
	if text := string(got["a/Chart.yaml"].Data); text != "name: a" {
		t.Errorf("Chart.yaml holds %q", text)
	}
	if _, err := fs.ReadFile(files.FS(), "charts/b"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}
