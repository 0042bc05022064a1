package quilt_test

import (
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/text/quilt"
	"github.com/chartkit/chartkit/pkg/tree"
)

func folder(series string) tree.Tree {
	return tree.Tree{quilt.File: {Data: []byte(series)}, "a.patch": {}, "b.patch": {}, "c.patch": {}}
}

func TestOrderReadsEveryLineEnding(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		series := strings.ReplaceAll("# first\nb.patch -p0\n#c.patch\na.patch\n", "\n", newline)
		patches, problems := quilt.Order(folder(series))
		if len(problems) > 0 || len(patches) != 2 || patches[0] != (quilt.Patch{Name: "b.patch"}) {
			t.Errorf("%q: got %v, %v", newline, patches, problems)
		}
	}
}

func TestResolve(t *testing.T) {
	for name, c := range map[string]struct{ series, branch, want string }{
		"both append": {
			"a.patch\n<<<<<<< HEAD\nc.patch\n=======\nb.patch -p0\n>>>>>>> topic\n", "", "a.patch\nc.patch\nb.patch -p0\n",
		},
		"a patch stays before the one that builds on it": {
			"<<<<<<< HEAD\nb.patch\na.patch\n=======\nb.patch\nc.patch\na.patch\n>>>>>>> topic\n", "",
			"b.patch\nc.patch\na.patch\n",
		},
		"a branch had no series file": {"c.patch\nb.patch\n", "a.patch b.patch", "c.patch\na.patch\nb.patch\n"},
		"one is gone, and one is off": {
			"gone.patch\n#c.patch\nb.patch\na.patch\n", "c.patch", "#c.patch\nb.patch\na.patch\n",
		},
	} {
		if got := string(quilt.Resolve(folder(c.series), strings.Fields(c.branch))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
