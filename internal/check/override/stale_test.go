package override_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/check/override"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render/rendertest"
)

// change is a project before and after a bump. The files of after replace those of before.
type change struct {
	before, after string
	want          string
}

func (c change) compare(t *testing.T) *override.Change {
	return override.Compare(load(t, c.before), load(t, c.before+c.after))
}

func TestStale(t *testing.T) {
	level := defaults("level: info") + prints("{{ .Values.level }}")
	debug := level + parentValues("sub: {level: debug}")
	web := defaults("image: {repository: acme/web, tag: v1.0.0, digest: ''}") +
		runs("{{ .repository }}:{{ .tag }}{{ with .digest }}@{{ . }}{{ end }}")
	imported := parentChart("dependencies: [{name: sub, version: 1.0.0, import-values: [{child: server, parent: db}]}]") +
		defaults("server: {port: 1, host: a}") + file("app/templates/a.yaml", "# {{ .Values.db.port }}")
	readsPort := defaults("server: {port: 1, host: a}") + file("app/templates/a.yaml", "# {{ .Values.sub.server.port }}")
	for name, c := range map[string]change{
		"no longer read": {
			debug, prints("info"), "app/values.yaml:1: sub.level does nothing any more: sub 1.0.0 does not read it",
		},
		"no longer read, in a profile": {
			"profiles: [{name: p, set: {sub.level: debug}}]" + level, prints("info"), "chartkit.yaml:4: sub.level",
		},
		"read only where a new key is empty": {
			debug, defaults("level: info\nlog: warn") + prints("{{ .Values.log | default .Values.level }}"),
			`app/values.yaml:1: ConfigMap settings got "debug" in data.a from sub.level, and now has "warn"`,
		},
		"read only behind a new switch": {
			debug, prints("{{ if .Values.logs }}{{ .Values.level }}{{ end }}"), "from sub.level",
		},
		"beside one that the chart does not render without": {
			defaults("level: info") + prints("{{ .Values.level }} {{ upper .Values.tls.mode }}") +
				parentValues("sub: {level: debug, tls: {mode: strict}}"),
			prints("{{ if .Values.logs }}{{ .Values.level }}{{ end }} {{ upper .Values.tls.mode }}"), "from sub.level",
		},
		"a global that a subchart and the parent read": {
			parentValues("global: {zone: east}") + prints("{{ .Values.global.zone }}") +
				file("app/templates/a.yaml", "# {{ .Values.global.zone }}"),
			prints("{{ if .Values.zones }}{{ .Values.global.zone }}{{ end }}"), "from global.zone",
		},
		"a global that only the parent reads is its own default": {
			parentValues("global: {zone: east}") + file("app/templates/a.yaml", configMap("{{ .Values.global.zone }}")),
			file("app/templates/a.yaml", configMap("{{ if .Values.zones }}{{ .Values.global.zone }}{{ end }}")), "",
		},
		"a global that turns a subchart's default off": {
			defaults("global: {debug: true}") + prints("{{ .Values.global.debug }}") + parentValues("global: {debug: false}"),
			prints("{{ or 1 .Values.global.debug }}"), "from global.debug",
		},
		"read only by the notes": {
			debug, prints("info") + file("app/charts/sub/templates/NOTES.txt", "{{ .Values.level }}"), "sub.level",
		},
		"a switch that is read only behind another": {
			defaults("metrics: false") + parentValues("sub: {metrics: true}") +
				file("app/charts/sub/templates/a.yaml", "{{ if .Values.metrics }}\n"+configMap("a")+"\n{{ end }}"),
			file("app/charts/sub/templates/a.yaml", "{{ if and .Values.metrics .Values.operator }}\n"+configMap("a")+
				"\n{{ end }}"),
			"ConfigMap settings is no longer added by sub.metrics",
		},
		"a switch that no longer turns an object off": {
			defaults("admin: true") + parentValues("sub: {admin: false}") +
				file("app/charts/sub/templates/a.yaml", "{{ if .Values.admin }}\n"+configMap("a")+"\n{{ end }}"),
			defaults("admin: true\nrbac: true") +
				file("app/charts/sub/templates/a.yaml", "{{ if or .Values.rbac .Values.admin }}\n"+configMap("a")+"\n{{ end }}"),
			"ConfigMap settings is back, though sub.admin removed it",
		},
		"a list that is read only behind a new switch": {
			defaults("hosts: []") + prints(`{{ join "," .Values.hosts }}`) + parentValues("sub: {hosts: [shop.example]}"),
			prints(`{{ if .Values.ingress }}{{ join "," .Values.hosts }}{{ end }}`), "from sub.hosts",
		},
		"a global that no longer reaches the subchart": {
			prints("{{ .Values.global.registry }}") + parentValues("global: {registry: mirror.example}"),
			prints("{{ .Values.global.imageRegistry }}"), "global.registry does nothing any more",
		},
		"the old default": {
			level + parentValues("sub: {level: info}"), defaults("level: warn"),
			`sub.level restates the old default "info", which upstream changed to "warn"`,
		},
		"a password stays hidden": {
			defaults("password: first") + prints("{{ .Values.password }}") + parentValues("sub: {password: first}"),
			defaults("password: second"), "restates the old default (hidden), which upstream changed to (hidden)",
		},
		"a scalar where a map is expected": {
			debug, defaults("level: {root: info}"), "sub.level is a string, but upstream now expects a map",
		},
		"a list where a map is expected": {
			defaults("env: []") + prints("{{ toJson .Values.env }}") + parentValues("sub: {env: [a]}"),
			defaults("env: {}"), "sub.env is a list, but upstream now expects a map",
		},
		"a number that has another unit": {
			defaults("timeout: 30") + prints("{{ .Values.timeout }}s") + parentValues("sub: {timeout: 120}"),
			defaults("timeout: 30000") + prints("{{ .Values.timeout }}ms"), `"120s"…from sub.timeout…"120ms"`,
		},
		"a number that has lost its unit": {
			defaults("timeout: 30") + prints("{{ .Values.timeout }}s") + parentValues("sub: {timeout: 120}"),
			defaults("timeout: 30s") + prints("{{ .Values.timeout }}"),
			"sub.timeout is a number, but upstream now expects a string",
		},
		"the old app version": {
			subChart("appVersion: 1.2.0") + web + parentValues("sub: {image: {tag: v1.2.0-fips}}"),
			subChart("appVersion: 1.3.0"), "but upstream moved from 1.2.0 to 1.3.0",
		},
		"a digest that keeps the old image": {
			web + parentValues("sub: {image: {digest: '"+digest+"'}}"),
			defaults("image: {repository: acme/web, tag: v2.0.0, digest: ''}"),
			"from sub.image.digest…acme/web:v2.0.0@…set the digest of the new image",
		},
		"a digest in place of the tag": {
			web + runs("{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag }}{{ end }}") +
				parentValues("sub: {image: {digest: '"+digest+"'}}"),
			defaults("image: {repository: acme/web, tag: v2.0.0, digest: ''}"), "in place of the newer…acme/web:v2.0.0",
		},
		"a tag that upstream's digest overrides": {
			web + parentValues("sub: {image: {tag: fips}}"),
			defaults("image: {repository: acme/web, tag: v1.0.0, digest: '" + digest + "'}"), "now wins over it",
		},
		"a registry in front of ours": {
			web + parentValues("sub: {image: {repository: mirror.example/web}}"),
			runs("quay.example/{{ .repository }}:{{ .tag }}"),
			"from sub.image.repository…quay.example/mirror.example/web",
		},
		"a registry that moves into the repository": {
			web + runs("quay.example/{{ .repository }}:1") + parentValues("sub: {image: {repository: team/web}}"),
			runs("{{ .repository }}:1"), "quay.example/team/web…from sub.image.repository…team/web",
		},
		"a tag that gets a prefix": {
			web + parentValues("sub: {image: {tag: v3}}"), runs("{{ .repository }}:v{{ .tag }}"), "from sub.image.tag…vv3",
		},
		"a registry that moves below our repository": {
			defaults("image: {registry: a.example, repository: acme/web}") + runs("{{ .registry }}/{{ .repository }}:1") +
				parentValues("sub: {image: {repository: team/web}}"),
			defaults("image: {registry: b.example, repository: acme/web}"), "from sub.image.repository…b.example/team/web",
		},
		"one that the old version could not do without": {
			prints(`{{ upper .Values.db.host }}`) + parentValues("sub: {db: {host: a}}"),
			prints(`{{ if .Values.external }}{{ .Values.db.host }}{{ end }}`), "sub.db.host no longer changes any object",
		},
		"the only key of a map that a template needs": {
			prints(`{{ .Values.db.host }}`) + parentValues("sub: {db: {host: a}}"),
			prints(`{{ .Values.db.address | default "localhost" }}{{ if .Values.external }}{{ .Values.db.host }}{{ end }}`),
			`got "a" in data.a from sub.db.host, and now has "localhost"`,
		},
		"one that a template may still read": {
			debug + prints("{{ if .Values.logs }}{{ .Values.level }}{{ end }}"),
			prints("{{ if .Values.logs }}{{ toJson .Values }}{{ end }}"), "unchecked …sub.level is not checked",
		},
		"a list that now adds to the default": {
			defaults("jobs: [a, b]") + prints("{{ toYaml .Values.jobs | nindent 4 }}") + parentValues("sub: {jobs: [a, c]}"),
			prints(`{{ concat (list "a" "b") .Values.jobs | toYaml | nindent 4 }}`), "though sub.jobs removed it",
		},
		"a switch inside an object that another one adds": {
			defaults("{web: false, admin: true}") + parentValues("sub: {web: true, admin: false}") +
				file("app/charts/sub/templates/a.yaml",
					"{{ if .Values.web }}\n"+configMap("a\n  {{ if .Values.admin }}admin: b{{ end }}")+"\n{{ end }}"),
			file("app/charts/sub/templates/a.yaml",
				"{{ if .Values.web }}\n"+configMap("a\n  {{ if or 1 .Values.admin }}admin: b{{ end }}")+"\n{{ end }}"),
			"in data.admin, though sub.admin removed it",
		},
		"one of several, beside one that is required": {
			prints(`{{ required "" .Values.a }}`+"\n  b: {{ .Values.b }}\n  c: {{ .Values.c }}") +
				parentValues("sub: {a: one, b: two, c: three}"),
			prints(`{{ required "" .Values.a }}` + "\n  b: {{ or `x` .Values.b }}\n  c: {{ .Values.c }}"), "from sub.b",
		},
		"a default that the parent reads": {
			readsPort, defaults("server: {httpPort: 1, host: a}"), "sub.server.port is empty now: the templates of app read it",
		},
		"a condition that is renamed": {
			withDB("condition: db.enabled") + defaults("db: {enabled: true}") + parentValues("sub: {db: {enabled: false}}"),
			withDB("condition: db.install"), "no longer turns db on or off; set sub.db.install in its place",
		},
		"a tag that is gone": {
			withDB("tags: [storage]") + parentValues("tags: {storage: false}"), withDB("tags: [data]"),
			"tags.storage does nothing any more",
		},
		"a key of an import": {
			imported, defaults("server: {host: a}"), "db.port is empty now",
		},

		"quiet: read through a named template": {
			before: debug, after: prints(`{{ define "l" }}{{ .level }}{{ end }}{{ include "l" .Values }}`),
		},
		"quiet: a default that the parent does not read": {before: readsPort, after: defaults("server: {port: 1}")},
		"quiet: the default changes":                     {before: debug, after: defaults("level: warn")},
		"quiet: the default becomes ours":                {before: debug, after: defaults("level: debug")},
		"quiet: printed in capitals":                     {before: debug, after: prints("{{ upper .Values.level }}")},
		"quiet: it was not read before":                  {before: debug + prints("info"), after: prints("warn")},
		"quiet: updated with the chart": {
			before: level + parentValues("sub: {level: info}"),
			after:  defaults("level: warn") + parentValues("sub: {level: warn}"),
		},
		"quiet: the old default, set along with the change": {
			before: level, after: defaults("level: warn") + parentValues("sub: {level: info}"),
		},
		"quiet: no longer read, but it makes its map true": {
			before: defaults("tls: {}") + parentValues("sub: {tls: {use: true}}") + prints("{{ if .Values.tls.use }}a{{ end }}"),
			after:  prints("{{ if .Values.tls }}a{{ with .Values.tls.key }}{{ . }}{{ end }}{{ end }}"),
		},
		"quiet: a digest becomes optional": {
			before: web + runs("{{ .repository }}:{{ .tag }}@{{ .digest }}") +
				parentValues("sub: {image: {digest: '"+digest+"'}}"),
			after: web,
		},
		"quiet: a key of an import, unread": {before: imported, after: defaults("server: {port: 1}")},
		"quiet: the tag moves with our mirror": {
			before: web + parentValues("sub: {image: {repository: mirror.example/web}}"),
			after:  defaults("image: {repository: acme/server, tag: v2.0.0, digest: ''}"),
		},
		"quiet: Docker Hub is written out": {
			before: web + parentValues("sub: {image: {repository: team/web}}"),
			after:  runs("docker.io/{{ .repository }}:{{ .tag }}"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			var want []string
			if c.want != "" {
				want = append(want, c.want)
			}
			rendertest.Want(t, c.compare(t).Stale(t.Context()), want...)
		})
	}
}

