// Package ignore matches files against gitignore patterns as git does.
package ignore

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// By returns the index of the pattern that ignores the file, or -1. The last
// pattern that matches decides, and nothing comes back from an ignored folder.
func By(patterns []gitignore.Pattern, name string) int {
	parts := strings.Split(name, "/")
	for depth := 1; depth <= len(parts); depth++ {
		for i, pattern := range slices.Backward(patterns) {
			result := pattern.Match(parts[:depth], depth < len(parts))
			if result == gitignore.Exclude {
				return i
			}
			if result == gitignore.Include {
				break
			}
		}
	}
	return -1
}
