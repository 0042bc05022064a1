package patch_test

import (
	"fmt"

	"github.com/chartkit/chartkit/pkg/patch"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Upstream changes the line below the one that our patch changes.
func Example() {
	values := func(text string) tree.Tree { return tree.Tree{"values.yaml": {Data: []byte(text)}} }
	base := values("repository: upstream/app\ntag: 1.0.0\n")
	upstream := values("repository: upstream/app\ntag: 1.1.0\n")
	p := patch.Diff("mirror.patch", base, values("repository: mirror/app\ntag: 1.0.0\n"))

	result, err := p.Rebase(base, upstream, patch.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, note := range result.Notes {
		fmt.Printf("%s:%d: %s (%s)\n", note.Path, note.Line, note.Kind, note.Rule)
	}
	fmt.Printf("%s", result.Tree["values.yaml"].Data)
	fmt.Println(p.Recapture(upstream, result.Tree).Paths())
	// Output:
	// values.yaml:1: resolved (adjacent)
	// repository: mirror/app
	// tag: 1.1.0
	// [values.yaml]
}
