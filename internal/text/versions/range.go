package versions

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Range is a set of versions, written as in a chart's dependencies and kubeVersion: ^1.2, 1.2.x, >=1.25.0-0 <2.
// The zero Range holds none.
type Range struct{ constraints *semver.Constraints }

// ParseRange reads a range as Helm does, to which 1.2 means 1.2.x.
func ParseRange(text string) (Range, error) {
	constraints, err := semver.NewConstraint(text)
	if err != nil {
		return Range{}, fmt.Errorf("%q is not a version or a range of versions", text)
	}
	return Range{constraints}, nil
}

// Contains reports whether the version is in the range. Only a range that names a pre-release holds any.
func (r Range) Contains(version string) bool {
	parsed, err := semver.NewVersion(version)
	return err == nil && r.constraints != nil && r.constraints.Check(parsed)
}

// InRange reports whether Helm takes the version to be in the range. A range that cannot be read holds nothing.
func InRange(text, version string) bool {
	r, _ := ParseRange(text)
	return r.Contains(version)
}

var plainWord = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z._+-]*$`)

// IsExact reports whether text names one version, tag or commit, rather than a range or "latest".
func IsExact(text string) bool {
	wildcard := strings.Contains(strings.ToLower(text)+".", ".x.")
	return plainWord.MatchString(text) && text != "latest" && !wildcard && !strings.Contains(text, "..")
}

// AsRange returns the version of a chart's dependency in a spelling that [IsExact] agrees with Helm on:
// Helm reads a short version such as 1.2 as the range 1.2.x.
func AsRange(text string) string {
	if v := Parse(text); v.IsValid() && len(v.Numbers) < 3 && v.Suffix == "" && IsExact(text) {
		return text + ".x"
	}
	return text
}
