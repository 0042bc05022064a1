// Package project opens a chartkit project for one command: it finds the config,
// keeps other runs out, undoes an interrupted commit, and reads config and lock.
package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/project/workspace"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/source"
)

// Env is what a command takes from its surroundings.
type Env struct {
	// Dir is the absolute working directory.
	Dir     string
	Offline bool
	// Notify tells the user something at once, beside the results.
	Notify func(message string)
	// Progress follows downloads. It may be nil.
	Progress func(name string, done, total int64)
}

// Access says what a command may do to the project.
type Access int

// Only Create works without a config, and Inspect alone on a half-written project.
const (
	Inspect Access = iota
	Read
	Write
	Create
)

// Project is an open project.
type Project struct {
	Files  *workspace.Workspace
	Config *config.Config
	Lock   *Lock
	// Sources uses the download cache; Fresh goes past it.
	Sources, Fresh *source.Client

	dir    string
	unlock func()
}

// Open returns the project that env.Dir lies in.
func Open(ctx context.Context, env Env, access Access) (*Project, error) {
	root, found := FindUp(env.Dir, config.FileName)
	if !found && access != Create {
		return nil, fmt.Errorf("there is no %s in %s or above it; run `chartkit init`, or name the project with -C", config.FileName, env.Dir)
	}
	files, err := workspace.Open(cmp.Or(root, env.Dir))
	if err != nil {
		return nil, err
	}
	client := func(fresh bool) *source.Client {
		return &source.Client{Root: files.Dir(), Offline: env.Offline, Fresh: fresh, Progress: env.Progress}
	}
	p := &Project{Files: files, Sources: client(false), Fresh: client(true), dir: env.Dir, unlock: func() {}}
	if err := p.load(ctx, env, access); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Project) load(ctx context.Context, env Env, access Access) error {
	lock := p.Files.LockForReading
	if access >= Write {
		lock = p.Files.Lock
	}
	unlock, err := lock(ctx, func() { env.Notify("waiting for another chartkit in this project") })
	if err != nil {
		return err
	}
	p.unlock = unlock
	if access >= Write {
		if err := p.recover(env); err != nil {
			return err
		}
	} else if access == Read && p.Files.Interrupted() {
		return errors.New("an earlier run was cut off while writing; run `chartkit revendor`, which undoes it")
	}
	data, err := p.Files.ReadFile(config.FileName)
	if errors.Is(err, fs.ErrNotExist) && access == Create {
		data, err = []byte(config.Empty), nil
	}
	if err != nil {
		return err
	}
	if err := p.SetConfig(data); err != nil {
		return err
	}
	p.Lock, err = readLock(p.Files)
	return err
}

func (p *Project) recover(env Env) error {
	undone, kept, err := p.Files.Recover()
	if undone {
		env.Notify("undid an earlier run that was cut off while writing")
	}
	for _, name := range kept {
		env.Notify(name + " was changed since then, and is left as it is")
	}
	return err
}

// SetConfig plans new content for chartkit.yaml, and follows it from now on.
func (p *Project) SetConfig(data []byte) error {
	cfg, err := config.Parse(data)
	if err != nil {
		return err
	}
	for i := range cfg.Charts {
		cfg.Charts[i].KubeVersion = cmp.Or(cfg.Charts[i].KubeVersion, render.DefaultKubeVersion())
	}
	p.Config = cfg
	p.Files.WriteFile(config.FileName, data)
	return nil
}

// EditConfig changes chartkit.yaml in place.
func (p *Project) EditConfig(edit func(*config.Editor) error) error {
	data, err := p.Files.ReadFile(config.FileName)
	if err == nil {
		data, err = config.Edit(data, edit)
	}
	if err != nil {
		return err
	}
	return p.SetConfig(data)
}

// Relative turns a path from the command line into one from the project's root.
func (p *Project) Relative(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(p.dir, name)
	}
	if relative, err := filepath.Rel(p.Files.Dir(), name); err == nil {
		name = relative
	}
	return filepath.ToSlash(name)
}

// Close lets other runs in.
func (p *Project) Close() {
	p.unlock()
	_ = p.Files.Close() // only a handle on the folder
}

// FindUp returns the nearest folder, from dir upwards, that holds name.
func FindUp(dir, name string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}
