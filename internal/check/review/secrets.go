package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/render/compare"
)

// minCredential is the length from which a value is unlikely to be an ordinary word.
const minCredential = 6

var credentialKey = regexp.MustCompile(`(?i)pass|pwd|token|secret|credential|key$`)

// redactor hides a Secret's credentials where a chart repeats them in another object, as in a database URL.
type redactor struct{ replacer *strings.Replacer }

func newRedactor(pairs []*compare.Pair) *redactor {
	var values []string
	for _, p := range pairs {
		for _, o := range slices.Concat(p.Old.Objects, p.New.Objects) {
			for key, value := range compare.SecretData(o) {
				if len(value) >= minCredential && credentialKey.MatchString(key) {
					values = append(values, value)
				}
			}
		}
	}
	// The longest go first, since one can be the start of another.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var replacements []string
	for _, value := range slices.Compact(values) {
		replacements = append(replacements, value, compare.Hidden{}.String())
	}
	return &redactor{strings.NewReplacer(replacements...)}
}

func (r *redactor) hide(f compare.Field) compare.Field {
	f.Old, f.New = r.hideIn(f.Old), r.hideIn(f.New)
	return f
}

func (r *redactor) hideIn(value any) any {
	switch value := value.(type) {
	case string:
		return r.replacer.Replace(value)
	case map[string]any:
		hidden := make(map[string]any, len(value))
		for key, item := range value {
			hidden[key] = r.hideIn(item)
		}
		return hidden
	case []any:
		hidden := make([]any, len(value))
		for i, item := range value {
			hidden[i] = r.hideIn(item)
		}
		return hidden
	}
	return value
}
