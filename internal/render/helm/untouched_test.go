package helm

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"reflect"
	"testing"
	"testing/fstest"

	chart3 "helm.sh/helm/v3/pkg/chart"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/chartkit/chartkit/internal/chart"
)

func randomValues(random *rand.Rand, depth int) map[string]any {
	values := map[string]any{}
	for _, key := range []string{"a", "b", "c", "global", "tags", "sub", "twin", "leaf"} {
		if depth > 0 && random.IntN(3) == 0 {
			values[key] = randomValues(random, depth-1)
		}
	}
	if random.IntN(2) == 0 {
		values[[]string{"a", "on", "on"}[random.IntN(3)]] = []any{nil, true, false, "text", []any{nil}}[random.IntN(5)]
	}
	return values
}

func randomChart(t *testing.T, random *rand.Rand) *chart.Chart {
	t.Helper()
	imports := []string{"", ", import-values: [{child: b, parent: c}]"}[random.IntN(2)]
	files := fstest.MapFS{}
	for dir, metadata := range map[string]string{
		"app": "name: app, dependencies: [{name: sub, version: 1.0.0, condition: 'a.on,sub.on'}, " +
			"{name: sub, version: 1.0.0, alias: twin, tags: [a]}]",
		"app/charts/sub":             "name: sub, dependencies: [{name: leaf, version: 1.0.0, condition: leaf.a.on" + imports + "}]",
		"app/charts/sub/charts/leaf": "name: leaf",
	} {
		files[dir+"/Chart.yaml"] = &fstest.MapFile{Data: fmt.Appendf(nil, "{apiVersion: v2, version: 1.0.0, %s}", metadata)}
	}
	for _, dir := range []string{"app", "app/charts/sub", "app/charts/sub/charts/leaf"} {
		data, err := json.Marshal(randomValues(random, 1+random.IntN(3)/2*2))
		if err != nil {
			t.Fatal(err)
		}
		files[dir+"/values.yaml"] = &fstest.MapFile{Data: data}
	}
	c, err := chart.Load(files, "app")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantHelmsMerge[C native[C]](t *testing.T, a adapter[C]) {
	t.Helper()
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		c, err := load(a, randomChart(t, random))
		if err != nil {
			t.Fatal(err)
		}
		l, overrides := c.(*loaded[C]), randomValues(random, random.IntN(3)/2*2)
		ours, theirs := l.cloneTree(l.top), l.cloneTree(l.top)
		got, gotErr := l.coalesce(ours, CopyValues(overrides))
		want, wantErr := l.Coalesce(theirs, CopyValues(overrides))
		if (gotErr == nil) != (wantErr == nil) || wantErr == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: got %v (%v), want %v (%v)", seed, got, gotErr, want, wantErr)
		}
		if got, want := *l.Defaults(ours), *l.Defaults(theirs); wantErr == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: the release would store %v, want %v", seed, got, want)
		}
	}
}

func TestPlaceholdersChangeNoMerge(t *testing.T) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard) // Helm warns of each map that meets a scalar
	wantHelmsMerge[*chart3.Chart](t, helm3{})
	wantHelmsMerge[*chart4.Chart](t, helm4{})
}
