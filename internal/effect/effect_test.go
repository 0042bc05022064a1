package effect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/effect"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/rendertest"
)

// of returns what the value x does to a template, whose default for it is "off".
func of(t *testing.T, template string, x any) *effect.Effect {
	t.Helper()
	files, cfg := rendertest.Project(t, "-- app/values.yaml --\nx: 'off'\n-- app/templates/a.yaml --\n"+template)
	without := render.All(t.Context(), files, cfg)[0]
	with := without.With(t.Context(), nil, map[string]any{"x": x})
	if without.Err != nil || with.Err != nil {
		t.Fatal(without.Err, with.Err)
	}
	return effect.Of(without, with)
}

func object(kind, name, body string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: %s\nmetadata: {name: %s}\n%s\n", kind, name, body)
}

func pod(spec, container string) string {
	return object("Pod", "web", fmt.Sprintf("spec:\n  %s\n  containers:\n    - name: web\n      %s", spec, container))
}

func role(rules string) string {
	return "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: web}\nrules: " + rules + "\n"
}

func ifOn(text string) string { return "{{ if ne .Values.x `off` }}\n" + text + "{{ end }}\n" }

const x = "{{ .Values.x }}"

func TestEdits(t *testing.T) {
	for name, c := range map[string]struct{ template, want string }{
		"nothing":   {pod("", "image: web"), ""},
		"an object": {ifOn(pod("", "")), "Pod web"},
		"a field":   {pod("hostname: '"+x+"'", ""), "spec.hostname [off] [east]"},
		"a flag with its value apart": {
			pod("", "command: [web, --zone, '"+x+"']"), "spec.containers[name=web].args[--zone] [off] [east]",
		},
		"one entry of a flag": {
			pod("", "args: ['--gates=a=1,b="+x+"']"), "spec.containers[name=web].args[--gates=b] [off] [east]",
		},
		"a variable that a later one replaces": {pod("", "env: [{name: A, value: '"+x+"'}, {name: A, value: a}]"), ""},
		"a field that the container overrides": {
			pod("securityContext: {seLinuxOptions: {role: '"+x+"'}}", "securityContext: {seLinuxOptions: {role: a}}"), "",
		},
		"an item without a name": {
			pod("tolerations: [{key: a}, {key: '"+x+"'}]", ""), "spec.tolerations[].key [off] [east]",
		},
		"a line of a text": {object("ConfigMap", "a", "data:\n  a: |\n    one\n    zone "+x), "data.a [zone off] [zone east]"},
		"a permission": {
			role("[{apiGroups: [''], resources: [pods], verbs: [get, '" + x + "']}]"), "rules[pods].verbs [off] [east]",
		},
		"a digest under any name": {pod("hostname: a{{ sha256sum .Values.x | trunc 4 }}", ""), ""},
		"a value that looks like a digest": {
			pod("checksum: {{ eq .Values.x `off` | ternary `0a1b2c3d` `9f8e7d6c` }}", ""),
			"spec.checksum [0a1b2c3d] [9f8e7d6c]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, e := range of(t, c.template, "east").Edits(t.Context()) {
				if e.Path == nil {
					got = append(got, e.Any().String())
				} else {
					got = append(got, fmt.Sprint(e.Field, e.Removed, e.Added))
				}
			}
			if got := strings.Join(got, "\n"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestLost(t *testing.T) {
	binding := object("Binding", "admin", "target: admin")
	named := object("Service", "'"+x+"-web'", "")
	crd := func(field, schemaType string) string {
		return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\nspec:\n  " +
			field + "\n  versions: [{name: v1, schema: {openAPIV3Schema: {type: " + schemaType + "}}}]\n"
	}
	unlessOn := "{{ if eq .Values.x `off` }}\n" + binding + "{{ end }}\n"
	for name, c := range map[string]struct{ old, now, want string }{
		"a value that is no longer read": {
			pod("hostname: '"+x+"'", ""), pod("hostname: west", ""), `got "east" in spec.hostname from x, and now has "west"`,
		},
		"a field that is gone":       {pod("hostname: '"+x+"'", ""), pod("", ""), `no longer gets "east" in spec.hostname`},
		"a field that has it anyway": {pod("hostname: '"+x+"'", ""), pod("hostname: east", ""), ""},
		"a reference that upstream drops": {
			named + pod("subdomain: '"+x+"-web'", ""), named + pod("", ""), "",
		},
		"a reference that no longer follows the name": {
			named + pod("subdomain: '"+x+"-web'", ""), named + pod("subdomain: off-web", ""), `and now has "off-web"`,
		},
		"a field of a CRD beside its schema": {
			crd("scope: '"+x+"'", "a"), crd("scope: west", "b"), `got "east" in spec.scope`,
		},
		"a field of a CRD's schema": {crd("scope: a", "'"+x+"'"), crd("scope: a", "west"), `got "east" in spec.versions`},
		"a value in a longer one":   {pod("hostname: '"+x+"'", ""), pod("hostname: '"+x+"-1'", ""), ""},
		"a value that loses a part": {
			ifOn(pod("hostname: "+x+"-a", "")), ifOn(pod("hostname: "+x+"-{{ .Values.b }}", "")), `now has "east-"`,
		},
		"a flag that becomes a variable": {
			pod("", "args: ['--zone="+x+"']"), pod("", "env: [{name: REGION, value: '"+x+"'}]"), "",
		},
		"a value that goes to another object, and leaves the default": {
			object("Service", "shop", "spec: {type: '"+x+"'}"),
			object("Service", "shop", "spec: {type: ClusterIP}") + object("Service", "admin", "spec: {type: '"+x+"'}"),
			`Service shop got "east" in spec.type`,
		},
		"a flag that comes again": {
			pod("", "args: ['--zone="+x+"']"), pod("", "args: ['--zone="+x+"', --zone=west]"), `"west" now wins over it`,
		},
		"a Secret's value": {
			object("Secret", "a", "stringData: {a: '"+x+"'}"), object("Secret", "a", "stringData: {a: west}"),
			"got (hidden) in data.a from x, and now has (hidden)",
		},
		"a digest that no longer follows": {
			pod("hostname: a{{ sha1sum .Values.x }}", ""), pod("hostname: a{{ sha1sum `off` }}", ""), "",
		},
		"an object that is no longer added": {ifOn(binding), "", "Binding admin is no longer added by x"},
		"an object that is back":            {unlessOn, binding, "Binding admin is back, though x removed it"},
		"an object that upstream removed":   {unlessOn, "", ""},
		"a line of what is only turned on":  {ifOn(pod("nodeName: a", "")), ifOn(pod("subdomain: b", "")), ""},
	} {
		t.Run(name, func(t *testing.T) {
			var found []finding.Finding
			for _, l := range effect.Lost(t.Context(), of(t, c.old, "east"), of(t, c.now, "east").Pending(), "x: east, hostname") {
				found = append(found, l.Finding("x", "mend it"))
			}
			if c.want == "" {
				rendertest.Want(t, found)
			} else {
				rendertest.Want(t, found, c.want)
			}
		})
	}
}
