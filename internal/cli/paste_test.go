package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/rogpeppe/go-internal/testscript"
)

var (
	suggestedCommand = regexp.MustCompile("`chartkit ([^`]+)`")
	shellWord        = regexp.MustCompile(`'[^']*'|\S+`)
)

// paste PREFIX [PLACEHOLDER VALUE]… runs the first command that the last output suggests and that starts with
// `chartkit PREFIX`. It must succeed.
func paste(ts *testscript.TestScript, _ bool, args []string) {
	for _, match := range suggestedCommand.FindAllStringSubmatch(ts.ReadFile("stdout")+ts.ReadFile("stderr"), -1) {
		if !strings.HasPrefix(match[1], args[0]) {
			continue
		}
		command := []string{"0"}
		for _, word := range shellWord.FindAllString(match[1], -1) {
			command = append(command, strings.NewReplacer(args[1:]...).Replace(strings.Trim(word, "'")))
		}
		ts.Logf("chartkit %s", match[1])
		exits(ts, false, command)
		return
	}
	ts.Fatalf("no command `chartkit %s` is suggested", args[0])
}

// clone DIR writes the files of the current folder's last commit to DIR.
func clone(ts *testscript.TestScript, _ bool, args []string) {
	repo, err := git.PlainOpen(ts.MkAbs("."))
	ts.Check(err)
	head, err := repo.Head()
	ts.Check(err)
	last, err := repo.CommitObject(head.Hash())
	ts.Check(err)
	files, err := last.Files()
	ts.Check(err)
	ts.Check(files.ForEach(func(f *object.File) error {
		text, err := f.Contents()
		ts.Check(err)
		name := filepath.Join(ts.MkAbs(args[0]), f.Name)
		ts.Check(os.MkdirAll(filepath.Dir(name), 0o755))
		return os.WriteFile(name, []byte(text), 0o644)
	}))
}
