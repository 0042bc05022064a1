package override_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/check/override"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/rendertest"
)

const digest = "sha256:0123456789012345678901234567890123456789012345678901234567890123"

// The functions below each return a file of a project, in which app has the subchart sub, and sub may have db.

func file(name, text string) string { return "\n-- " + name + " --\n" + text }

func parentValues(text string) string { return file("app/values.yaml", text) }
func defaults(text string) string     { return file("app/charts/sub/values.yaml", text) }

func parentChart(fields string) string {
	return file("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, "+fields+"}")
}

func subChart(fields string) string {
	return file("app/charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0, "+fields+"}")
}

func withDB(entry string) string {
	return subChart("dependencies: [{name: db, version: 1.0.0, "+entry+"}]") +
		file("app/charts/sub/charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
}

func configMap(text string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  a: |-\n    " + text
}

// prints gives the subchart a ConfigMap that holds the text.
func prints(text string) string { return file("app/charts/sub/templates/a.yaml", configMap(text)) }

// runs gives the subchart a pod, whose image is the text with .Values.image as the dot.
func runs(image string) string {
	return file("app/charts/sub/templates/a.yaml",
		"apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n"+
			`    - {name: web, image: "{{ with .Values.image }}`+image+`{{ end }}"}`)
}

// load takes an archive as for [rendertest.Project], in which a later file replaces an earlier one.
func load(t testing.TB, archive string) *override.Overrides {
	t.Helper()
	config, files, _ := strings.Cut(archive, "\n-- ")
	fsys, cfg := rendertest.Project(t, config+subChart("")+"\n-- "+files)
	renders := render.All(t.Context(), fsys, cfg)
	if renders[0].Err != nil {
		t.Fatal(renders[0].Err)
	}
	return override.New(fsys, renders[0].Usage(), renders)
}

// cases holds, by name, a project and then the patterns of its findings.
type cases map[string][]string

func (all cases) run(t *testing.T, check func(*override.Overrides) []finding.Finding) {
	for name, c := range all {
		t.Run(name, func(t *testing.T) { rendertest.Want(t, check(load(t, c[0])), c[1:]...) })
	}
}

func TestUnused(t *testing.T) {
	sub := defaults("level: info\nlabels: {}\nimage: {tag: a}") + prints("{{ .Values.level }} {{ .Values.extra }}")
	cases{
		"a typo": {sub + parentValues("sub:\n  lvel: a"),
			`app/values.yaml:2: sub.lvel does nothing: sub neither defines nor reads it; did you mean "level"?`},
		"a key that has moved": {
			defaults("web: {size: 1}") + parentValues("sub: {size: 2}"), "did you mean sub.web.size?",
		},
		"a map that only has the name of another": {
			defaults("web: {auth: {user: a}}") + parentValues("sub: {auth: {mode: b}}"), "; remove it, or move it",
		},
		"a key that only starts like another": {
			defaults("databaseHost: a") + parentValues("sub: {databaseUser: b}"), "; remove it, or move it",
		},
		"only the outermost key": {sub + parentValues("sub: {old: {a: 1, b: 2}}"), "sub.old does nothing"},
		"a nested key":           {sub + parentValues("sub: {image: {name: a}}"), "sub.image.name does nothing"},
		"in a profile's set":     {"profiles: [{name: p, set: {sub.old: 1}}]" + sub, "chartkit.yaml:4: sub.old"},
		"in a profile's file": {
			"profiles: [{name: p, values: [p.yaml]}]" + sub + file("p.yaml", "sub: {old: 1}"), "p.yaml:1: sub.old",
		},
		"a key of the top chart": {"profiles: [{name: p, set: {old: 1}}]" + sub, "old does nothing: app neither"},
		"under an alias": {
			sub + parentChart("dependencies: [{name: sub, version: 1.0.0, alias: web}]") +
				parentValues("web: {old: 1, level: a}"),
			"web.old does nothing",
		},
		"a switch that is not the condition": {
			sub + parentChart("dependencies: [{name: sub, version: 1.0.0, condition: sub.install}]") +
				parentValues("sub: {enabled: false}"),
			"the key that turns sub on or off is sub.install",
		},
		"a nested condition at the top": {
			withDB("condition: db.enabled") + parentValues("db: {enabled: false}"),
			"db.enabled does not turn db on or off, because Helm does not look for it there; set sub.db.enabled in its place",
		},
		"a condition in quotes": {
			withDB("condition: db.enabled") + parentValues("sub: {db: {enabled: 'false'}}"), "because it is text; write false",
		},
		"a tag below a subchart": {withDB("tags: [storage]") + parentValues("sub: {tags: {storage: false}}"), "sub.tags"},

		"behind a helper that walks a path": {
			parentValues("sub: {login: {user: a, group: b}}") + prints(`{{ $at := .Values }}`+
				`{{ range splitList "." "login.user" }}{{ $at = index $at . }}{{ end }}{{ $at }}`),
			"sub.login.group does nothing",
		},
		"where a template computes a name": {
			prints(`{{ index .Values .Values.which }}`) + parentValues("sub: {which: a, a: 1, b: 2}"), "sub.b does nothing",
		},
		"where all values are hashed": {
			prints(`{{ toYaml .Values | sha256sum }}`) + parentValues("sub: {b: 2}"),
			"unchecked app/values.yaml:1: sub.b is not checked: …app/charts/sub/templates/a.yaml:6 may read any key",
		},
		"but not the last key of a map that is tested": {
			prints(`{{ if .Values.tls }}on{{ .Values.tls.key }}{{ end }}`) + parentValues("sub: {tls: {a: 1, b: 2}}"),
			"sub.tls.a does nothing",
		},
		"once in a file of two profiles": {
			"profiles: [{name: p, values: [p.yaml]}, {name: q, values: [p.yaml]}]" + sub + file("p.yaml", "old: 1"), "old",
		},

		"quiet: read by the parent's define": {
			defaults("text: a") + prints("{{ tpl .Values.text . }}") +
				file("app/templates/_a.tpl", `{{ define "a" }}{{ .Values.threads }}{{ end }}`) +
				parentValues(`sub: {text: '{{ include "a" . }}', threads: 7}`),
		},
		"quiet: used through another alias": {
			prints("{{ .Values.a.x }}{{ .Values.b.z }}") + parentValues("sub:\n  a: &m {x: 1, z: 2}\n  b: *m"),
		},
		"quiet: read without a default": {sub + parentValues("sub: {extra: a}")},
		"quiet: below an empty map":     {sub + parentValues("sub: {labels: {team: a}}")},
		"quiet: for a dependency that is missing": {
			subChart("dependencies: [{name: db, version: 1.0.0}]") + parentValues("sub: {db: {size: 1}}"),
		},
		"quiet: a global":                  {sub + parentValues("global: {a: 1}\nsub: {global: {b: 1}}")},
		"quiet: the parent's own defaults": {sub + parentValues("old: 1")},
		"quiet: read by the parent": {
			sub + parentValues("sub: {own: a}") + file("app/templates/a.yaml", "# {{ .Values.sub.own }}"),
		},
		"quiet: a condition": {withDB("condition: bundled") + parentValues("sub: {bundled: false}")},
		"quiet: an anchor in a profile's file": {
			"profiles: [{name: p, values: [p.yaml]}]" + sub + file("p.yaml", "shared: &a {level: a}\nsub: *a"),
		},
		"quiet: read by a template in a value": {
			defaults("text: a") + prints("{{ tpl .Values.text . }}") +
				parentValues("sub: {text: '{{ .Values.host }}', host: a}"),
		},
	}.run(t, func(o *override.Overrides) []finding.Finding { return o.Unused(t.Context()) })
}

func BenchmarkUnused(b *testing.B) {
	for _, keys := range []int{500, 5000} {
		var current, former strings.Builder
		for i := range keys {
			fmt.Fprintf(&current, "currentSetting%d: 1\n", i)
			fmt.Fprintf(&former, "  formerSetting%d: 2\n", i)
		}
		overrides := load(b, defaults(current.String())+parentValues("sub:\n"+former.String()))
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) {
			for b.Loop() {
				if found := overrides.Unused(b.Context()); len(found) != keys {
					b.Fatalf("%d findings", len(found))
				}
			}
		})
	}
}

