package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/pkg/tree"
)

// disk reads the project and remembers every answer.
type disk struct {
	root  *os.Root
	infos memo[fs.FileInfo]
	files memo[[]byte]
	dirs  memo[[]fs.DirEntry]
}

type memo[T any] struct{ answers sync.Map }

func (m *memo[T]) get(name string, load func() (T, error)) (T, error) {
	answer, ok := m.answers.Load(name)
	if !ok {
		answer, _ = m.answers.LoadOrStore(name, sync.OnceValues(load))
	}
	return answer.(func() (T, error))()
}

func (d *disk) close() error { return d.root.Close() }

func (d *disk) stat(name string) (fs.FileInfo, error) {
	return d.infos.get(name, func() (fs.FileInfo, error) { return fs.Stat(d.root.FS(), name) })
}

func (d *disk) readDir(name string) ([]fs.DirEntry, error) {
	return d.dirs.get(name, func() ([]fs.DirEntry, error) { return fs.ReadDir(d.root.FS(), name) })
}

func (d *disk) readFile(name string) ([]byte, error) {
	return d.files.get(name, func() ([]byte, error) {
		// Opening a pipe or a device could wait for ever.
		if info, err := d.stat(name); err == nil && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not a regular file")}
		}
		return fs.ReadFile(d.root.FS(), name)
	})
}

// file returns the file at name, or nil where there is none.
func (d *disk) file(name string) (*tree.File, error) {
	info, err := d.stat(name)
	if isMissing(err) || err == nil && info.IsDir() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	data, err := d.readFile(name)
	return &tree.File{Data: data, Executable: isExecutable(info)}, err
}

// isMissing also counts a path that runs through a file.
func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// RefuseLinks fails where dir is reached through a link or holds one: replacing
// it would then change files that belong to something else.
func (w *Workspace) RefuseLinks(dir string) error {
	for part := dir; part != "."; part = path.Dir(part) {
		if info, err := w.disk.root.Lstat(part); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return linkProblem(part)
		}
	}
	return w.refuseLinksBelow(dir)
}

func (w *Workspace) refuseLinksBelow(dir string) error {
	entries, _ := w.disk.readDir(dir) // whoever reads the tree reports that
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.Type()&fs.ModeSymlink != 0:
			return linkProblem(name)
		case entry.IsDir():
			if err := w.refuseLinksBelow(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func linkProblem(name string) error {
	return &finding.Problem{File: name, Cause: "a vendored tree cannot hold a symbolic link or lie behind one", Fix: "replace the link with a copy, or name the real folder"}
}

// resolve returns the file that a link at name leads to, so that writing keeps the link.
func (d *disk) resolve(name string) string {
	for range 40 {
		target, err := d.root.Readlink(name)
		if err != nil {
			break
		}
		// Not cleaned: only the root knows what ".." means after a linked folder.
		name = path.Dir(name) + "/" + filepath.ToSlash(target)
	}
	return name
}
