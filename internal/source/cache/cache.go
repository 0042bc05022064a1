// Package cache keeps downloads on disk under their digest.
//
// Invariants:
//   - What is returned has the digest that was asked for; anything else is a miss.
//   - A file appears by a rename, so runs may share a cache without a lock.
//   - No fault is an error. A cache that cannot be written only makes runs slower.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Dir is the cache's folder. The empty Dir holds nothing.
type Dir string

// Digest returns "sha256:" and the SHA-256 of data.
func Digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// Get returns the content that has the digest.
func (d Dir) Get(digest string) ([]byte, bool) {
	data := d.read("sha256", digest)
	if data == nil || Digest(data) != digest {
		return nil, false
	}
	return data, true
}

// Lookup returns the content that was last put under key.
func (d Dir) Lookup(key string) ([]byte, bool) {
	return d.Get(string(d.read("keys", Digest([]byte(key)))))
}

// Put keeps data under its digest and under each key. Keys are stored only as digests.
func (d Dir) Put(data []byte, keys ...string) {
	digest := Digest(data)
	d.write("sha256", digest, data)
	for _, key := range keys {
		d.write("keys", Digest([]byte(key)), []byte(digest))
	}
}

// file refuses what is no digest, since one from a lock could name any path.
func (d Dir) file(kind, digest string) (string, bool) {
	sum, err := hex.DecodeString(strings.TrimPrefix(digest, "sha256:"))
	return filepath.Join(string(d), kind, hex.EncodeToString(sum)), d != "" && err == nil && len(sum) == sha256.Size
}

func (d Dir) read(kind, digest string) []byte {
	if name, ok := d.file(kind, digest); ok {
		if data, err := os.ReadFile(name); err == nil {
			return data
		}
	}
	return nil
}

func (d Dir) write(kind, digest string, data []byte) {
	name, ok := d.file(kind, digest)
	if !ok || bytes.Equal(d.read(kind, digest), data) || os.MkdirAll(filepath.Dir(name), 0o755) != nil {
		return
	}
	temp, err := os.CreateTemp(filepath.Dir(name), ".partial-*")
	if err != nil {
		return
	}
	_, err = temp.Write(data)
	if errors.Join(err, temp.Close()) != nil || os.Rename(temp.Name(), name) != nil {
		os.Remove(temp.Name())
	}
}
