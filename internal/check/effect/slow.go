package effect

import (
	"bytes"
	"regexp"
	"slices"
)

// This file takes out of templates what makes a render slow and cannot show the effect of a patch.

var (
	certificateCall = regexp.MustCompile(`([\s({|])(?:gen(?:CA|SelfSignedCert|SignedCert)(?:WithKey)?|buildCustomCert)\s`)
	keyCall         = regexp.MustCompile(`([\s({|])(?:genPrivateKey|bcrypt|htpasswd)\s`)
)

// withoutKeyGeneration replaces the calls that make keys, certificates and password hashes, which take up to a
// second each. `coalesce` stands in for them, since it takes any arguments and returns the first.
func withoutKeyGeneration(text []byte) []byte {
	mentions := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	if !slices.ContainsFunc([]string{"genCA", "SignedCert", "CustomCert", "genPrivateKey", "bcrypt", "htpasswd"}, mentions) {
		return text
	}
	text = certificateCall.ReplaceAll(text, []byte(`${1}coalesce (dict "Cert" "cert" "Key" "key") `))
	return keyCall.ReplaceAll(text, []byte(`${1}coalesce "key" `))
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
