package impact_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chartkit/chartkit/internal/check/impact"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

func chart(version, values string) tree.Tree {
	return tree.Tree{
		"Chart.yaml":       {Data: []byte("appVersion: v" + version)},
		"values.yaml":      {Data: []byte(values)},
		"templates/a.yaml": {Data: []byte("{{ .Values.hidden }}")},
	}
}

func TestValuesAndOverrides(t *testing.T) {
	c := impact.Chart{
		Old: chart("1.2.3", `{tag: "", side: {tag: v5}, env: {}, gone: {a: 1}, hidden: 1, own: 1, other: x}`),
		New: chart("1.3.0", `{tag: "", side: {tag: v6, new: 1}, env: [], own: 2, other: x}`),
	}
	if got, want := fmt.Sprint(c.Values()), "{[side.new] [gone hidden] [env (map → list)] []}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	parent, _ := yamlfile.Parse("values.yaml", []byte(`sub: {tag: v1.2.3-ours, side: {tag: v5}, env: {A: b}, gone: {a: 2}, hidden: 2, own: 7, other: 11.2.34}`))
	stale, orphaned := c.Overrides("values.yaml", parent, "sub")
	var got []string
	for _, f := range stale {
		got = append(got, f.Message)
	}
	want := []string{
		`sub.tag is "v1.2.3-ours", but upstream moved from v1.2.3 to v1.3.0`,
		`sub.side.tag restates the old default "v5", which upstream changed to "v6"`,
		"sub.env is a map, but upstream now expects a list",
	}
	if !slices.Equal(got, want) || !slices.Equal(orphaned, []string{"sub.gone"}) {
		t.Errorf("got %q and %q", got, orphaned)
	}
}
