package usage_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/archive"
	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/chart/values"
	"github.com/chartkit/chartkit/pkg/tree"
)

func treeOf(files ...string) tree.Tree {
	t := tree.Tree{"Chart.yaml": {Data: []byte("{name: app, version: 1.0.0}")}}
	for pair := range slices.Chunk(files, 2) {
		t[pair[0]] = tree.File{Data: []byte(pair[1])}
	}
	return t
}

func chartOf(t *testing.T, files ...string) *chart.Chart {
	t.Helper()
	c, err := chart.New("app", treeOf(files...))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// expect takes dotted paths; one that starts with ! must be unused.
func expect(t *testing.T, u *usage.Chart, paths string) {
	t.Helper()
	for path := range strings.FieldsSeq(paths) {
		path, unused := strings.CutPrefix(path, "!")
		if u.Uses(strings.Split(path, ".")) == unused {
			t.Errorf("Uses(%s) = %v", path, unused)
		}
	}
}

func TestHelpersOfOtherCharts(t *testing.T) {
	packed, err := archive.Pack(treeOf("Chart.yaml", "{name: p, version: 1.0.0}",
		"templates/_p.tpl", `{{ define "p" }}{{ .Values.p }}{{ end }}`))
	if err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write(packed); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	parent := chartOf(t,
		"templates/_h.tpl", `{{ define "up" }}{{ .Values.up }}{{ end }}`,
		"charts/sub/Chart.yaml", "{name: sub, version: 1.0.0}",
		"charts/sub/templates/x.yaml", `{{ include "lib" . }}{{ include "p" . }}{{ include "up" . }}`+
			`{{ include (print $.Template.BasePath "/_y.tpl") . }}`,
		"charts/sub/templates/_y.tpl", `{{ .Values.y }}`,
		"charts/sub/charts/lib/Chart.yaml", "{name: lib, version: 1.0.0}",
		"charts/sub/charts/lib/templates/_l.tpl", `{{ define "lib" }}{{ .Values.lib }}{{ end }}`,
		"charts/sub/charts/lib/templates/own.yaml", `{{ .Values.theirs }}`,
		"charts/sub/charts/p-1.0.0.tgz", zipped.String())
	expect(t, usage.Of(parent.All()[1]), "lib p up y !theirs")
}

func TestUses(t *testing.T) {
	const metadata = `{name: app, version: 1.0.0, dependencies: [
  {name: sub, version: 1.0.0, alias: db, condition: "db.on,useDB", tags: [back], import-values: [shared]}]}`
	top := chartOf(t, "Chart.yaml", metadata,
		"values.yaml", `db: {address: '{{ include "address" . }}'}`,
		"templates/_h.tpl", `{{ define "address" }}{{ .Values.threads }}{{ end }}`,
		"templates/x.yaml", `{{ .Values.db.port }}`,
		"charts/sub/Chart.yaml", "{name: sub, version: 1.0.0}",
		"charts/sub/templates/x.yaml", `{{ tpl .Values.address . }}{{ tpl .Values.user . }}{{ .Values.global.zone }}`)
	expect(t, usage.Of(top), "db.address db.threads db.port db.on useDB tags.back db.exports.shared.x global.zone "+
		"db.global.zone !db.mine !sub.address !tags.front !global.region !db.exports.other")
	expect(t, usage.Of(top).WithOverrides(values.Read([]byte(`db: {user: "{{ .Values.mine }}"}`))), "db.mine !mine")
}

func TestAMissingDependencyMayReadAnything(t *testing.T) {
	expect(t, usage.Of(chartOf(t, "Chart.yaml", "{name: app, version: 1.0.0, dependencies: [{name: lib}]}",
		"templates/x.yaml", `{{ include "lib.labels" . }}`)), "z")
}

func describe(routes []usage.Route, _ bool) string {
	var all []string
	for _, r := range routes {
		all = append(all, fmt.Sprint(path.Base(r.Template), r.Requires))
	}
	return strings.Join(all, " ")
}

func TestConditions(t *testing.T) {
	const defines = `{{ define "on" }}{{ if .Values.a }}true{{ end }}{{ end }}` +
		`{{ define "mode" }}{{ .Values.mode }}{{ end }}`
	for _, c := range [][2]string{
		{`{{ $on := and .Values.a (not .Values.b) }}{{ if $on }}`, "a=true b=false"},
		{`{{ with .Values.m }}{{ if eq .kind "x" }}{{ else if index $.Values "c" }}`, "m=true c=true"},
		{`{{ if .Values.a }}{{ else }}{{ if or .Values.a .Values.b }}`, "a=false b=true"},
		{`{{ if or (semverCompare "1" "2") .Values.b }}`, "b=true"},
		{`{{ if eq (.Values.mode | default "a" | lower) "b" }}`, "mode=b"},
		{`{{ if gt (int .Values.replicas) 1 }}`, "replicas=2"},
		{`{{ if gt (len .Values.hosts) 0 }}`, "hosts=true"},
		{`{{ range .Values.list }}{{ if .on }}`, "list=true"},
		{`{{ if dig "a" "b" false .Values.AsMap }}`, "a.b=true"},
		{`{{ if hasKey .Values.a "b" }}`, "a.b=true"},
		{`{{ if .Capabilities.APIVersions.Has "x.io/v1" }}`, "x.io/v1"},
		{`{{ $on := false }}{{ if .Values.a }}{{ $on = true }}{{ end }}{{ if $on }}`, "a=true"},
		{`{{ if include "on" . }}`, "a=true"},
		{`{{ if ne (include "on" .) "true" }}`, "a=false"},
		{`{{ if eq (include "mode" .) "b" }}`, "mode=b"},
		{`{{ if or (eq .Values.role "web") (eq .Values.role "worker") }}`, "role=worker"},
	} {
		u := usage.Of(chartOf(t, "values.yaml", "role: worker", "templates/x", defines+c[0]+"\nline 2"))
		if got, want := describe(u.RoutesTo("app/templates/x", 2)), "x["+c[1]+"]"; got != want {
			t.Errorf("%s: got %s, want %s", c[0], got, want)
		}
	}
}

func TestRoutes(t *testing.T) {
	const sub = "app/charts/sub/"
	u := usage.Of(chartOf(t,
		"Chart.yaml", "{name: app, version: 1.0.0, dependencies: [{name: sub, version: 1.0.0, condition: sub.on}]}",
		"templates/top", `{{ if .Values.a }}{{ include "short" . }}{{ end }}{{ include "short" . }}`,
		"charts/sub/Chart.yaml", "{name: sub, version: 1.0.0}",
		"charts/sub/run.sh", "{{ if .Values.global.debug }}\nset -x\n{{ end }}",
		"charts/sub/templates/_h", `{{ define "short" }}low{{ end }}
{{ define "spare" }}x{{ end }}
{{ define "part" }}{{ if .on }}
{{ .size }}{{ end }}{{ end }}`,
		"charts/sub/templates/_file", "text",
		"charts/sub/templates/x", `{{ if .Values.b }}{{ include "short" . }}{{ tpl (.Files.Get "run.sh") . }}{{ end }}
{{ include "part" .Values.c }}{{ include "part" .Values.d }}{{ include (print .Template.BasePath "/_file") . }}`))
	for _, c := range [][2]string{
		{describe(u.RoutesTo(sub+"templates/_h", 1)), "top[] x[sub.on=true sub.b=true]"},
		{describe(u.RoutesTo(sub+"templates/_h", 2)), ""},
		{describe(u.RoutesTo(sub+"templates/_h", 4)), "x[sub.on=true]"},
		{describe(u.RoutesTo(sub+"templates/_file", 1)), "x[sub.on=true]"},
		{describe(u.RoutesTo(sub+"run.sh", 2)), "x[sub.on=true sub.b=true global.debug=true]"},
		{describe(u.RoutesToKey([]string{"sub", "d", "size"})), "x[sub.on=true sub.d.on=true]"},
		{fmt.Sprint(u.KeysReadAt(sub+"templates/_h", 4, 4)), "[[sub c size] [sub d size]]"},
		{fmt.Sprint(u.LoadsFile(sub+"run.sh"), u.LoadsFile(sub+"Chart.yaml")), "true false"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestRoutesPastTheLimitAreIncomplete(t *testing.T) {
	for calls, wantComplete := range map[int]bool{400: true, 600: false} {
		text := "{{ define `shared` }}\nx\n{{ end }}\n"
		for i := range calls {
			text += fmt.Sprintf(`{{ if .Values.key%d }}{{ include "shared" . }}{{ end }}`, i)
		}
		routes, complete := usage.Of(chartOf(t, "templates/x", text)).RoutesTo("app/templates/x", 2)
		if complete != wantComplete || complete != (len(routes) == calls) {
			t.Errorf("%d calls give %d routes, complete: %t", calls, len(routes), complete)
		}
	}
}
