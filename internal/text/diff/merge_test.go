package diff_test

import (
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/text/diff"
)

func TestMerge(t *testing.T) {
	asLines := func(letters string) []byte { return []byte(strings.ReplaceAll(letters, "", "\n")[1:]) }
	for _, c := range []struct{ ours, theirs, want string }{
		{"Xbcd", "abcY", "XbcY"},
		{"Xbcd", "XbcY", "XbcY"},
		{"bcd", "abcdY", "bcdY"},
		{"Xbcd", "aYcd", ""},
		{"Xbcd", "Ybcd", ""},
		{"aXbcd", "aYbcd", ""},
	} {
		got, clean := diff.Merge(asLines("abcd"), asLines(c.ours), asLines(c.theirs))
		if clean != (c.want != "") || string(got) != string(asLines(c.want)) {
			t.Errorf("%s and %s: got %q, %v, want %s", c.ours, c.theirs, got, clean, c.want)
		}
	}
}
