package dependency

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// LockFile returns the path of the parent's Chart.lock, which need not exist.
func (p *Parent) LockFile() string { return p.lockFile }

// InUse returns the version that a dependency has today, if that can be told:
// from its unpacked subchart, else from Chart.lock, else from its archive.
func (p *Parent) InUse(fsys fs.FS, entry Entry, subcharts []Subchart) string {
	var unpacked, locked, packed []string
	for _, sub := range subcharts {
		if sub.Name == entry.Name && sub.Packed == nil {
			unpacked = append(unpacked, sub.Version)
		} else if sub.Name == entry.Name {
			packed = append(packed, sub.Version)
		}
	}
	data, _ := fs.ReadFile(fsys, p.lockFile) // there need be no lock
	root, _ := yamlfile.Parse(p.lockFile, data)
	for _, dep := range entries(yamlfile.Items(root, listKey)) {
		if dep.Name == entry.Name {
			locked = append(locked, dep.Version)
		}
	}
	for _, version := range slices.Concat(unpacked, locked, packed) {
		if Satisfies(version, entry.Version) {
			return version
		}
	}
	return ""
}

// Lock returns what Chart.lock should hold, and whether that is a change. A
// chart without one gets none. Its timestamp stays, so that the bytes repeat.
func (p *Parent) Lock(fsys fs.FS) (data []byte, changed bool, err error) {
	old, err := fs.ReadFile(fsys, p.lockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	var declared chart.Metadata
	if err := yaml.Unmarshal(textfile.Plain(p.Bytes()), &declared); err != nil {
		return nil, false, &finding.Problem{File: p.File, Cause: "Helm cannot read this file: " + err.Error(), Fix: "mend it"}
	}
	// After a git merge, either side may hold the entries that only Helm can resolve.
	var lock, other chart.Lock
	ours, theirs, conflicted := textfile.ConflictSides(textfile.Plain(old))
	if err := errors.Join(yaml.Unmarshal(ours, &lock), yaml.Unmarshal(theirs, &other)); err != nil {
		return nil, false, &finding.Problem{File: p.lockFile, Cause: "Helm cannot read this file", Fix: "delete it, and run `helm dependency update`"}
	}
	locked, err := p.resolve(declared.Dependencies, append(slices.Clip(lock.Dependencies), other.Dependencies...))
	if err != nil {
		return nil, false, err
	}
	// Helm's own digest, from its internal/resolver package.
	hashed, err := json.Marshal([2][]*chart.Dependency{declared.Dependencies, locked})
	if err != nil {
		return nil, false, err
	}
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(hashed))
	asLocked, _ := json.Marshal([2][]*chart.Dependency{declared.Dependencies, lock.Dependencies})
	if !conflicted && lock.Digest == digest && bytes.Equal(hashed, asLocked) || p.lockedByHelm2(lock.Digest, declared.Dependencies) {
		return old, false, nil
	}
	lock.Digest, lock.Dependencies = digest, locked
	data, err = yaml.Marshal(lock)
	data = bytes.ReplaceAll(data, []byte("\n"), []byte(textfile.Newline(old)))
	return textfile.Encode(data, old), true, err
}

// lockedByHelm2 accepts the older digest, as Helm does for a chart of apiVersion v1.
func (p *Parent) lockedByHelm2(digest string, declared []*chart.Dependency) bool {
	hashed, _ := json.Marshal(map[string][]*chart.Dependency{listKey: declared})
	return strings.HasSuffix(p.lockFile, "requirements.lock") && digest == fmt.Sprintf("sha256:%x", sha256.Sum256(hashed))
}

// resolve locks unpacked subcharts as declared, and others as they were.
func (p *Parent) resolve(declared, known []*chart.Dependency) ([]*chart.Dependency, error) {
	locked := make([]*chart.Dependency, len(declared))
	for i, dep := range declared {
		if dep == nil {
			return nil, &finding.Problem{File: p.File, Cause: "a dependency is empty", Fix: "remove it"}
		}
		if dep.Repository == "" {
			locked[i] = &chart.Dependency{Name: dep.Name, Version: dep.Version}
			continue
		}
		nickname := strings.HasPrefix(dep.Repository, "@") || strings.HasPrefix(dep.Repository, "alias:")
		at := slices.IndexFunc(known, func(k *chart.Dependency) bool {
			return k != nil && k.Name == dep.Name && (nickname || k.Repository == dep.Repository) && Satisfies(k.Version, dep.Version)
		})
		if at < 0 {
			return nil, &finding.Problem{File: p.lockFile, Cause: fmt.Sprintf("%s %s, which is not vendored, is not locked", dep.Name, dep.Version), Fix: p.vendorOrFetch()}
		}
		// Helm hashes the URL that a repository's nickname stands for.
		locked[i], dep.Repository = known[at], known[at].Repository
	}
	return locked, nil
}

func (p *Parent) vendorOrFetch() string {
	return fmt.Sprintf("run `chartkit init %s` to vendor it, or `helm dependency update %[1]s`", p.dir)
}

// Satisfies reports whether Helm would take a version for a dependency's constraint.
func Satisfies(version, constraint string) bool {
	return constraint == "" || version == constraint || chartutil.IsCompatibleRange(constraint, version)
}
