package unidiff

import (
	"bytes"
	"slices"

	"github.com/chartkit/chartkit/pkg/tree"
)

// Changed returns the paths that a patch from a to b touches: [tree.Changed] with modes.
func Changed(a, b tree.Tree) []string {
	names := tree.Changed(a, b)
	for name, file := range a {
		if other, ok := b[name]; ok && file.Executable != other.Executable && bytes.Equal(file.Data, other.Data) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Lookup returns the file of t called name, or nil.
func Lookup(t tree.Tree, name string) *tree.File {
	if file, ok := t[name]; ok {
		return &file
	}
	return nil
}

// Subset returns the files of t that have one of the names. A patch that is applied to its own files alone
// costs nothing for the others.
func Subset(t tree.Tree, names []string) tree.Tree {
	files := make(tree.Tree, len(names))
	Replace(files, names, t)
	return files
}

// Replace makes t agree with from at each of the names: the file is copied, or deleted where from lacks it.
func Replace(t tree.Tree, names []string, from tree.Tree) {
	for _, name := range names {
		if file, ok := from[name]; ok {
			t[name] = file
		} else {
			delete(t, name)
		}
	}
}
