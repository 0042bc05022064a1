package tree

import (
	"io/fs"
	"path"
	"testing/fstest"
)

// Under returns the files of t as they lie in the folder dir. It is the reverse of [Tree.Sub].
func (t Tree) Under(dir string) Tree {
	moved := make(Tree, len(t))
	for name, file := range t {
		moved[path.Join(dir, name)] = file
	}
	return moved
}

// FS returns the files that t has now as a file system, without their modes.
// Its ReadFile gives the tree's own bytes, which the caller must not change.
func (t Tree) FS() fs.FS {
	files := make(fstest.MapFS, len(t))
	for name, file := range t {
		files[name] = &fstest.MapFile{Data: file.Data}
	}
	return sharingFS{files}
}

type sharingFS struct{ fstest.MapFS }

func (s sharingFS) ReadFile(name string) ([]byte, error) {
	if file := s.MapFS[name]; file != nil {
		return file.Data, nil
	}
	return s.MapFS.ReadFile(name)
}
