package pins

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/chartkit/chartkit/internal/project/config"
)

// versionShape matches 1.2.3, 1.24.x, 1.25rc1 and 1.2.3-rc.1+build, in two groups: the numbers and the rest.
const versionShape = `(\d+(?:\.(?:\d+|x\b))*)((?:(?:alpha|beta|rc)\d+)?(?:[-+][0-9A-Za-z]+(?:[._+-][0-9A-Za-z]+)*)?)`

var (
	wholeVersion = regexp.MustCompile(`^` + versionShape + `$`)
	prerelease   = regexp.MustCompile(`(?i)^-?(?:alpha|beta|rc|pre|preview|dev|snapshot|nightly)(?:$|[^a-z])`)
)

// version is a version without a leading v. Numbers is empty for a word or a commit.
type version struct {
	text    string
	numbers []string
	suffix  string
}

func parseVersion(text string) version {
	if len(text) > 1 && text[0] == 'v' && isDigit(text[1]) {
		text = text[1:]
	}
	if m := wholeVersion.FindStringSubmatch(text); m != nil {
		return version{text, strings.Split(m[1], "."), m[2]}
	}
	return version{text: text}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (v version) isPseudo() bool { return module.IsPseudoVersion("v" + v.text) }

func (v version) isPrerelease() bool { return prerelease.MatchString(v.suffix) || v.isPseudo() }

// release returns the text, or for a Go pseudo-version the release that its commit follows, if any.
func (v version) release() string {
	if base, err := module.PseudoVersionBase("v" + v.text); err == nil && base != "" {
		return base[1:]
	}
	return v.text
}

func (v version) isNewerThan(other version) bool {
	return semver.IsValid("v"+other.release()) && semver.Compare("v"+v.release(), "v"+other.release()) > 0
}

// withMajorOf returns v as other would count it: Kubernetes 1.N is v0.N of its libraries.
func (v version) withMajorOf(other version) version {
	for _, each := range []version{v, other} {
		if len(each.numbers) < 2 || each.numbers[0] != "0" && each.numbers[0] != "1" {
			return v
		}
	}
	return parseVersion(other.numbers[0] + v.text[1:])
}

// agree reports whether s holds want. Only minors count if s or the caller says so.
func (p *pin) agree(s *site, want version, minor bool) bool {
	have := s.version
	if p.kubernetes {
		want = want.withMajorOf(have)
	}
	if (minor || s.place.Minor()) && len(have.numbers) > 1 && len(want.numbers) > 1 {
		return slices.Equal(have.numbers[:2], want.numbers[:2])
	}
	if have.isPseudo() == want.isPseudo() {
		return have.text == want.text
	}
	return have.release() == want.release() || namesCommit(have, want.text) || namesCommit(want, have.text)
}

func namesCommit(pseudo version, commit string) bool {
	revision, err := module.PseudoVersionRev("v" + pseudo.text)
	return err == nil && len(commit) >= 7 && (strings.HasPrefix(commit, revision) || strings.HasPrefix(revision, commit))
}

// spelling is a value taken apart, so that another version can stand between the same text.
type spelling struct {
	before  string
	version version
	after   string
}

func (s spelling) with(v string) string { return s.before + v + s.after }

// spell finds the version in a value, which may also be a whole image reference
// or module@version. Fits is false where the value is not written in the format.
func spell(value, format string) (s spelling, fits bool) {
	prefix, suffix, _ := strings.Cut(format, config.Placeholder)
	head := ""
	if cut := strings.LastIndexAny(value, ":@") + 1; !strings.Contains(value[cut:], "/") && !strings.ContainsAny(format, ":@") {
		head, value = value[:cut], value[cut:]
	}
	inner, hasPrefix := strings.CutPrefix(value, prefix)
	inner, hasSuffix := strings.CutSuffix(inner, suffix)
	if fits = hasPrefix && hasSuffix; !fits {
		return spelling{head + prefix, parseVersion(value), suffix}, false
	}
	v := parseVersion(inner)
	return spelling{head + prefix + strings.TrimSuffix(inner, v.text), v, suffix}, true
}
