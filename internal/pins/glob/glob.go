// Package glob finds the project's own files by a pattern.
//
// A wildcard never reaches what belongs to someone else: vendored trees, patches,
// the lock, or the folders of git and package managers. A pattern that names one does.
package glob

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/chartkit/chartkit/internal/project/config"
)

// Files returns the files that pattern matches, in order. ** crosses folders.
func Files(fsys fs.FS, c *config.Config, pattern string) []string {
	if info, err := fs.Stat(fsys, pattern); err == nil && !info.IsDir() {
		return []string{pattern}
	}
	base, _ := doublestar.SplitPattern(pattern)
	var names []string
	// A folder that cannot be read matches nothing, and callers report a pattern without matches.
	_ = fs.WalkDir(fsys, base, func(name string, entry fs.DirEntry, _ error) error {
		if name == base {
			return nil
		}
		tooDeep := !strings.Contains(pattern, "**") && strings.Count(name, "/") >= strings.Count(pattern, "/")
		switch foreign := isForeign(c, name); {
		case entry.IsDir() && (foreign || tooDeep):
			return fs.SkipDir
		case entry.Type().IsRegular() && !foreign && doublestar.MatchUnvalidated(pattern, name):
			names = append(names, name)
		}
		return nil
	})
	return names
}

func isForeign(c *config.Config, name string) bool {
	return slices.Contains([]string{".git", config.StateDir, config.LockName, "node_modules", "vendor"}, path.Base(name)) ||
		slices.ContainsFunc(c.Vendor, func(v config.Vendor) bool { return name == v.Path || name == v.Patches })
}
