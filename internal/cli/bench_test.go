//go:build linux

package cli_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chartkit/chartkit/pkg/patch"
	"github.com/chartkit/chartkit/pkg/tree"
)

// crd returns a template of about the given number of kilobytes.
func crd(name string, kilobytes int) tree.File {
	var text strings.Builder
	fmt.Fprintf(&text, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %s.example.com
  labels:
    release: {{ .Release.Name }}
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
`, name)
	for i := 0; text.Len() < kilobytes*1000; i++ {
		fmt.Fprintf(&text, "          field%d:\n            description: %s\n            type: string\n", i, strings.Repeat("What this field is for. ", 4))
	}
	return tree.File{Data: []byte(text.String())}
}

// subchart returns an upstream of 40 files and half a megabyte.
func subchart(name, version string) tree.Tree {
	files := tree.Tree{
		"Chart.yaml":  {Data: fmt.Appendf(nil, "apiVersion: v2\nname: %s\nversion: %s\n", name, version)},
		"values.yaml": {Data: []byte("level: 1\n")},
	}
	for i := range 34 {
		text := fmt.Sprintf("# %s\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s-%d\ndata:\n  level: {{ .Values.level | quote }}\n", version, name, i)
		for key := range 30 {
			text += fmt.Sprintf("  key%d: upstream\n", key)
		}
		files[fmt.Sprintf("templates/%d.yaml", i)] = tree.File{Data: []byte(text)}
	}
	for i := range 4 {
		files[fmt.Sprintf("templates/crd%d.yaml", i)] = crd(fmt.Sprint(name, i), 110)
	}
	return files
}

// scaled writes a project of 3 subcharts with 10 patches each, 1,000 values and a
// tree on its own with a 1.4 MB template, and each of these numbers times scale.
func scaled(b *testing.B, scale int) (dir string) {
	files, config := tree.Tree{}, "version: 1\nvendor:\n"
	vendor := func(name, path string, upstream func(version string) tree.Tree, patches int, edit func(int, tree.Tree)) {
		config += fmt.Sprintf("  - {name: %s, source: '../%[1]s-{version}.tgz', version: 1.0.0, path: %s}\n", name, path)
		for _, version := range []string{"1.0.0", "1.1.0"} {
			files["../"+name+"-"+version+".tgz"] = tree.File{Data: packed(upstream(version))}
		}
		stage := upstream("1.0.0")
		for i := range patches {
			next := maps.Clone(stage)
			edit(i, next)
			files[fmt.Sprintf("patches/%s/%03d.patch", name, i)], stage = tree.File{Data: patch.Diff("", stage, next).Bytes()}, next
		}
	}
	replace := func(t tree.Tree, name, old, with string) {
		t[name] = tree.File{Data: []byte(strings.Replace(string(t[name].Data), old, with, 1))}
	}
	for n := range 3 * scale {
		name := fmt.Sprint("sub", n)
		vendor(name, "chart/charts/"+name, func(version string) tree.Tree { return subchart(name, version) }, 10*scale, func(i int, t tree.Tree) {
			key := fmt.Sprintf("key%d: ", 5+10*(i/34))
			replace(t, fmt.Sprintf("templates/%d.yaml", i%34), key+"upstream", key+"ours")
		})
	}
	vendor("fork", "fork", func(version string) tree.Tree {
		return tree.Tree{"templates/crd.yaml": crd("v"+version, 1400*scale), "Chart.yaml": {Data: []byte("version: " + version)}}
	}, 1, func(_ int, t tree.Tree) { replace(t, "templates/crd.yaml", "field900:", "ours:") })

	var values []byte
	for group := range 100 * scale {
		values = fmt.Appendf(values, "group%d:\n", group)
		for key := range 9 {
			values = fmt.Appendf(values, "  # -- What key %d does.\n  key%[1]d: text\n", key)
		}
	}
	files["chart/values.yaml"] = tree.File{Data: values}
	files["chart/Chart.yaml"] = tree.File{Data: []byte("apiVersion: v2\nname: chart\nversion: 1.0.0\n")}
	files["chartkit.yaml"] = tree.File{Data: []byte(config + `charts:
  - path: chart
    docs: true
    profiles:
      - {name: one, set: {sub0.level: 2}}
      - {name: two, set: {sub1.level: 3}}
`)}
	dir = filepath.Join(b.TempDir(), "project")
	writeTree(b, dir, files)
	return dir
}

// BenchmarkCommands times whole processes, and reports the peak memory of each.
func BenchmarkCommands(b *testing.B) {
	measure := func(b *testing.B, dir string, prepare func(), commands ...string) {
		var peak int64
		for b.Loop() {
			b.StopTimer()
			prepare()
			b.StartTimer()
			for _, command := range commands {
				p := start(b, dir, strings.Fields(command)...).ends(b, 0, "")
				peak = max(peak, p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
		}
		b.ReportMetric(float64(peak)/1000, "peak-MB")
	}
	b.Run("version", func(b *testing.B) { measure(b, b.TempDir(), func() {}, "version") })
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dx", scale), func(b *testing.B) {
			dir := scaled(b, scale)
			start(b, dir, "revendor").ends(b, 0, "")
			b.Run("cold-revendor-and-verify", func(b *testing.B) {
				measure(b, dir, func() {
					must(b, os.RemoveAll(filepath.Join(dir, "chart/charts")))
					must(b, os.RemoveAll(filepath.Join(dir, "fork")))
				}, "revendor", "verify")
			})
			b.Run("idle-revendor", func(b *testing.B) { measure(b, dir, func() {}, "revendor") })
			b.Run("bump-subchart", func(b *testing.B) { measure(b, dir, func() {}, "bump sub0 1.1.0 --dry-run") })
			b.Run("bump-large-file", func(b *testing.B) { measure(b, dir, func() {}, "bump fork 1.1.0 --dry-run") })
		})
	}
}
