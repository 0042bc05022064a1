package pins

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/versions"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

const tiedToDigest = "is tied to a digest, which would still name the old content"

var (
	digestAfter = regexp.MustCompile(`^[\w.+-]*@sha256:`)
	// digestBefore matches `uses: action@COMMIT # `, where the version in the comment only describes the commit.
	digestBefore = regexp.MustCompile(`@(?:sha256:)?[0-9a-f]{40,}["']?\s*#`)
	assignedName = regexp.MustCompile(`(\w+)["']?\s*[?:]*[:= ]\s*["']?v?$`)
	namedDigest  = regexp.MustCompile(`([\w-]+)["']?[ \t]*[?:]*[:= ][ \t]*["']?(?:sha256:)?[0-9a-f]{64}`)
	versionWord  = regexp.MustCompile(`(?:image|new)?(?:version|tag|image)$`)
	digestWords  = regexp.MustCompile(`^(?:image|tag|digest|sha\d*|checksum|sum|hash|` +
		`linux|darwin|windows|amd64|arm64|x8664|aarch64)+$`)
)

// namesDigestOf reports whether a name such as HELM_SHA256 or imageDigest belongs to one such as HELM_VERSION or tag.
// A name that is only `digest` belongs to it where the two are neighbours.
func namesDigestOf(digest, version string, neighbours bool) bool {
	plain := strings.NewReplacer("_", "", "-", "")
	digest = strings.ToLower(plain.Replace(digest))
	subject := versionWord.ReplaceAllString(strings.ToLower(plain.Replace(version)), "")
	rest, ok := strings.CutPrefix(digest, subject)
	return ok && subject != "" && digestWords.MatchString(rest) || neighbours && digestWords.MatchString(digest)
}

// keyHasDigest finds the digest that charts and kustomize keep beside an image's tag.
func keyHasDigest(parent *yaml.Node, key string) bool {
	for _, pair := range yamlfile.Pairs(parent) {
		if pair.Key.Value != key && versions.HasDigest(pair.Value.Value) && namesDigestOf(pair.Key.Value, key, true) {
			return true
		}
	}
	return false
}

// isUsedWithDigest finds a use of the variable such as app:${VERSION}@sha256:… or app:$(VERSION)@$(DIGEST).
func isUsedWithDigest(text []byte, name string) bool {
	return regexp.MustCompile(`[$({.]` + quote(name) + `\b(?: ?[})]+)?[\w.+-]*@(?:sha256:|\$)`).Match(text)
}

// digestFinder judges the versions in one file's text.
type digestFinder struct {
	text []byte
	// named finds the digests that are assigned to a name. Most files are never asked.
	named func() [][]int
}

func newDigestFinder(text []byte) digestFinder {
	return digestFinder{text, sync.OnceValue(func() [][]int { return namedDigest.FindAllSubmatchIndex(text, -1) })}
}

// ties reports whether a digest belongs to the version at the span: on its line, or under a name of its own.
func (d digestFinder) ties(at span) bool {
	const longestPrefix, near = 300, 3
	before := d.text[max(at.start-longestPrefix, 0):at.start]
	before = before[bytes.LastIndexByte(before, '\n')+1:]
	if digestAfter.Match(d.text[at.end:]) || digestBefore.Match(before) {
		return true
	}
	name := assignedName.FindSubmatch(before)
	if name == nil {
		return false
	}
	isBare := versionWord.ReplaceAllString(strings.ToLower(string(name[1])), "") == ""
	for _, m := range d.named() {
		lines := textfile.Line(d.text, m[0]) - textfile.Line(d.text, at.start)
		if namesDigestOf(string(d.text[m[2]:m[3]]), string(name[1]), isBare && max(lines, -lines) <= near) {
			return true
		}
	}
	return false
}
