package unidiff

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Change is a file before and after; nil stands for no file. The paths differ for a rename.
type Change struct {
	OldPath, NewPath string
	Old, New         *tree.File
}

// Format returns c as a section. It takes git's header where a plain one cannot state the change.
func (c Change) Format(style Style) string {
	var out strings.Builder
	oldName, newName := quote(style.OldPrefix+c.OldPath), quote(style.NewPrefix+c.NewPath)
	before, after := content(c.Old), content(c.New)
	same := bytes.Equal(before, after)
	isBinary := !same && (IsBinary(before) || IsBinary(after))
	fields := c.fields(style.Dir())
	isExecutable := c.Old != nil && c.Old.Executable || c.New != nil && c.New.Executable
	isEmpty := len(before) == 0 || len(after) == 0
	if style.Git || isBinary || isEmpty || c.OldPath != c.NewPath || isExecutable && fields != "" {
		fmt.Fprintf(&out, "diff --git %s %s\n%s%s", oldName, newName, fields, c.index(isBinary))
	}
	if c.Old == nil {
		oldName = devNull
	}
	if c.New == nil {
		newName = devNull
	}
	if isBinary {
		fmt.Fprintf(&out, "%s\n%s%s", binaryMarker, literal(after), literal(before))
	} else if !same {
		fmt.Fprintf(&out, "--- %s\n+++ %s\n", oldName, newName)
		out.WriteString(diff.Unified(diff.Split(before), diff.Split(after), style.Git))
	}
	return out.String()
}

// fields returns the lines of git's header that state modes and renames.
func (c Change) fields(dir string) (text string) {
	switch {
	case c.Old == nil:
		return "new file mode " + gitMode(c.New) + "\n"
	case c.New == nil:
		return "deleted file mode " + gitMode(c.Old) + "\n"
	case c.Old.Executable != c.New.Executable:
		text = "old mode " + gitMode(c.Old) + "\nnew mode " + gitMode(c.New) + "\n"
	}
	if c.OldPath != c.NewPath {
		text += "rename from " + quote(dir+c.OldPath) + "\nrename to " + quote(dir+c.NewPath) + "\n"
	}
	return text
}

// index returns the line that names both contents. Git needs the full names for binary data.
func (c Change) index(full bool) string {
	const short = 7
	oldID, newID := blobID(c.Old), blobID(c.New)
	if oldID == newID {
		return ""
	}
	if !full {
		oldID, newID = oldID[:short], newID[:short]
	}
	if c.Old != nil && c.New != nil && c.Old.Executable == c.New.Executable {
		newID += " " + gitMode(c.New)
	}
	return "index " + oldID + ".." + newID + "\n"
}

func gitMode(file *tree.File) string {
	if file.Executable {
		return "100755"
	}
	return "100644"
}

// quote also quotes a name for its spaces, which git does not: GNU patch cannot split such a header.
func quote(name string) string {
	var out []byte
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ' || c > '~':
			out = fmt.Appendf(out, `\%03o`, c)
		default:
			out = append(out, c)
		}
	}
	if len(out) == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + string(out) + `"`
}
