package effect

import (
	"bytes"
	"slices"

	"github.com/chartkit/chartkit/internal/chart/template"
)

// This file takes out of templates what makes a render slow and cannot show the effect of a patch.

// `coalesce` can stand in for any function, since it takes any arguments and returns the first.
const (
	fixedCertificate = `coalesce (dict "Cert" "cert" "Key" "key")`
	fixedKey         = `coalesce "key"`
)

// keyGenerators make random keys, certificates and password hashes, which takes up to a second each.
var keyGenerators = map[string]string{
	"genCA": fixedCertificate, "genSelfSignedCert": fixedCertificate, "genSignedCert": fixedCertificate,
	"genCAWithKey": fixedCertificate, "genSelfSignedCertWithKey": fixedCertificate,
	"genSignedCertWithKey": fixedCertificate, "buildCustomCert": fixedCertificate,
	"genPrivateKey": fixedKey, "bcrypt": fixedKey, "htpasswd": fixedKey,
}

func withoutKeyGeneration(text []byte) []byte {
	for name := range keyGenerators {
		if bytes.Contains(text, []byte(name)) {
			return []byte(template.ReplaceFunctions(string(text), keyGenerators))
		}
	}
	return text
}

const schemaKey = "openAPIV3Schema:"

// cutUnpatchedSchemas empties the CRD schemas in a variant of a file, unless the patches change one.
// They are most of the bytes of an operator's chart.
func cutUnpatchedSchemas(variant, pristine, patched []byte) []byte {
	if !bytes.Contains(variant, []byte(schemaKey)) {
		return variant
	}
	isPatched := pristine != nil && patched != nil && !bytes.Equal(pristine, patched)
	if isPatched && !slices.EqualFunc(schemas(pristine), schemas(patched), bytes.Equal) {
		return variant
	}
	var cut []byte
	for _, schema := range schemas(variant) {
		before, after, _ := bytes.Cut(variant, schema)
		// Blank lines keep the line numbers of what follows.
		cut, variant = slices.Concat(cut, before, bytes.Repeat([]byte("\n"), bytes.Count(schema, []byte("\n")))), after
	}
	return append(cut, variant...)
}

// schemas returns the lines below each schema key, where they hold no template action.
func schemas(text []byte) (found [][]byte) {
	start, keyIndent, offset := -1, 0, 0
	finish := func() {
		if start >= 0 {
			// An action may close a block after the last line of the schema.
			schema := text[start:offset]
			if action := bytes.Index(schema, []byte("{{")); action >= 0 {
				lineStart := bytes.LastIndexByte(schema[:action], '\n') + 1
				if hasPlainLine(schema[lineStart:]) {
					lineStart = 0
				}
				schema = schema[:lineStart]
			}
			if len(schema) > 0 {
				found = append(found, schema)
			}
		}
		start = -1
	}
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if start >= 0 && indent <= keyIndent && isPlainLine(content) {
			finish()
		}
		if offset += len(line); start < 0 && string(bytes.TrimSpace(content)) == schemaKey {
			start, keyIndent = offset, indent
		}
	}
	finish()
	return found
}

// isPlainLine reports whether a line is YAML, rather than blank, a comment or a template action.
func isPlainLine(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) > 0 && line[0] != '#' && !bytes.HasPrefix(line, []byte("{{"))
}

func hasPlainLine(text []byte) bool {
	return slices.ContainsFunc(slices.Collect(bytes.Lines(text)), isPlainLine)
}
