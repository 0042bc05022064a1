package values

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	schemaTag = "@schema"
	rootTag   = "@schema.root"
)

// block is the lines of one @schema comment, counted from 0.
type block struct {
	first, last int
	form        form
}

type form int

const (
	oneLine form = iota
	fenced
	fencedRoot
	unclosed
)

var (
	trailing     = regexp.MustCompile(`\s#\s*@schema\s+(\S.*)`)
	commentedKey = regexp.MustCompile(`^\s*#+\s*[a-z][\w./-]*:(\s+\S+)?\s*$`)
)

// tagOf splits a line that starts with a schema tag into the tag and its text.
func tagOf(line string) (tag, text string) {
	comment, ok := commentText(line)
	if comment = strings.TrimSpace(comment); !ok || !strings.HasPrefix(comment, schemaTag) {
		return "", ""
	}
	end := strings.IndexAny(comment+" ", " \t")
	if tag = comment[:end]; tag != schemaTag && tag != rootTag {
		return "", ""
	}
	return tag, strings.TrimSpace(comment[end:])
}

// scanBlocks finds the @schema comments that stand on lines of their own.
func scanBlocks(lines []string) []block {
	var blocks []block
	for i := 0; i < len(lines); i++ {
		tag, text := tagOf(lines[i])
		if tag == "" {
			continue
		}
		b := block{first: i, last: i}
		if text == "" || tag == rootTag {
			b = fence(lines, i, tag)
		}
		blocks, i = append(blocks, b), b.last
	}
	return blocks
}

func fence(lines []string, first int, tag string) block {
	for i := first + 1; i < len(lines) && (isComment(lines[i]) || isBlank(lines[i])); i++ {
		switch closing, text := tagOf(lines[i]); {
		case closing == "":
		case closing != tag || text != "":
			return block{first, first, unclosed}
		case tag == rootTag:
			return block{first, i, fencedRoot}
		default:
			return block{first, i, fenced}
		}
	}
	return block{first, first, unclosed}
}

// WithoutAnnotations returns a comment without its @schema lines.
func WithoutAnnotations(comment string) string {
	if !strings.Contains(comment, schemaTag) {
		return comment
	}
	lines := strings.Split(comment, "\n")
	for _, b := range slices.Backward(scanBlocks(lines)) {
		lines = slices.Delete(lines, b.first, b.last+1)
	}
	return strings.Join(lines, "\n")
}

func (f *File) findBlocks() {
	if slices.ContainsFunc(f.lines, func(line string) bool { return strings.Contains(line, schemaTag) }) {
		f.blocks = scanBlocks(f.code())
	}
}

// code returns the lines with the text of block scalars masked, since a # there starts no comment.
func (f *File) code() []string {
	lines := slices.Clone(f.lines)
	written(f.Root.Value, func(node *yaml.Node) {
		text := strings.TrimLeft(node.Value, "\n")
		if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 || isBlank(text) {
			return
		}
		indent := -1
		for i := node.Line; i < len(lines); i++ {
			if isBlank(lines[i]) {
				continue
			}
			if indent < 0 {
				indent = indentOf(lines[i]) - indentOf(text)
			}
			if indentOf(lines[i]) < indent {
				return
			}
			lines[i] = "|"
		}
	})
	return lines
}

// written visits the nodes of a file in order, without following aliases.
func written(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		written(child, visit)
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