func TestLargeNumbers(t *testing.T) {
	printed := defaults("size: 1") + prints("{{ .Values.size }}")
	cases{
		"an override": {printed + parentValues("sub:\n  size: 1048576"),
			`app/values.yaml:2: ConfigMap settings gets "1.048576e+06" from sub.size…in quotes`},
		"a default": {
			printed + defaults("size: 2000000"), "app/charts/sub/values.yaml:1: …2e+06…sub.size",
		},
		"in a profile": {
			"profiles: [{name: p, values: [p.yaml]}]" + printed + file("p.yaml", "sub: {size: 1000000}"), "p.yaml:1: …sub.size",
		},
		"in a list": {
			prints("{{ range .Values.ids }}{{ . }}{{ end }}") + parentValues("sub:\n  ids:\n  - 1000001"),
			"values.yaml:3: …sub.ids.0",
		},
		"a global": {
			prints("{{ .Values.global.id }}") + parentValues("global: {id: 123456789012}"),
			"1.23456789012e+11…global.id",
		},
		"one of two equal numbers": {printed + parentValues("sub: {other: 1000000, size: 1000000}"), "from sub.size"},
		"in a Secret, which stays hidden": {
			parentValues("sub: {pin: 1234567}") + file("app/charts/sub/templates/a.yaml",
				"{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {pin: {{ .Values.pin | toString | b64enc }} }}"),
			"Secret a gets (hidden) from sub.pin",
		},

		"quiet: below a million": {printed + parentValues("sub: {size: 999999}")},
		"quiet: in quotes":       {printed + parentValues("sub: {size: '1048576'}")},
		"quiet: through int64":   {prints("{{ int64 .Values.size }} 1.048576e+06") + parentValues("sub: {size: 1048576}")},
		"quiet: from set":        {"profiles: [{name: p, set: {sub.size: 1048576}}]" + printed},
		"quiet: read back as a number": {
			parentValues("sub: {uid: 1000000}") + file("app/charts/sub/templates/a.yaml",
				"{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {securityContext: {runAsUser: {{ .Values.uid }} }}}"),
		},
	}.run(t, func(o *override.Overrides) []finding.Finding { return o.LargeNumbers(t.Context()) })
}

