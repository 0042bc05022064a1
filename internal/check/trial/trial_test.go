package trial_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/check/trial"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rendertest"
)

func renders(t *testing.T, values string, templates ...string) []*render.Result {
	t.Helper()
	archive := "helm: [3]\n-- app/values.yaml --\n" + values + "\n"
	for i, text := range templates {
		archive += fmt.Sprintf("-- app/templates/%d.yaml --\n%s", i, text)
	}
	files, cfg := rendertest.Project(t, archive)
	all := render.All(t.Context(), files, cfg)
	if all[0].Err != nil {
		t.Fatal(all[0].Err)
	}
	return all
}

// when returns a template of one ConfigMap behind a condition.
func when(condition, name string) string {
	return fmt.Sprintf("{{- if %s }}\n{apiVersion: v1, kind: ConfigMap, metadata: {name: '%s'}}\n{{- end }}\n", condition, name)
}

func TestInputMeetsAConditionWithTheTypeOfItsDefault(t *testing.T) {
	for _, c := range []struct{ condition, values, want string }{
		{".Values.a", "a: false", `{"a":true}`},
		{"not .Values.a", "a: true", `{"a":false}`},
		{".Values.a", "a: ''", `{"a":"trial.example"}`},
		{".Values.a", "a: []", `{"a":[{"name":"trial.example"}]}`},
		{".Values.a", "a: 0", `{"a":1}`},
		{"eq .Values.a `b`", "a: c", `{"a":"b"}`},
		{"gt (int .Values.a) 2", "a: 1", `{"a":3}`},
		{"and .Values.a .Values.a.b", "a: {}", `{"a":{"b":"trial.example"}}`},
		{"and .Values.a .Values.b", "{a: true, b: false}", `{"b":true}`},
	} {
		old, now := renders(t, c.values), renders(t, c.values, when(c.condition, "x"))
		chart := trial.Chart{Chart: usage.Of(now[0].Source), Renders: now}
		routes, _ := chart.RoutesTo("app/templates/0.yaml", 2)
		in := chart.Input(now[0], chart.Unreached(routes))
		if got := manifest.JSON(in.Extra); got != c.want || len(now[0].Again(t.Context(), in).Objects) != 1 {
			t.Errorf("%s with %s: got %s, want %s and an object", c.condition, c.values, got, c.want)
		}
		if _, touched := trial.Touched(usage.Of(old[0].Source), chart.Chart); len(chart.Unreached(touched.All)) == 0 {
			t.Errorf("%s: the new line is not touched", c.condition)
		}
	}
}

func TestInputGivesAMapWhereATemplateRangesOverAnUnsetKey(t *testing.T) {
	now := renders(t, "a:", when(".Values.a", "{{ range $name, $_ := .Values.a }}{{ $name }}{{ end }}"))
	chart := trial.Chart{Chart: usage.Of(now[0].Source), Renders: now}
	routes, _ := chart.RoutesTo("app/templates/0.yaml", 2)
	if r := now[0].Again(t.Context(), chart.Input(now[0], routes)); len(r.Objects) != 1 {
		t.Errorf("got %d objects with %v: %v", len(r.Objects), r.Extra, r.Err)
	}
}

