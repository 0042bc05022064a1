package cli_test

import (
	"errors"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/rogpeppe/go-internal/testscript"
)

// commit TAG commits the current folder, which becomes a git repository if it is none, and tags the commit.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	repo, err := git.PlainInit(ts.MkAbs("."), false)
	if errors.Is(err, git.ErrRepositoryAlreadyExists) {
		repo, err = git.PlainOpen(ts.MkAbs("."))
	}
	ts.Check(err)
	work, err := repo.Worktree()
	ts.Check(err)
	ts.Check(work.AddWithOptions(&git.AddOptions{All: true}))
	id, err := work.Commit(args[0], &git.CommitOptions{Author: &object.Signature{Name: "test", When: time.Unix(0, 0)}})
	ts.Check(err)
	_, err = repo.CreateTag(args[0], id, nil)
	ts.Check(err)
}
