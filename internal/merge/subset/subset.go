// Package subset works on a few files of a tree, so that applying a patch costs nothing for the other files.
package subset

import "github.com/chartkit/chartkit/pkg/tree"

// Of returns the files of t that have one of the names.
func Of(t tree.Tree, names []string) tree.Tree {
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
