package helm_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/render/generated"
	"github.com/chartkit/chartkit/internal/render/helm"
)

// run returns the output of a chart's one template, or else its error.
func run(t *testing.T, major int, template, values string, r helm.Release) string {
	t.Helper()
	source, err := chart.Load(fstest.MapFS{
		"app/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")},
		"app/values.yaml":      {Data: []byte(values)},
		"app/templates/a.yaml": {Data: []byte(template)},
	}, "app")
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := helm.Version(major).Load(source)
	if err != nil {
		t.Fatal(err)
	}
	merged, err := loaded.Merge(nil)
	if err != nil {
		t.Fatal(err)
	}
	r.KubeVersion, r.Generated = "1.34.0", generated.New(0)
	output, err := merged.Render(t.Context(), r)
	if err != nil {
		return err.Error()
	}
	if len(output) != 1 {
		t.Errorf("got the files %v, want one", output)
	}
	return output["app/templates/a.yaml"]
}

func TestRender(t *testing.T) {
	stored := map[string]any{"data": map[string]any{"k": "v"}}
	cluster := helm.Release{Lookup: func(q helm.Query) []map[string]any {
		if q.Kind == "Secret" && q.Namespace == "web" {
			return []map[string]any{stored}
		}
		return nil
	}}
	const secret = `(lookup "v1" "Secret" "web" "s")`
	for name, c := range map[string]struct {
		template string
		release  helm.Release
		want     string
	}{
		"an install":          {`{{ .Release.IsInstall }} {{ .Release.Revision }}`, helm.Release{}, "true 1"},
		"an upgrade":          {`{{ .Release.IsUpgrade }} {{ .Release.Revision }}`, helm.Release{IsUpgrade: true}, "true 2"},
		"no cluster":          {`{{ ` + secret + ` }}{{ lookup "v1" "Secret" "" "" }}`, helm.Release{}, "map[]map[]"},
		"an object":           {`{{ ` + secret + `.data.k }}`, cluster, "v"},
		"another namespace":   {`{{ lookup "v1" "Secret" "db" "s" }}`, cluster, "map[]"},
		"a list":              {`{{ len (lookup "v1" "Secret" "web" "").items }}`, cluster, "1"},
		"an empty list":       {`{{ (lookup "v1" "Node" "" "").items }}`, cluster, "[]"},
		"an object is copied": {`{{ $_ := set ` + secret + `.data "k" "x" }}{{ ` + secret + `.data.k }}`, cluster, "v"},
		"the given APIs":      {`{{ .Capabilities.APIVersions }}`, helm.Release{APIVersions: []string{"a/v1"}}, "[a/v1]"},
		"assumed APIs":        {`{{ .Capabilities.APIVersions.Has "v1" }}`, helm.Release{AssumeAPIs: true}, "true"},
		"a guard":             {`{{ required "set a" .Values.a }}`, helm.Release{}, "(app/templates/a.yaml:1:3): set a"},
		"past guards": {
			`<{{ required "a" .Values.a }}{{ fail "b" }}{{ required "c" 3 }}{{ tpl "{{ fail .Chart.Name }}" . }}>`,
			helm.Release{Lenient: true}, "<3>",
		},
		"other defines": {`{{ include "d" . }}`, helm.Release{Defines: `{{ define "d" }}mine{{ end }}`}, "mine"},
		"a wrong argument": {"\n{{ randAlpha 1 2 }}", helm.Release{},
			"a.yaml:2:…wrong number of args for randAlpha"},
		"a stand-in fails": {`{{ genSelfSignedCert "a" (list "b") nil 1 }}`, helm.Release{},
			"error calling genSelfSignedCert: error parsing ip: b"},
		"text for tpl fails": {`{{ tpl "{{ nothing }}" . }}`, helm.Release{}, `function "nothing" not defined`},
		"a huge call in tpl": {`{{ tpl "{{ until 9000000000 }}" . }}`, helm.Release{}, "more than the limit"},
	} {
		for _, major := range []int{3, 4} {
			t.Run(fmt.Sprint(name, "/", major), func(t *testing.T) {
				got := run(t, major, c.template, "", c.release)
				for part := range strings.SplitSeq(c.want, "…") {
					if !strings.Contains(got, part) || strings.Contains(got, "chartkit") {
						t.Errorf("got %q, want %q", got, c.want)
					}
				}
			})
		}
	}
}

func TestWhereTheMajorsDiffer(t *testing.T) {
	for _, c := range []struct{ template, values, three, four string }{
		{`{{ hasKey .Values "a" }}`, "a: null", "true", "false"},
		{`{{ .Values.a }}`, "a: 1\n---\na: 2", "1", "2"},
		{`{{ .Capabilities.HelmVersion.Version | trunc 2 }}`, "", "v3", "v4"},
	} {
		three, four := run(t, 3, c.template, c.values, helm.Release{}), run(t, 4, c.template, c.values, helm.Release{})
		if three != c.three || four != c.four {
			t.Errorf("%s gives %q and %q, want %q and %q", c.template, three, four, c.three, c.four)
		}
	}
}

func TestPlainTextIsWhatTplGives(t *testing.T) {
	texts := []string{`a`, `" a }} "`, `""`, `" "`, `"a<no value>"`, `"{{ .Chart.Name }}"`, `"{{"`, `1`, `[a]`, `null`}
	for _, major := range []int{3, 4} {
		for _, text := range texts {
			for _, context := range []string{"$", ".Values.b", ".Values.b.c"} {
				// In parentheses, the text always reaches Helm's tpl.
				got := run(t, major, "{{ tpl .Values.a "+context+" }}", "a: "+text, helm.Release{})
				want := run(t, major, "{{ tpl (.Values.a) "+context+" }}", "a: "+text, helm.Release{})
				bothFail := strings.Contains(got, "a.yaml:1") && strings.Contains(want, "a.yaml:1")
				if got != want && !bothFail || strings.Contains(got, "chartkit") {
					t.Errorf("Helm %d, tpl %s %s: got %q, want %q", major, text, context, got, want)
				}
			}
		}
	}
}
