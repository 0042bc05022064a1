package cli_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chartkit/chartkit/internal/cli"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

var update = flag.Bool("update", false, "rewrite the expected files of scripts and the output in the manual")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"chartkit": func() { os.Exit(cli.Main("1.2.3")) }})
}

// TestScripts runs testdata/*.txtar. Each starts in $WORK/operator, a copy of
// charts-fixtures/operator, with the upstreams in $WORK/upstream.
func TestScripts(t *testing.T) {
	runScripts(t, "testdata", func(env *testscript.Env) error {
		env.Cd = filepath.Join(env.WorkDir, "operator")
		return os.CopyFS(env.WorkDir, os.DirFS("../../charts-fixtures"))
	})
}

// runScripts runs the scripts in dir, each after setup.
func runScripts(t *testing.T, dir string, setup func(*testscript.Env) error) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CHARTKIT_CACHE", filepath.Join(env.WorkDir, "cache"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values[snapshotKey{}] = &tree.Tree{}
			return setup(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "edit": edit, "append": appendLine, "resave": resave, "resolve": resolve,
			"paste": paste, "clone": clone, "snapshot": snapshot, "changed-files": changedFiles,
			"pack": pack, "serve": serve, "index": index, "push": push, "gitrepo": gitRepo, "commit": commit,
		},
	})
}

// exits CODE ARG… runs chartkit and demands that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec("chartkit", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func rewrite(ts *testscript.TestScript, name string, change func(string) string) {
	old := ts.ReadFile(name)
	text := change(old)
	if text == old {
		ts.Fatalf("%s stays as it is", name)
	}
	ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o644))
}

func newlines(text string) string { return strings.ReplaceAll(text, `\n`, "\n") }

// edit FILE OLD NEW replaces the first OLD; \n is a newline.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	rewrite(ts, args[0], func(text string) string { return strings.Replace(text, newlines(args[1]), newlines(args[2]), 1) })
}

// append FILE LINE
func appendLine(ts *testscript.TestScript, _ bool, args []string) {
	rewrite(ts, args[0], func(text string) string { return text + newlines(args[1]) + "\n" })
}

// resolve FILE LINE puts LINE in the place of the first conflict.
func resolve(ts *testscript.TestScript, _ bool, args []string) {
	rewrite(ts, args[0], func(text string) string {
		head, rest, _ := strings.Cut(text, "<<<<<<< ")
		_, rest, _ = strings.Cut(rest, ">>>>>>> ")
		_, tail, _ := strings.Cut(rest, "\n")
		return head + args[1] + "\n" + tail
	})
}

// resave crlf|bom|utf16|unended FILE… saves files as another editor would.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		rewrite(ts, name, map[string]func(string) string{
			"crlf":    func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"bom":     func(text string) string { return "\ufeff" + text },
			"utf16":   func(text string) string { return string(textfile.Encode([]byte(text), []byte("\xff\xfe"))) },
			"unended": func(text string) string { return strings.TrimSuffix(text, "\n") },
		}[args[0]])
	}
}

type snapshotKey struct{}

func tracked(dir string) (tree.Tree, error) {
	files, err := tree.Read(os.DirFS(dir), ".")
	for name := range files {
		if strings.HasPrefix(name, ".chartkit/") {
			delete(files, name)
		}
	}
	return files, err
}

// snapshot remembers the files of the current folder that git would see.
func snapshot(ts *testscript.TestScript, _ bool, _ []string) {
	files, err := tracked(ts.MkAbs("."))
	ts.Check(err)
	*ts.Value(snapshotKey{}).(*tree.Tree) = files
}

// changed-files [FILE…] demands that exactly these files differ from the snapshot; with no FILE, that none does.
func changedFiles(ts *testscript.TestScript, _ bool, want []string) {
	files, err := tracked(ts.MkAbs("."))
	ts.Check(err)
	slices.Sort(want)
	if changed := tree.Changed(*ts.Value(snapshotKey{}).(*tree.Tree), files); !slices.Equal(changed, want) {
		ts.Fatalf("changed: %q, want %q", changed, want)
	}
}
