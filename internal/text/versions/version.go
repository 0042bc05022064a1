// Package versions reads, orders and matches version numbers. It is the only package that knows how
// versions compare, and the only one that imports a semver library.
package versions

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
)

// Pattern is a regular expression for 1.2.3, 22.04, 1.24.x, 1.25rc1 and 1.2.3-rc.1+build.
// Its two groups are the numbers and the suffix.
const Pattern = `(\d+(?:\.(?:\d+|x\b))*)` +
	`((?:(?:alpha|beta|rc)\d+)?(?:[-+]+[0-9A-Za-z]+(?:[._+-]+[0-9A-Za-z]+)*)?)`

var (
	whole      = regexp.MustCompile(`^` + Pattern + `$`)
	prefix     = regexp.MustCompile(`^(?:v|go)\d`)
	unstable   = regexp.MustCompile(`(?i)^-?(?:alpha|beta|rc|pre|preview|dev|snapshot|nightly)(?:$|[^a-z])`)
	suffixPart = regexp.MustCompile(`\d+|[A-Za-z]+`)
)

// Version is a version as charts, images, distributions and Go write it.
type Version struct {
	// Text is the version without a leading v or go.
	Text string
	// Numbers are the dotted parts as written, such as 22 and 04. A word or a commit has none.
	Numbers []string
	// Suffix is all that follows the numbers, such as -rc.1+build, rc1 or -alpine.
	Suffix string
}

// Parse reads any text. What is no version, such as a word or a commit, is kept in Text and is not valid.
func Parse(text string) Version {
	if found := prefix.FindString(text); found != "" {
		text = text[len(found)-1:]
	}
	if m := whole.FindStringSubmatch(text); m != nil {
		return Version{text, strings.Split(m[1], "."), m[2]}
	}
	return Version{Text: text}
}

// Bare returns a version without its leading v.
func Bare(text string) string { return strings.TrimPrefix(text, "v") }

// Older reports whether both texts are versions, and a comes before b.
func Older(a, b string) bool { return Parse(b).IsNewerThan(Parse(a)) }

func (v Version) String() string { return v.Text }

// IsValid reports whether v has numbers, and so a place in the order of versions.
func (v Version) IsValid() bool { return len(v.Numbers) > 0 }

// Major returns the first number.
func (v Version) Major() int { return v.number(0) }

// Minor returns the second number, or 0.
func (v Version) Minor() int { return v.number(1) }

// Patch returns the third number, or 0.
func (v Version) Patch() int { return v.number(2) }

func (v Version) number(i int) int {
	n, _ := strconv.Atoi(v.digits(i)) // a number that is too large becomes the largest int
	return n
}

func (v Version) digits(i int) string {
	if i >= len(v.Numbers) || v.Numbers[i] == "x" {
		return "0"
	}
	return v.Numbers[i]
}

// SameMinor reports whether both are valid, and agree in their major and minor numbers.
func (v Version) SameMinor(other Version) bool {
	return v.IsValid() && other.IsValid() && v.Major() == other.Major() && v.Minor() == other.Minor()
}

// IsPrerelease reports whether v is a pre-release to Helm, or to Go: 1.2.3-anything, or 1.25rc1.
func (v Version) IsPrerelease() bool { return v.prerelease() != "" }

func (v Version) prerelease() string {
	text, _, _ := strings.Cut(v.Suffix, "+")
	return text
}

// IsUnstable reports whether the suffix names a stage before a release, such as -rc.1,
// rather than a variant of one, such as -alpine.
func (v Version) IsUnstable() bool { return unstable.MatchString(v.Suffix) || v.IsPseudo() }

// IsPseudo reports whether v is a Go pseudo-version, which names a commit.
func (v Version) IsPseudo() bool { return module.IsPseudoVersion("v" + v.Text) }

// Release returns v, or for a Go pseudo-version the release that its commit follows, if there is one.
func (v Version) Release() Version {
	if base, err := module.PseudoVersionBase("v" + v.Text); err == nil && base != "" {
		return Parse(base)
	}
	return v
}

// IsNewerThan reports whether both are valid, and v comes after other.
func (v Version) IsNewerThan(other Version) bool {
	return v.IsValid() && other.IsValid() && v.Compare(other) > 0
}

// Compare orders versions as semver does, for any count of numbers. A missing number is 0, build metadata
// does not count, and digits in a pre-release count as numbers, so that rc10 follows rc9.
// What is not valid comes first.
func (v Version) Compare(other Version) int {
	if !v.IsValid() || !other.IsValid() {
		return cmp.Compare(len(v.Numbers), len(other.Numbers))
	}
	for i := range max(len(v.Numbers), len(other.Numbers)) {
		if order := compareParts(v.digits(i), other.digits(i)); order != 0 {
			return order
		}
	}
	a, b := v.prerelease(), other.prerelease()
	if a == "" || b == "" {
		return cmp.Compare(b, a) // a release follows its pre-releases
	}
	return slices.CompareFunc(suffixPart.FindAllString(a, -1), suffixPart.FindAllString(b, -1), compareParts)
}

// compareParts orders numbers of any length by value, and before words.
func compareParts(a, b string) int {
	if !startsWithDigit(a) || !startsWithDigit(b) {
		return cmp.Compare(a, b)
	}
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
