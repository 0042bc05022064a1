package values

import (
	"regexp"
	"strings"
)

// Param is a `## @param` or `## @extra` comment in the style of Bitnami's charts.
type Param struct {
	Path        string
	Line        int
	Description string
	// Type and Default come from the modifiers, and replace what the value says.
	Type, Default string
	// Extra marks a row for which no value need exist.
	Extra   bool
	Section *Section
}

// Section is a `## @section` heading with the text that follows it.
type Section struct {
	Name, Description string
}

var (
	paramTag  = regexp.MustCompile(`^\s*##\s*@(param|extra|skip|section|descriptionStart|descriptionEnd)\b\s*(.*?)\s*$`)
	paramBody = regexp.MustCompile(`^(\S*)\s*(?:\[((?:array|object|string|nullable|default:).*?)\](?:\s+|$))?(.*)`)
)

func (f *File) readParams() {
	section, describing := &Section{}, false
	skipped := map[string]bool{}
	for i, line := range f.lines {
		var m []string
		if strings.Contains(line, "@") {
			m = paramTag.FindStringSubmatch(line)
		}
		if m == nil {
			if text, ok := commentText(line); ok && describing {
				section.Description += "\n" + strings.TrimPrefix(strings.TrimPrefix(text, "#"), " ")
			}
			continue
		}
		switch describing = m[1] == "descriptionStart"; m[1] {
		case "section":
			section = &Section{Name: m[2]}
		case "descriptionStart":
			section.Description = m[2]
		case "descriptionEnd":
			section.Description = strings.TrimSpace(section.Description)
		case "skip":
			path, _, _ := strings.Cut(m[2], " ")
			skipped[path] = true
		default:
			body := paramBody.FindStringSubmatch(m[2])
			param := &Param{Path: body[1], Line: i + 1, Description: body[3], Extra: m[1] == "extra", Section: section}
			param.modify(body[2])
			f.Params = append(f.Params, param)
		}
	}
	f.attachParams(skipped)
}

func (p *Param) modify(modifiers string) {
	modifiers, stated, hasDefault := strings.Cut(modifiers, "default:")
	for modifier := range strings.SplitSeq(modifiers, ",") {
		switch strings.TrimSpace(modifier) {
		case "array":
			p.Type, p.Default = "list", "[]"
		case "object":
			p.Type, p.Default = "object", "{}"
		case "string":
			p.Type, p.Default = "string", `""`
		case "nullable":
			p.Default = ""
		}
	}
	if hasDefault {
		p.Default = strings.TrimSpace(stated)
	}
}

func (f *File) attachParams(skipped map[string]bool) {
	if len(f.Params) == 0 && len(skipped) == 0 {
		return
	}
	byPath := map[string]*Param{}
	for _, param := range f.Params {
		byPath[strings.ReplaceAll(param.Path, `"`, "")] = param
	}
	f.Root.Walk(func(n *Node) {
		path := strings.ReplaceAll(n.Path, `"`, "")
		n.Param, n.Skipped = byPath[path], skipped[path]
	})
}
