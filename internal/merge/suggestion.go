package merge

import (
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/text/diff"
)

// Suggestion is an edit of one line that a person may accept. Its JSON form is stored between commands.
type Suggestion struct {
	Line int    `json:"line"` // from 1
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Apply makes the edit in data: at its line, or else at the only line with the old text.
// It reports false if there is no such line.
func (s Suggestion) Apply(data []byte) ([]byte, bool) {
	lines := diff.Split(data)
	at := s.Line - 1
	if at < 0 || at >= len(lines) || lines[at] != s.Old {
		if at = slices.Index(lines, s.Old); at < 0 || slices.Contains(lines[at+1:], s.Old) {
			return nil, false
		}
	}
	lines[at] = s.New
	return []byte(strings.Join(lines, "")), true
}

// String shows the edit as lines of a diff.
func (s Suggestion) String() string { return diff.Show([]string{s.Old}, []string{s.New}) }
