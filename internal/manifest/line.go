package manifest

import (
	"slices"
	"strconv"
	"strings"
)

// Line returns the line of the template that writes the field at path, or as much
// of the path as is spelt out there. A template is not YAML, so this goes by
// indentation, and gives 0 where it cannot tell which part makes the object.
func (o *Object) Line(path ...string) int {
	if o.Member != "" {
		return 0
	}
	lines, at := o.document(outline(string(o.Source)))
	for _, step := range path {
		if lines = descend(lines, step); lines == nil {
			break
		}
		if at = lines[0].number; lines[0].item {
			// The first key of an item shares the dash's line.
			lines[0] = lines[0].inner()
		} else {
			lines = lines[1:]
		}
	}
	return at
}

// line is a line of a template that starts with YAML rather than with an action.
type line struct {
	number, indent int
	item           bool
	text           string
}

func (l line) inner() line {
	text := strings.TrimLeft(l.text[1:], " ")
	return line{number: l.number, indent: l.indent + len(l.text) - len(text), text: text}
}

// value returns what follows `key:`, if the line has that key.
func (l line) value(key string) (string, bool) {
	name, value, ok := strings.Cut(l.text+" ", ": ")
	return strings.Trim(value, `"' `), ok && strings.Trim(name, `"'`) == key
}

// outline cuts a template into documents.
func outline(source string) [][]line {
	docs := [][]line{nil}
	number := 0
	for raw := range strings.Lines(source) {
		number++
		text := strings.TrimSpace(raw)
		switch {
		case strings.HasPrefix(raw, "---"):
			docs = append(docs, nil)
		case text != "" && text[0] != '#' && !strings.HasPrefix(text, "{{"):
			indent := len(raw) - len(strings.TrimLeft(raw, " "))
			docs[len(docs)-1] = append(docs[len(docs)-1], line{number, indent, strings.HasPrefix(text+" ", "- "), text})
		}
	}
	return docs
}

// document returns the document of o's kind that shares the most lines with o,
// and the line of its kind.
func (o *Object) document(docs [][]line) (best []line, at int) {
	var rendered map[string]bool
	score := func(doc []line) int {
		if rendered == nil {
			rendered = map[string]bool{}
			for text := range strings.Lines(o.Text) {
				rendered[strings.TrimSpace(text)] = true
			}
		}
		sum := 0
		for _, l := range doc {
			if tail := l.text[strings.LastIndex(l.text, "}")+1:]; rendered[l.text] {
				sum++
			} else if tail == l.text {
				sum--
			} else if tail = strings.Trim(tail, `"'`); strings.HasPrefix(l.text, "name: ") && tail != "" && strings.HasSuffix(o.Name, tail) {
				sum += 2
			}
		}
		return sum
	}
	for _, doc := range docs {
		i := slices.IndexFunc(doc, func(l line) bool {
			kind, ok := l.value("kind")
			return ok && l.indent == 0 && (kind == o.Kind || strings.Contains(kind, "{{"))
		})
		if i >= 0 && (best == nil || score(doc) > score(best)) {
			best, at = doc, doc[i].number
		}
	}
	return best, at
}

// descend returns the lines of the entry or item that step names, or nil.
func descend(lines []line, step string) []line {
	blocks := blocks(lines)
	key, want, isFilter := filter(step)
	for i, block := range blocks {
		if !block[0].item {
			if _, ok := block[0].value(step); ok {
				return block
			}
			continue
		}
		if step == strconv.Itoa(i) {
			return block
		}
		if named := descend(append([]line{block[0].inner()}, block[1:]...), key); isFilter && named != nil {
			// A lone item is the one even where an action writes its name.
			if name, _ := named[0].value(key); name == want || len(blocks) == 1 && strings.Contains(name, "{{") {
				return block
			}
		}
	}
	return nil
}

// blocks groups lines into the entries of one map, or the items of one list.
func blocks(lines []line) [][]line {
	var all [][]line
	start := 0
	for i := 1; i <= len(lines); i++ {
		if i == len(lines) || lines[i].indent <= lines[start].indent && (lines[start].item || !lines[i].item) {
			all, start = append(all, lines[start:i]), i
		}
	}
	return all
}
