package patch

import (
	"strings"

	"github.com/chartkit/chartkit/pkg/tree"
)

// Rewrite states that a patch replaces the text From with To in every template.
type Rewrite struct{ From, To string }

// Site is a line of a file.
type Site struct {
	Path string
	Line int
}

// Sites returns the lines of the templates in t that r has yet to rewrite.
func (r Rewrite) Sites(t tree.Tree) []Site {
	var sites []Site
	for _, name := range t.Paths() {
		for i, line := range strings.Split(string(t[name].Data), "\n") {
			if strings.Contains(name, "templates/") && strings.Contains(strings.ReplaceAll(line, r.To, ""), r.From) {
				sites = append(sites, Site{name, i + 1})
			}
		}
	}
	return sites
}
