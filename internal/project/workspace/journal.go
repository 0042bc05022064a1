package workspace

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/text/safepath"
	"github.com/chartkit/chartkit/pkg/tree"
)

const (
	stagingDir  = config.StateDir + "/commit"
	journalFile = stagingDir + "/journal.json"
)

// change is one line of the journal. An empty digest means no file.
type change struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func stagedOld(i int) string { return fmt.Sprintf("%s/%d.old", stagingDir, i) }
func stagedNew(i int) string { return fmt.Sprintf("%s/%d.new", stagingDir, i) }

func digest(file *tree.File) string {
	if file == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(file.Data))
}

// digestOnDisk looks past what the workspace remembers.
func (w *Workspace) digestOnDisk(name string) (string, error) {
	if info, err := w.disk.root.Stat(name); isMissing(err) || err == nil && info.IsDir() {
		return "", nil
	}
	data, err := w.disk.root.ReadFile(name)
	return digest(&tree.File{Data: data}), err
}

func (w *Workspace) writeJournal(changes []change) error {
	data, err := json.Marshal(changes)
	if err != nil {
		return err
	}
	if err := w.write(journalFile+".new", &tree.File{Data: data}, 0o644); err != nil {
		return err
	}
	return w.step(func() error { return w.disk.root.Rename(journalFile+".new", journalFile) })
}

func (w *Workspace) dropStaging() error {
	return w.step(func() error { return w.disk.root.RemoveAll(stagingDir) })
}

// Interrupted reports whether a commit was cut off, so that the project may be half old and half new.
func (w *Workspace) Interrupted() bool {
	_, err := w.disk.root.Stat(journalFile)
	return err == nil
}

// Recover undoes a commit that was cut off, and reports whether there was one.
// Files that were changed since are left as they are, and returned. The caller
// holds [Workspace.Lock] and has read nothing yet.
func (w *Workspace) Recover() (undone bool, kept []string, err error) {
	data, err := w.disk.root.ReadFile(journalFile)
	if errors.Is(err, fs.ErrNotExist) {
		_ = w.dropStaging() // if it cannot be written, a commit says so
		return false, nil, nil
	}
	var changes []change
	if err == nil {
		err = json.Unmarshal(data, &changes)
	}
	if err == nil {
		kept, err = w.undo(changes)
	}
	if err != nil {
		return false, nil, fmt.Errorf("cannot undo an interrupted run: %w; fix that and run this again, or restore the project from git and delete %s", err, stagingDir)
	}
	return true, kept, nil
}

// undo can itself be cut off and run again: it looks only at what each file holds now.
func (w *Workspace) undo(changes []change) (kept []string, err error) {
	for i, c := range slices.Backward(changes) {
		if err := safepath.Validate(path.Clean(c.Path)); err != nil {
			return nil, err
		}
		now, err := w.digestOnDisk(c.Path)
		if err != nil {
			return nil, err
		}
		_, statErr := w.disk.root.Stat(stagedOld(i))
		modeOnly := c.Old == c.New && statErr == nil
		switch {
		case now == c.New && (now != c.Old || modeOnly):
			if err := w.put(c.Path, c.Old, stagedOld(i)); err != nil {
				return nil, err
			}
		case now != c.Old:
			kept = append(kept, c.Path)
		case now == "":
			w.pruneFolders(path.Dir(c.Path))
		}
	}
	if err := w.step(func() error { return w.disk.root.Remove(journalFile) }); err != nil {
		return nil, err
	}
	_ = w.dropStaging() // the next writing run would, too
	return kept, nil
}