func TestRunAccountsForEveryRoute(t *testing.T) {
	route := func(key string, equals any) usage.Route {
		return usage.Route{Template: key, Requires: []usage.Requirement{{Keys: []string{key}, On: true, Equals: equals}}}
	}
	var switches, modes []usage.Route
	for i := range 40 {
		switches, modes = append(switches, route(fmt.Sprint("s", i), nil)), append(modes, route("mode", i))
	}
	for name, c := range map[string]struct {
		routes  []usage.Route
		refuses []string
		// want counts the trials that render, and the routes that render, fail and are left.
		want [4]int
	}{
		"switches share a trial":        {routes: switches, want: [4]int{1, 40, 0, 0}},
		"one refusal hides no other":    {routes: switches, refuses: []string{"s7", "s31"}, want: [4]int{1, 38, 2, 0}},
		"contradicting values are many": {routes: modes, want: [4]int{32, 32, 0, 8}},
	} {
		out := trial.Run(c.routes, 32, func(g trial.Group) *render.Result {
			r := &render.Result{}
			for _, q := range g.Requirements() {
				if slices.Contains(c.refuses, q.Keys[0]) {
					r.Err = fmt.Errorf("%s is refused", q)
				}
			}
			return r
		})
		count := func(trials []trial.Trial) (n int) {
			for _, one := range trials {
				n += len(one.Group)
			}
			return n
		}
		if got := [4]int{len(out.Rendered), count(out.Rendered), count(out.Failed), len(out.Left)}; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// lostObjects is a judge that finds the objects which an upgrade deletes.
func lostObjects(old, now *render.Result, asUpgrade bool) (found []finding.Finding) {
	for _, o := range old.Objects {
		if asUpgrade && !slices.ContainsFunc(now.Objects, func(other *render.Object) bool { return other.Name == o.Name }) {
			found = append(found, o.Finding("deleted", "is deleted", "keep it"))
		}
	}
	return found
}

func TestCheck(t *testing.T) {
	const values = "{a: false, b: false, c: false, fresh: false, bucket: '', volumes: []}"
	const needsBucket = "{{ required `name a bucket` .Values.bucket | len }}"
	const needsMap = "{{ .Values.target.host }}"
	for name, c := range map[string]struct {
		old, now []string
		want     []string
	}{
		"only the values that show it are named": {
			old:  []string{when("and .Values.a .Values.b", "x"), when(".Values.c", "y")},
			now:  []string{when("and .Values.a .Values.b", "z"), strings.Replace(when(".Values.c", "y"), "}}\n{{", "}, data: {}}\n{{", 1)},
			want: []string{"ConfigMap x is deleted (with a=true, b=true);"},
		},
		"a switch that is no longer read": {
			old: []string{when(".Values.a", "x")}, now: []string{when(".Values.fresh", "x")},
			want: []string{"ConfigMap x is deleted (with a=true)"},
		},
		"a switch without a default": {
			old: []string{when(".Values.d", "x")}, now: []string{when(".Values.d", "y")},
			want: []string{"ConfigMap x is deleted (with d set)"},
		},
		"a list is not guessed": {
			old: []string{when(".Values.volumes", "x")}, now: []string{when(".Values.volumes", "y")},
			want: []string{"unchecked …(with volumes set)"},
		},
		"an API of a CRD": {
			old: []string{when(".Capabilities.APIVersions.Has `example.com/v1`", "x")}, now: []string{""},
			want: []string{"ConfigMap x is deleted (with the API example.com/v1)"},
		},
		"an API that Kubernetes has removed": {
			old: []string{when(".Capabilities.APIVersions.Has `policy/v1beta1/PodSecurityPolicy`", "x")}, now: []string{""},
		},
		"a new switch is no upgrade": {old: []string{when("true", "x")}, now: []string{when("not .Values.fresh", "x")}},
		"a switch that needs a value in both": {
			old: []string{when(".Values.a", "x"+needsBucket)}, now: []string{when(".Values.a", "y"+needsBucket)},
			want: []string{"is deleted (with a=true)"},
		},
		"a switch that newly needs a value": {
			old: []string{when(".Values.a", "x{{ .Values.bucket }}")}, now: []string{when(".Values.a", "x"+needsBucket)},
			want: []string{"render …name a bucket (with a=true)"},
		},
		"lines that do not render are named": {
			old: []string{when(".Values.a", "x"+needsMap)}, now: []string{when(".Values.a", "y"+needsMap)},
			want: []string{"unchecked app/templates/0.yaml: some changed lines in 1 template…(with a=true)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			change := trial.Change{Old: renders(t, values, c.old...), New: renders(t, values, c.now...)}
			rendertest.Want(t, change.Check(t.Context(), lostObjects), c.want...)
		})
	}
}
