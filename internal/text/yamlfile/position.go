package yamlfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// offset turns a node's line and column, which counts characters, into a byte offset.
func (e *Editor) offset(node *yaml.Node) int {
	at := 0
	for range node.Line - 1 {
		at = e.nextLine(at)
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(e.text[at:])
		at += size
	}
	return at
}

func (e *Editor) lineStart(at int) int {
	return bytes.LastIndexByte(e.text[:at], '\n') + 1
}

func (e *Editor) nextLine(at int) int {
	if i := bytes.IndexByte(e.text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(e.text)
}

// line returns the indentation and the trimmed text of the line that starts at start.
func (e *Editor) line(start int) (indent int, text string) {
	whole := string(e.text[start:e.nextLine(start)])
	return len(whole) - len(strings.TrimLeft(whole, " ")), strings.TrimSpace(whole)
}

// skipProperties steps over an anchor and a tag.
func (e *Editor) skipProperties(at int) int {
	for at < len(e.text) && (e.text[at] == '&' || e.text[at] == '!') {
		width := bytes.IndexAny(e.text[at:], " \t\r\n")
		if width < 0 {
			return len(e.text)
		}
		at = len(e.text) - len(bytes.TrimLeft(e.text[at+width:], " \t\r\n"))
	}
	return at
}

// skipQuoted returns the offset after the quoted text that starts at start.
func (e *Editor) skipQuoted(start int) int {
	for at := start + 1; at < len(e.text); at++ {
		quote := e.text[start]
		switch {
		case quote == '"' && e.text[at] == '\\', quote == '\'' && bytes.HasPrefix(e.text[at:], []byte("''")):
			at++
		case e.text[at] == quote:
			return at + 1
		}
	}
	return len(e.text)
}

// span is a range of bytes.
type span struct{ start, end int }

// flowEntries returns the entries of a collection in brackets, and the offset after its opening bracket.
func (e *Editor) flowEntries(collection *yaml.Node) (entries []span, inside int) {
	inside = min(e.skipProperties(e.offset(collection))+1, len(e.text))
	depth, inEntry, last := 0, false, byte(',')
	for at := inside; at < len(e.text); {
		c, next := e.text[at], at+1
		switch {
		case c == '#' && isSpace(e.text[at-1]):
			at = e.nextLine(at)
			continue
		case isSpace(c), c == ',' && depth == 0:
			if c == ',' {
				inEntry, last = false, c
			}
			at = next
			continue
		case (c == '"' || c == '\'') && strings.IndexByte(",:[{", last) >= 0:
			next = e.skipQuoted(at)
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			if depth--; depth < 0 {
				return entries, inside
			}
		}
		if !inEntry {
			entries, inEntry = append(entries, span{start: at}), true
		}
		entries[len(entries)-1].end, at, last = next, next, c
	}
	return entries, inside
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// blockEntry returns the whole lines of a block collection's entry, and their
// indentation. Comments that follow belong to it only where they are indented further.
func (e *Editor) blockEntry(collection *yaml.Node, index int) (lines span, indent int) {
	isList := collection.Kind == yaml.SequenceNode
	lines.start = e.lineStart(e.offset(collection.Content[index]))
	indent = collection.Content[index].Column - 1
	for text := ""; isList; lines.start = e.lineStart(lines.start - 1) {
		if indent, text = e.line(lines.start); strings.HasPrefix(text, "-") || lines.start == 0 {
			break
		}
	}
	lines.end = e.nextLine(lines.start)
	for at := lines.end; at < len(e.text); at = e.nextLine(at) {
		depth, text := e.line(at)
		// A key's list may stand at the key's own indentation.
		ownList := !isList && depth == indent && strings.HasPrefix(text+" ", "- ")
		switch {
		case text == "":
		case depth > indent || ownList:
			lines.end = e.nextLine(at)
		case !strings.HasPrefix(text, "#"):
			return lines, indent
		}
	}
	return lines, indent
}
