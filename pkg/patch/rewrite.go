package patch

import (
	"github.com/chartkit/chartkit/internal/merge/rewrite"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Rewrite states that a patch replaces the text From with To in every template.
// Both are literal, and lie within one line. To may contain From.
type Rewrite struct{ From, To string }

// Site is a line of a file, counted from 1.
type Site struct {
	Path string
	Line int
}

// Sites returns the lines of the templates in t that r has yet to rewrite.
// Comments are exempt, and so are the defines that To calls, directly or not,
// since the patch's own helper may well need the old text.
func (r Rewrite) Sites(t tree.Tree) []Site {
	names := rewrite.Templates(t)
	var contents [][]byte
	for _, name := range names {
		contents = append(contents, t[name].Data)
	}
	var sites []Site
	for i, lines := range rewrite.Stated(r.From, r.To).Left(contents) {
		for _, line := range lines {
			sites = append(sites, Site{names[i], line})
		}
	}
	return sites
}
