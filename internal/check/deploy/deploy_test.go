package deploy_test

import (
	"slices"
	"testing"

	"github.com/chartkit/chartkit/internal/check/deploy"
	"github.com/chartkit/chartkit/internal/compare/comparetest"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/rendertest"
)

func object(apiVersion, kind, metadata, rest string) string {
	return "---\napiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: a, " + metadata + " }\n" + rest + "\n"
}

func workload(kind, metadata, spec, image string) string {
	apiVersion := map[bool]string{true: "batch/v1", false: "apps/v1"}[kind == "Job"]
	return object(apiVersion, kind, metadata, "spec:\n  "+spec+"\n  template:\n    spec:\n"+
		"      containers: [{name: a, image: '"+image+"', volumeMounts: [{name: v, mountPath: /v}]}]\n"+
		"      volumes: [{name: v, persistentVolumeClaim: {claimName: a}}]")
}

func claim(mode string) string {
	return object("v1", "PersistentVolumeClaim", "", "spec: {accessModes: ["+mode+"]}")
}

func hook(events string) string {
	return workload("Job", "annotations: {helm.sh/hook: '"+events+"'}", "", "a")
}

func TestRender(t *testing.T) {
	label := func(value string) string { return object("v1", "ConfigMap", "labels: {v: '"+value+"'}", "") }
	for name, c := range map[string]struct{ chart, want string }{
		"a generated password": {
			object("v1", "Secret", "", "data: {p: {{ randAlpha 9 | b64enc }} }"), "Secret a holds a generated value…Argo CD",
		},
		"a fixed password":      {chart: object("v1", "Secret", "", "stringData: {p: fixed}")},
		"a hook for upgrades":   {claim("ReadWriteOnce") + hook("pre-upgrade"), "Job a hangs a first sync…PersistentVolumeClaim a"},
		"a hook after upgrades": {chart: claim("ReadWriteOnce") + hook("post-install,post-upgrade")},
		"a hook for installs":   {hook("post-install"), "Job a is a hook for installs alone"},
		"a hook that is deleted at once": {
			workload("Job", "annotations: {helm.sh/hook: post-upgrade}", "ttlSecondsAfterFinished: 0", "a"), "Job a is a hook with ttl",
		},
		"a hook that is deleted later": {
			chart: workload("Job", "annotations: {helm.sh/hook: post-upgrade}", "ttlSecondsAfterFinished: 600", "a"),
		},
		"hooks of Argo CD's own":  {chart: hook("post-install") + object("v1", "Pod", "annotations: {argocd.argoproj.io/hook: Sync}", "")},
		"the version in a label":  {label("{{ .Chart.Version }}"), "ConfigMap a has an invalid metadata.labels.v where Flux"},
		"the version in an image": {workload("Deployment", "", "", "a:{{ .Chart.Version }}"), "has an invalid …image where Flux"},
		"the version, escaped":    {chart: label(`{{ .Chart.Version | replace "+" "_" }}`)},
		"the version in data":     {chart: object("v1", "ConfigMap", "", "data: {v: '{{ .Chart.Version }}'}")},
		"a guard on the version": {
			`{{ if ne .Chart.Version "2.0.0" }}{{ fail "no" }}{{ end }}` + "\n-- Chart.yaml --\n{apiVersion: v2, name: app, version: 2.0.0}",
			"the chart fails where Flux",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := comparetest.Upgrade{Text: c.chart}.Pair(t).Install
			comparetest.Want(t, deploy.NewNotes().Render(t.Context(), r), c.want)
		})
	}
}

func TestEachProfileGetsItsOwnNotes(t *testing.T) {
	label := object("v1", "ConfigMap", "labels: {v: '{{ .Values.plain | ternary .Chart.Version `a` }}'}", "")
	files, cfg := rendertest.Project(t, `
helm: 3
profiles: [{name: a, set: {plain: true}}, {name: b, set: {plain: false}}, {name: c, set: {plain: true}}]
-- app/values.yaml --
plain: false
-- app/templates/a.yaml --
`+label)
	notes := deploy.NewNotes()
	var counts []int
	for _, r := range render.All(t.Context(), files, cfg) {
		counts = append(counts, len(notes.Render(t.Context(), r)))
	}
	if !slices.Equal(counts, []int{0, 1, 0, 1}) {
		t.Errorf("the profiles have %v notes", counts)
	}
}

func TestUpgrade(t *testing.T) {
	const newMap = "-- values.yaml --\nweb:\n  size: 1\n«|  tls: {port: 1}»"
	reading := func(action string) string { return object("v1", "ConfigMap", "", "data: {a: 'x«|"+action+"»'}") }
	for name, c := range map[string]struct{ chart, want string }{
		"a new map":          {reading("{{ .Values.web.tls.port }}") + newMap, "a.yaml:5: `helm upgrade --reuse-values` fails…tls.port"},
		"a new map, guarded": {chart: reading("{{ (.Values.web.tls).port }}") + newMap},
		"a new map of a subchart": {
			chart: reading("{{ .Values.db.tls.port }}") + "-- charts/db/Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}\n" +
				"-- charts/db/values.yaml --\n«|tls: {port: 1}»\n-- values.yaml --\n«|db: {tls: {port: 2}}»",
		},
		"OnDelete":              {workload("StatefulSet", "", "updateStrategy: {type: OnDelete}", "a:«1|2»"), "has the update strategy OnDelete"},
		"OnDelete, same pods":   {chart: workload("StatefulSet", "labels: {a: «b|c»}", "updateStrategy: {type: OnDelete}", "a")},
		"a claim of one node":   {claim("ReadWriteOnce") + workload("Deployment", "", "", "a:«1|2»"), "Deployment a can hang"},
		"a claim of many nodes": {chart: claim("ReadWriteMany") + workload("Deployment", "", "", "a:«1|2»")},
		"Recreate":              {chart: claim("ReadWriteOnce") + workload("Deployment", "", "strategy: {type: Recreate}", "a:«1|2»")},
	} {
		t.Run(name, func(t *testing.T) {
			comparetest.Want(t, deploy.Upgrade(t.Context(), comparetest.Upgrade{Text: c.chart}.Pair(t)), c.want)
		})
	}
}
