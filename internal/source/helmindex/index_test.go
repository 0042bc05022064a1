package helmindex_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/source/helmindex"
	"github.com/chartkit/chartkit/internal/source/httpget"
)

const block = `apiVersion: v1
entries:
  aaa: []
  app:
  - annotations:
      changes: |
        - version: 9.9.9

        entries:
    dependencies:
    - version: 8.8.8
# a comment
    digest: abc
    urls:
    - a.tgz
    version: 1.10
  -
    urls: [b.tgz]
    version: "1.9"
  app-crds:
  - {version: 7.7.7}
generated: "2025-01-01T00:00:00Z"
`

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	fmt.Fprint(w, text)
	w.Close()
	return out.String()
}

func read(download, chart string) ([]helmindex.Release, error) {
	index, err := helmindex.Read(httpget.Body{Data: []byte(download), HasLength: true})
	if err != nil {
		return nil, err
	}
	return helmindex.Releases(index, chart)
}

func TestEveryLayoutGivesTheSameReleases(t *testing.T) {
	want := []helmindex.Release{
		{Version: "1.10", Digest: "abc", URLs: []string{"a.tgz"}},
		{Version: "1.9", URLs: []string{"b.tgz"}},
	}
	for name, index := range map[string]string{
		"block": block,
		"CRLF":  "\ufeff---\r\n" + strings.ReplaceAll(block, "\n", "\r\n"),
		"gzip":  gzipped(block),
		"indented": "entries:\n    \"app\":\n        - version: 1.10\n          digest: abc\n          urls:\n" +
			"            - a.tgz\n        - {version: 1.9, urls: [b.tgz]}",
		"aliases": "entries:\n  x:\n  - urls: &u [b.tgz]\n  app:\n  - {version: 1.10, digest: abc, urls: [a.tgz]}\n" +
			"  - {version: 1.9, urls: *u}\n",
		"flow": "entries: {app: [{version: 1.10, digest: abc, urls: [a.tgz]}, {version: 1.9, urls: [b.tgz]}]}",
		"JSON": `{"entries":{"app":[{"version":"1.10","digest":"abc","urls":["a.tgz"]},{"version":"1.9","urls":["b.tgz"]}]}}`,
	} {
		if got, err := read(index, "app"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestBadIndexes(t *testing.T) {
	for index, want := range map[string]string{
		block:               `did you mean "app"?`,
		"entries: {}":       "no release",
		"<html>":            "not the index",
		"":                  "not the index",
		gzipped(block)[:90]: "cut short",
		"entries: [" + strings.Repeat("a,", 5<<20):                                  "4 MiB",
		"entries:\n  apq:\n" + strings.Repeat("  - version: 1.0.0-long\n", 200_002): "limit of 200000",
	} {
		if _, err := read(index, "apq"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", index, err, want)
		}
	}
}

// large has 100 charts of 400 releases, in about 40 MB.
func large() []byte {
	index := []byte("apiVersion: v1\nentries:\n")
	notes := strings.Repeat("    - a keyword of the usual length\n", 26)
	for chart := range 100 {
		index = fmt.Appendf(index, "  chart%d:\n", chart)
		for version := range 400 {
			index = fmt.Appendf(index, "  - keywords:\n%s    urls:\n    - c.tgz\n    version: %d.0.%d\n", notes, chart,
				version)
		}
	}
	return index
}

func TestALargeIndex(t *testing.T) {
	if got, err := helmindex.Releases(large(), "chart7"); err != nil || len(got) != 400 || got[399].Version != "7.0.399" {
		t.Errorf("got %d releases, %v", len(got), err)
	}
}

func BenchmarkLargeIndex(b *testing.B) {
	index := large()
	b.SetBytes(int64(len(index)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := helmindex.Releases(index, "chart7"); err != nil {
			b.Fatal(err)
		}
	}
}
