package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// Vendor is one upstream tree.
type Vendor struct {
	Line      int
	Name      string    `yaml:"name" required:"true" doc:"What commands call this entry."`
	Source    string    `yaml:"source" required:"true" doc:"An archive URL or path, a folder, a Helm repository, oci://… or git+https://…; {version} is filled in."`
	Version   string    `yaml:"version" required:"true" doc:"The exact version."`
	Path      string    `yaml:"path" required:"true" doc:"Folder that the patched tree is kept in."`
	Chart     string    `yaml:"chart" doc:"The chart's name in a Helm repository; the default is name."`
	Ref       string    `yaml:"ref" doc:"Tag or commit of a git source, such as v{version}."`
	Versions  string    `yaml:"versions" doc:"Git repository whose tags list the versions of an archive URL."`
	PlainHTTP bool      `yaml:"plainHTTP" doc:"Speak to an OCI registry without TLS; one on this machine needs no setting."`
	Patches   string    `yaml:"patches" doc:"Folder of patches; the default is patches/NAME."`
	Exclude   []string  `yaml:"exclude" doc:"Gitignore patterns that are removed before patching."`
	Stamp     string    `yaml:"stamp" doc:"File in the tree that holds the version."`
	Extend    *bool     `yaml:"extend" doc:"False reports a patch's gaps without closing them."`
	Rewrites  []Rewrite `yaml:"rewrites" doc:"Substitutions that a patch makes everywhere; verify enforces them."`
}

// Rewrite is a substitution that a patch is stated to make at every site.
type Rewrite struct {
	Line  int
	Patch string `yaml:"patch" required:"true" doc:"The patch that makes it, with or without .patch."`
	From  string `yaml:"from" required:"true" doc:"Upstream's text."`
	To    string `yaml:"to" required:"true" doc:"What takes its place."`
}

var (
	plainName    = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
	plainVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z._+-]*$`)
)

// IsName reports whether name can name an entry or a patch, and so a file.
func IsName(name string) bool { return plainName.MatchString(name) }

// IsExactVersion reports whether version is one version rather than a range.
func IsExactVersion(version string) bool {
	wildcard := strings.Contains(strings.ToLower(version)+".", ".x.")
	return plainVersion.MatchString(version) && version != "latest" && !wildcard && !strings.Contains(version, "..")
}

// Extends reports whether proven rewrites are applied to new sites.
func (v *Vendor) Extends() bool { return v.Extend == nil || *v.Extend }

func (v *Vendor) complete() error {
	if !IsName(v.Name) {
		return problem(v.Line, fmt.Sprintf("%q cannot be a name", v.Name), "use letters, digits, dots, dashes and underscores")
	}
	v.Patches = cmp.Or(v.Patches, path.Join("patches", v.Name))
	errs := []error{cleanPath(&v.Path, v.Line, "path"), cleanPath(&v.Patches, v.Line, "patches"), cleanPath(&v.Stamp, v.Line, "stamp")}
	if !IsExactVersion(v.Version) {
		errs = append(errs, problem(v.Line, fmt.Sprintf("version %q of %s is not exact", v.Version, v.Name),
			fmt.Sprintf("write one version; `chartkit bump %s '%s'` resolves a range", v.Name, v.Version)))
	}
	for i := range v.Rewrites {
		if r := &v.Rewrites[i]; path.Ext(r.Patch) != ".patch" && path.Ext(r.Patch) != ".diff" {
			r.Patch += ".patch"
		}
	}
	return errors.Join(errs...)
}
