package gitrepo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/chartkit/chartkit/pkg/tree"
)

type local struct{ storage *filesystem.Storage }

// Open reads the repository at dir directly, since go-git's file transport would
// start git. It may be bare, a checkout, a linked worktree or a submodule.
func Open(dir string) (Repository, error) {
	if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil && info.IsDir() {
		dir = filepath.Join(dir, ".git")
	}
	for _, pointer := range []string{".git", "commondir"} {
		if text, err := os.ReadFile(filepath.Join(dir, pointer)); err == nil {
			target := strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
			if !filepath.IsAbs(target) {
				target = filepath.Join(dir, target)
			}
			dir = target
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "objects")); err != nil {
		return nil, errors.New("there is no git repository")
	}
	return local{filesystem.NewStorage(osfs.New(dir), cache.NewObjectLRUDefault())}, nil
}

func (l local) Refs(context.Context) (map[string]string, error) {
	all, err := l.storage.IterReferences()
	if err != nil {
		return nil, err
	}
	refs := map[string]string{}
	return refs, all.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() == plumbing.HashReference {
			refs[ref.Name().String()] = ref.Hash().String()
		}
		return nil
	})
}

func (l local) Read(_ context.Context, id, dir string) (tree.Tree, error) {
	return readTree(l.storage, id, dir)
}
