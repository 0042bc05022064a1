// Package ignore matches files against gitignore patterns as git does.
package ignore

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Patterns are gitignore patterns, from the lowest precedence to the highest.
type Patterns []gitignore.Pattern

// Parse reads the patterns of one folder, one from each line.
func Parse(lines []string) Patterns {
	patterns := make(Patterns, len(lines))
	for i, line := range lines {
		patterns[i] = gitignore.ParsePattern(line, nil)
	}
	return patterns
}

// Match reports whether a file or folder is ignored.
func (p Patterns) Match(name string, isDir bool) bool { return p.Index(name, isDir) >= 0 }

// Index returns the index of the pattern that ignores a file or folder, or -1. The last pattern that matches
// decides, and nothing comes back from an ignored folder.
func (p Patterns) Index(name string, isDir bool) int {
	if len(p) == 0 {
		return -1
	}
	parts := strings.Split(name, "/")
	for depth := 1; depth <= len(parts); depth++ {
		for i, pattern := range slices.Backward(p) {
			result := pattern.Match(parts[:depth], isDir || depth < len(parts))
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
