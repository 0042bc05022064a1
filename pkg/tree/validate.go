package tree

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Validate reports the first path that could not be written safely on Linux,
// macOS and Windows alike: one that leaves the folder, enters .git, collides
// with another where case is ignored, or is both a file and a folder.
func (t Tree) Validate() error {
	spelling := map[string]string{}
	for _, name := range t.Paths() {
		if err := checkPath(name); err != nil {
			return err
		}
		for part := name; part != "."; part = path.Dir(part) {
			if _, isFile := t[part]; isFile && part != name {
				return fmt.Errorf("%q is both a file and a folder", part)
			}
			folded := strings.ToLower(norm.NFC.String(part))
			if other, ok := spelling[folded]; ok && other != part {
				return fmt.Errorf("%q and %q differ only by case, so macOS and Windows cannot hold both", other, part)
			}
			spelling[folded] = part
		}
	}
	return nil
}

func checkPath(name string) error {
	hasDrive := len(name) > 1 && name[1] == ':'
	if name == "." || !fs.ValidPath(name) || hasDrive {
		return fmt.Errorf("%q is not a path inside the folder", name)
	}
	if strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return fmt.Errorf("%q holds a backslash or a control character", name)
	}
	for part := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(strings.TrimRight(part, ". "), ".git") {
			return fmt.Errorf("%q would write into a .git folder", name)
		}
	}
	return nil
}
