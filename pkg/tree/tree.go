// Package tree holds a folder in memory as paths, bytes and modes.
//
// Invariants:
//   - A path is relative, slash-separated and clean. [Tree.Validate] proves it.
//   - A tree holds regular files only. Folders exist through the files in them.
//   - The bytes of a [File] are never changed in place, so trees may share them.
//   - A digest covers paths and bytes but not modes, so that Windows agrees.
package tree

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// File is the content of one file and the only part of its mode that git keeps.
type File struct {
	Data       []byte
	Executable bool
}

// Tree maps paths to files. [maps.Clone] gives an independent copy.
type Tree map[string]File

// Paths returns the paths of t in bytewise order.
func (t Tree) Paths() []string {
	return slices.Sorted(maps.Keys(t))
}

// Has reports whether t has a file at the path.
func (t Tree) Has(name string) bool {
	_, ok := t[name]
	return ok
}

// Sub returns the files below the folder dir, with paths relative to it.
func (t Tree) Sub(dir string) Tree {
	sub := Tree{}
	for name, file := range t {
		if dir == "." {
			sub[name] = file
		} else if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			sub[rest] = file
		}
	}
	return sub
}

// Digest returns "sha256:" and the SHA-256 of the listing that sha256sum
// prints for the files of t in bytewise order.
func (t Tree) Digest() string {
	var listing []byte
	for _, name := range t.Paths() {
		listing = fmt.Appendf(listing, "%x  %s\n", sha256.Sum256(t[name].Data), name)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(listing))
}

// Changed returns, in order, the paths that only one tree holds or whose bytes
// differ. Like a digest, it ignores modes.
func Changed(a, b Tree) []string {
	var names []string
	for name, file := range a {
		if other, ok := b[name]; !ok || !bytes.Equal(file.Data, other.Data) {
			names = append(names, name)
		}
	}
	for name := range b {
		if _, ok := a[name]; !ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
