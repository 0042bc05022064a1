// Package suggest finds the name that a user probably meant.
package suggest

import (
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Nearest returns the candidate with the fewest edits from name, and whether it
// is near enough to be a slip of the hand.
func Nearest(name string, candidates []string) (nearest string, near bool) {
	differ := diffmatchpatch.New()
	best := -1
	for _, candidate := range candidates {
		edits := differ.DiffLevenshtein(differ.DiffMain(strings.ToLower(name), strings.ToLower(candidate), false))
		if best < 0 || edits < best {
			nearest, best = candidate, edits
		}
	}
	return nearest, best >= 0 && best <= max(2, len(name)/3)
}

// Hint returns a fix for an unknown name: the near candidate, or else all of them.
func Hint(name string, candidates []string) string {
	if nearest, near := Nearest(name, candidates); near {
		return `did you mean "` + nearest + `"?`
	}
	if len(candidates) == 0 {
		return "there are none"
	}
	return "use one of: " + strings.Join(candidates, ", ")
}