func TestOverridesPastTheLimitAreUnchecked(t *testing.T) {
	var set, old, now strings.Builder
	for i := range 50 {
		fmt.Fprintf(&set, "  key%d: value%[1]d\n", i)
		fmt.Fprintf(&old, "\n  key%d: {{ .Values.key%[1]d }}", i)
		fmt.Fprintf(&now, "\n  key%d: {{ or `other` .Values.key%[1]d }}", i)
	}
	c := change{before: prints(old.String()) + parentValues("sub:\n"+set.String()), after: prints(now.String())}
	found := c.compare(t).Stale(t.Context())
	if last := found[len(found)-1]; last.Cause != override.TooManyOverrides || last.Check != finding.Unchecked {
		t.Errorf("the last of %d findings is %+v", len(found), last)
	}
}

func TestDefaults(t *testing.T) {
	changes, _ := change{
		before: defaults("kept: 1\nlevel: info\nold: {a: 1}\nport: 80\ntoken: first") +
			parentValues("sub: {level: debug, old: {a: 2}}"),
		after: defaults("kept: 1\nlevel: warn\nnew: {a: 1}\nport: {http: 80}\ntoken: second"),
	}.compare(t).Defaults("app/charts/sub")
	got := fmt.Sprint(changes.Added, changes.Removed, changes.Reshaped, changes.Orphaned)
	if want := "[new] [old] [port (scalar → map)] [sub.old]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	got = ""
	for _, c := range changes.Changed {
		got += fmt.Sprintf("%s %s %s %s %s;", c.Key, c.From, c.To, c.Override, c.OverriddenIn)
	}
	if want := `level "info" "warn" "debug" app/values.yaml;token (hidden) (hidden)  ;`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAChangedTextIsShownWithoutItsSecrets(t *testing.T) {
	changes, _ := change{
		before: defaults(`config: "a: 1\nsecretName: b"`), after: defaults(`config: "a: 1\nb: 2\npassword: c"`),
	}.compare(t).Defaults("app/charts/sub")
	if c := changes.Changed[0]; c.From != `"a: 1\nsecretName: b"` || c.To != `"a: 1\nb: 2\npassword: (hidden)"` {
		t.Errorf("got %+v", c)
	}
}
