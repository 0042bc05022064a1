package main

import (
	"go/build"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/chartkit/chartkit/"

// layers lists every package from the top down. One may import those on later
// lines, and those after it on its own.
const layers = `
cmd/chartkit
cli
workflow
vendored survey impact dependency carry capture
project report workspace
checks expect rbac crds render/rendertest render overlay manifest
generate docs pins gomod glob
source credentials helmindex gitrepo httpget cache
pkg/vendor
pkg/schema schemagen schemadoc usage values archive config
pkg/patch stale rewrite merge outline vertext unidiff diff
yamlfile suggest textfile finding ignore
pkg/tree
`

// imports returns each package's imports, without those of its tests.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	err := fs.WalkDir(os.DirFS("../.."), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if dir != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.' || dir == "vendor") {
			return fs.SkipDir
		}
		if pkg, err := build.ImportDir("../../"+dir, 0); err == nil && len(pkg.GoFiles) > 0 {
			all[short(dir)] = pkg.Imports
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func short(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/")
}

func TestImportsPointDown(t *testing.T) {
	order, all := strings.Fields(layers), imports(t)
	for _, name := range order {
		if _, exists := all[name]; !exists {
			t.Errorf("layers names %s, which is gone", name)
		}
	}
	for name, paths := range all {
		rank := slices.Index(order, name)
		if rank < 0 {
			t.Errorf("add %s to layers", name)
		}
		for _, path := range paths {
			if strings.HasPrefix(path, module) && slices.Index(order, short(path)) < rank {
				t.Errorf("%s imports %s, which is above it", name, short(path))
			}
		}
	}
}

func TestSomeImportsAreKeptToAFewPackages(t *testing.T) {
	allowed := map[string]string{
		"os/exec":                    "", // chartkit starts no program
		"helm.sh/helm/v3/pkg/getter": "", // it runs plugins
		"helm.sh/helm/v3/pkg/action": "", // it adds 29 MB
		"helm.sh/":                   "render checks dependency",
		"net/http":                   "source credentials helmindex gitrepo httpget",
		"os":                         "cmd/chartkit cli project workspace source credentials gitrepo httpget cache archive",
	}
	for name, paths := range imports(t) {
		for _, path := range paths {
			for prefix, users := range allowed {
				matches := path == prefix || strings.HasSuffix(prefix, "/") && strings.HasPrefix(path, prefix)
				if matches && !slices.Contains(strings.Fields(users), name) {
					t.Errorf("%s may not import %s", name, path)
				}
			}
		}
	}
}
