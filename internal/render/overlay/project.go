package overlay

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// root is where kustomize finds the project.
const root = "/project"

// project is the file system that kustomize reads. The methods that a build does
// not call go to an empty one.
type project struct {
	filesys.FileSystem
	fsys fs.FS
	// prepared holds the validated kustomizations and the rendered objects, by project path.
	prepared map[string][]byte
	// opened holds the project's files that kustomize has read.
	opened map[string][]byte
	// named holds the files and folders that the validated kustomizations name.
	named []string
	// takesChart is set for the overlay of a chart, whose rendered objects are read from the path chartFile.
	takesChart bool
	chartFile  string
	ownSchema  bool
}

func newProject(fsys fs.FS) *project {
	return &project{
		FileSystem: filesys.MakeFsInMemory(), fsys: fsys, prepared: map[string][]byte{}, opened: map[string][]byte{},
	}
}

// inProject returns the project path of one of kustomize's, or an invalid one.
func inProject(name string) string {
	rest, ok := strings.CutPrefix(path.Clean(filepath.ToSlash(name))+"/", root+"/")
	if !ok {
		return ".."
	}
	return path.Clean(rest)
}

func (p *project) ReadFile(name string) ([]byte, error) {
	name = inProject(name)
	if data, ok := p.prepared[name]; ok {
		return data, nil
	}
	if slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist) // it was not validated
	}
	data, err := fs.ReadFile(p.fsys, name)
	p.opened[name] = data
	return data, err
}

func (p *project) Exists(name string) bool {
	_, made := p.prepared[inProject(name)]
	_, err := fs.Stat(p.fsys, inProject(name))
	return made || err == nil
}

func (p *project) IsDir(name string) bool {
	info, err := fs.Stat(p.fsys, inProject(name))
	return err == nil && info.IsDir()
}

func (p *project) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = filepath.Clean(name)
	switch {
	case p.IsDir(name):
		return filesys.ConfirmedDir(name), "", nil
	case p.Exists(name):
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	return "", "", fmt.Errorf("%s: %w", inProject(name), fs.ErrNotExist)
}
