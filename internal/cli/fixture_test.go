package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chartkit/chartkit/pkg/tree"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// fixture returns the project folder in a fresh copy of charts-fixtures.
func fixture(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	must(tb, os.CopyFS(dir, os.DirFS("../../charts-fixtures")))
	return filepath.Join(dir, "operator")
}

func writeTree(tb testing.TB, dir string, files tree.Tree) {
	tb.Helper()
	for name, file := range files {
		name = filepath.Join(dir, name)
		must(tb, os.MkdirAll(filepath.Dir(name), 0o755))
		must(tb, os.WriteFile(name, file.Data, 0o644))
	}
}
