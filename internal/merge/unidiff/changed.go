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