func TestSubcharts(t *testing.T) {
	lacksDB := func(entry string) string {
		return subChart("dependencies: [{name: db, version: 1.0.0, " + entry + "}]")
	}
	imports := func(item string) string {
		return parentChart("dependencies: [{name: sub, version: 1.0.0, import-values: [" + item + "]}]")
	}
	const missing = "app/charts/sub/Chart.yaml:1: …db…Helm installs sub without it"
	switchedOff := lacksDB("condition: db.enabled") + defaults("db: {enabled: false}")
	cases{
		"a missing dependency":         {lacksDB(""), missing},
		"one whose condition is unset": {lacksDB("condition: db.enabled"), missing},
		"one that a profile turns on":  {"profiles: [{name: p, set: {sub.db.enabled: true}}]" + switchedOff, missing},
		"an import without a source": {
			imports("{child: listener, parent: db}"), "imports nothing from listener: sub has no map there",
		},
		"an import of a scalar":  {imports("{child: port, parent: db}") + defaults("port: 1"), "sub has no map there"},
		"an export that is gone": {imports("data"), "imports nothing from exports.data"},
		"a kubeVersion that is not met": {
			"kubeVersion: 1.30.0" + subChart("kubeVersion: '>=1.31.0-0'"),
			"sub has the kubeVersion >=1.31.0-0, and is rendered for 1.30.0",
		},
		"a kubeVersion in one profile": {
			"profiles: [{name: old, kubeVersion: 1.25.0}]" + subChart("kubeVersion: '>=1.31.0-0'"), "rendered for 1.25.0",
		},
		"a kubeVersion narrower than the parent's": {
			parentChart("kubeVersion: '>=1.28.0-0'") + subChart("kubeVersion: '>=1.31.0-0'"), "but app admits 1.28",
		},

		"quiet: turned off":             {switchedOff},
		"quiet: turned off by a tag":    {lacksDB("tags: [storage]") + parentValues("tags: {storage: false}")},
		"quiet: turned off by a global": {lacksDB("condition: global.db") + parentValues("global: {db: false}")},
		"quiet: the subchart is off": {
			lacksDB("") + parentChart("dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]") +
				parentValues("sub: {enabled: false}"),
		},
		"quiet: an import":         {imports("data") + defaults("exports: {data: {port: 1}}")},
		"quiet: a vendor's suffix": {"kubeVersion: 1.31.2-gke.100" + subChart("kubeVersion: '>=1.31.0'")},
	}.run(t, func(o *override.Overrides) []finding.Finding { return o.Subcharts() })
}
