package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// maxDepth ends the walk of a link that leads back to its own folder.
const maxDepth = 64

// Read loads the folder dir of fsys, leaving out its own .git. Links are
// followed as far as fsys allows; pass the FS of an [os.Root] to keep them inside it.
func Read(fsys fs.FS, dir string) (Tree, error) {
	t := Tree{}
	if err := t.read(fsys, dir, ""); err != nil {
		return nil, err
	}
	return t, nil
}

func (t Tree) read(fsys fs.FS, dir, prefix string) error {
	if strings.Count(prefix, "/") > maxDepth {
		return fmt.Errorf("%s: folders nest more than %d deep; remove the link that loops", dir, maxDepth)
	}
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == ".git" && prefix == "" {
			continue
		}
		name := path.Join(dir, entry.Name())
		info, err := fs.Stat(fsys, name)
		if errors.Is(err, fs.ErrNotExist) && entry.Type()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link to a file that is not there; remove it", name)
		} else if err != nil {
			return err
		}
		switch {
		case info.IsDir():
			err = t.read(fsys, name, prefix+entry.Name()+"/")
		case info.Mode().IsRegular():
			var data []byte
			data, err = fs.ReadFile(fsys, name)
			t[prefix+entry.Name()] = File{Data: data, Executable: info.Mode()&0o100 != 0}
		default:
			err = fmt.Errorf("%s is neither a file nor a folder; remove it", name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
