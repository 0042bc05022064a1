package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/pkg/tree"
)

// disk reads the project and remembers every answer.
type disk struct {
	root           *os.Root
	infos, directs memo[fs.FileInfo]
	files          memo[[]byte]
	dirs           memo[[]fs.DirEntry]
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

// direct describes name where no link lies on the way to it, and is nil otherwise.
// Such a name is inside the project, so it is opened by its full path. That takes
// one system call, where the root takes two for each folder.
func (d *disk) direct(name string) fs.FileInfo {
	info, _ := d.directs.get(name, func() (fs.FileInfo, error) {
		if _, err := filepath.Localize(name); err != nil || name == "." {
			return nil, err
		}
		if dir := path.Dir(name); dir != "." && d.direct(dir) == nil {
			return nil, nil
		}
		info, err := os.Lstat(d.full(name))
		if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return nil, err
		}
		return info, nil
	})
	return info
}

func (d *disk) full(name string) string { return filepath.Join(d.root.Name(), name) }

func (d *disk) stat(name string) (fs.FileInfo, error) {
	if info := d.direct(name); info != nil {
		return info, nil
	}
	return d.infos.get(name, func() (fs.FileInfo, error) { return fs.Stat(d.root.FS(), name) })
}

func (d *disk) readDir(name string) ([]fs.DirEntry, error) {
	return d.dirs.get(name, func() ([]fs.DirEntry, error) { return read(d, name, os.ReadDir, fs.ReadDir) })
}

func (d *disk) readFile(name string) ([]byte, error) {
	return d.files.get(name, func() ([]byte, error) {
		// Opening a pipe or a device could wait for ever.
		if info, err := d.stat(name); err == nil && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not a regular file")}
		}
		return read(d, name, os.ReadFile, fs.ReadFile)
	})
}

// read takes the direct way if it can. Errors come from the root, which names files as the project does.
func read[T any](d *disk, name string, directly func(string) (T, error), rooted func(fs.FS, string) (T, error)) (T, error) {
	if d.direct(name) != nil {
		if content, err := directly(d.full(name)); err == nil {
			return content, nil
		}
	}
	return rooted(d.root.FS(), name)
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
	for part := dir; part != "." && w.disk.direct(part) == nil; part = path.Dir(part) {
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
	return &finding.Problem{File: name, Cause: "a vendored tree cannot hold a symbolic link or lie behind one", Fix: "delete the link or replace it with a copy, or name the real folder"}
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
