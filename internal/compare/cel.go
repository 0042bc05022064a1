package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

const celKeyword = "x-kubernetes-validations"

// CELRules returns the expressions in a schema's x-kubernetes-validations, with single spaces.
func CELRules(schema any) []any {
	var rules []any
	for _, validation := range manifest.List(schema, celKeyword) {
		rules = append(rules, strings.Join(strings.Fields(manifest.Text(validation, "rule")), " "))
	}
	return rules
}

// compareRules takes a rule that comes where one goes for an edit of that rule.
func (w *schemaWalker) compareRules(field string, before, after map[string]any) {
	old, now := CELRules(before), CELRules(after)
	lost, gained := missingFrom(now, old), missingFrom(old, now)
	for i := range max(len(lost), len(gained)) {
		c := SchemaChange{Field: field, Keyword: celKeyword}
		if i < len(lost) {
			c.Old = lost[i]
		}
		if i < len(gained) {
			c.New = gained[i]
			rule := manifest.Text(c.New)
			c.Stricter = !limitsOnlyEdits(rule, after) && !onlyForNewField(rule, before, after)
		}
		w.found = append(w.found, c)
	}
}

// limitsOnlyEdits reports whether a rule of a schema needs oldSelf. The API server runs it only on an update, so it
// refuses no manifest and no stored object.
func limitsOnlyEdits(rule string, schema any) bool {
	validation := manifest.List(schema, celKeyword)[slices.Index(CELRules(schema), any(rule))]
	return strings.Contains(rule, "oldSelf") && manifest.Get(validation, "optionalOldSelf") != true
}

// ifFieldIsSet matches the ways to write a rule that passes unless one field is set.
var ifFieldIsSet = regexp.MustCompile(`^! ?has\(self\.(\w+)\) ?\|\||^has\(self\.(\w+)\) ?\?.*: ?true$|` +
	`^! ?\(has\(self\.(\w+)\) ?&& ?has\(self\.(\w+)\)\)$`)

// onlyForNewField reports whether a rule passes without a field that no existing object can have.
func onlyForNewField(rule string, before, after map[string]any) bool {
	for i, name := range ifFieldIsSet.FindStringSubmatch(rule) {
		isNew := manifest.Get(before, "properties", name) == nil && !keepsUnknownFields(before)
		if i > 0 && name != "" && isNew && manifest.Get(after, "properties", name, "default") == nil {
			return true
		}
	}
	return false
}
