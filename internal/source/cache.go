package source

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

// cache is a folder that keeps downloads under their digest. The empty cache holds nothing.
//
// Content with another digest than was asked for is a miss. A file appears by a rename, so runs can share
// a cache without a lock. No fault is an error: a cache that cannot be written only makes runs slower.
type cache string

// digestOf returns "sha256:" and the SHA-256 of data.
func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// get returns the content that has the digest.
func (d cache) get(digest string) ([]byte, bool) {
	data := d.read("sha256", digest)
	if data == nil || digestOf(data) != digest {
		return nil, false
	}
	return data, true
}

// lookUp returns the content that was last put under key.
func (d cache) lookUp(key string) ([]byte, bool) {
	return d.get(string(d.read("keys", digestOf([]byte(key)))))
}

// put keeps data under its digest and under each key. Keys are stored only as digests.
func (d cache) put(data []byte, keys ...string) {
	digest := digestOf(data)
	d.write("sha256", digest, data)
	for _, key := range keys {
		d.write("keys", digestOf([]byte(key)), []byte(digest))
	}
}

// file refuses what is no digest, since one from a lock could name any path.
func (d cache) file(kind, digest string) (string, bool) {
	sum, err := hex.DecodeString(strings.TrimPrefix(digest, "sha256:"))
	return filepath.Join(string(d), kind, hex.EncodeToString(sum)), d != "" && err == nil && len(sum) == sha256.Size
}

func (d cache) read(kind, digest string) []byte {
	if name, ok := d.file(kind, digest); ok {
		if data, err := os.ReadFile(name); err == nil {
			return data
		}
	}
	return nil
}

func (d cache) write(kind, digest string, data []byte) {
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
