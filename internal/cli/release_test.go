package cli_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/cli"
	"github.com/chartkit/chartkit/internal/report"
)

// releases returns the folders of testdata/releases, one for each release.
func releases(t *testing.T) []string {
	t.Helper()
	dirs, err := filepath.Glob("testdata/releases/*")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("found no release: %v", err)
	}
	return dirs
}

func TestFilesOfEarlierReleasesOpenUnchanged(t *testing.T) {
	for _, dir := range releases(t) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			runScripts(t, dir, func(*testscript.Env) error { return nil })
		})
	}
}

func TestNamesOfEarlierReleasesAreKept(t *testing.T) {
	fields := jsonFields("", reflect.TypeFor[report.Report]())
	kept := map[string]func(words []string) bool{
		"command": func(words []string) bool { return slices.Contains(completions(t, ""), words[0]) },
		"flag":    func(words []string) bool { return slices.Contains(completions(t, words[0], "-"), words[1]) },
		"format": func(words []string) bool {
			return slices.Contains(completions(t, words[0], "--format", ""), words[1])
		},
		"json":  func(words []string) bool { return slices.Contains(fields, strings.Join(words, " ")) },
		"check": func(words []string) bool { return slices.Contains(check.Names(check.All()), words[0]) },
	}
	for _, dir := range releases(t) {
		contract, err := os.ReadFile(filepath.Join(dir, "contract.list"))
		must(t, err)
		for line := range strings.Lines(string(contract)) {
			if words := strings.Fields(line); words[0] != "#" && !kept[words[0]](words[1:]) {
				t.Errorf("release %s had %s", filepath.Base(dir), line)
			}
		}
	}
}

// completions returns what a shell would offer for the last of args.
func completions(t *testing.T, args ...string) []string {
	t.Helper()
	var out, ignored strings.Builder
	cli.Run(t.Context(), append([]string{"__completeNoDesc"}, args...), &out, &ignored, "")
	return strings.Fields(out.String())
}

// jsonFields lists each scalar below a type as its path and its kind, such as "findings[].line int".
func jsonFields(path string, t reflect.Type) []string {
	switch t.Kind() {
	case reflect.Pointer:
		return jsonFields(path, t.Elem())
	case reflect.Slice:
		return jsonFields(path+"[]", t.Elem())
	case reflect.Struct:
		var fields []string
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				fields = append(fields, jsonFields(strings.TrimPrefix(path+"."+name, "."), field.Type)...)
			}
		}
		return fields
	}
	return []string{path + " " + t.Kind().String()}
}
