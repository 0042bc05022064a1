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
	ts.Check(commitAndTag(ts.MkAbs("."), args[0]))
}

func commitAndTag(dir, tag string) error {
	repo, err := git.PlainInit(dir, false)
	if errors.Is(err, git.ErrRepositoryAlreadyExists) {
		repo, err = git.PlainOpen(dir)
	}
	if err != nil {
		return err
	}
	work, _ := repo.Worktree() // only a bare repository has none
	if err := work.AddWithOptions(&git.AddOptions{All: true}); err != nil {
		return err
	}
	id, err := work.Commit(tag, &git.CommitOptions{Author: &object.Signature{Name: "test", When: time.Unix(0, 0)}})
	if err == nil {
		_, err = repo.CreateTag(tag, id, nil)
	}
	return err
}
