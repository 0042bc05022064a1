package dependency_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/project/config"
)

const (
	app = "apiVersion: v2\nname: app\nversion: 0.1.0\n"
	sub = "apiVersion: v2\nname: sub\nversion: 1.0.0\n"
)

// project takes pairs of a name and a text.
func project(files ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func load(t *testing.T, files ...string) *chart.Chart {
	t.Helper()
	c, err := chart.Load(project(files...), "app")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFollowKeepsWhatIsTheUsers(t *testing.T) {
	for name, tc := range map[string]struct{ before, after string }{
		"version and repository follow": {
			"dependencies:\n- name: sub # ours\n  version: ^1\n  repository: oci://example.com\n  condition: a.on\n",
			"dependencies:\n- name: sub # ours\n  version: 2.0.0\n  repository: \"\"\n  condition: a.on\n",
		},
		"every alias follows": {
			"dependencies: [{name: sub, version: 1.0.0, alias: a}, {name: db, version: 1.0.0}, {name: sub, version: 1.0.0}]\n",
			"dependencies: [{name: sub, version: 2.0.0, alias: a}, {name: db, version: 1.0.0}, {name: sub, version: 2.0.0}]\n",
		},
		"a renamed chart keeps its entry": {
			"dependencies: [{name: former, version: 1.0.0, tags: [x]}]\n",
			"dependencies: [{name: sub, version: 2.0.0, tags: [x]}]\n",
		},
		"line endings stay": {
			"dependencies:\r\n- name: sub\r\n  version: 1.0.0\r\n",
			"dependencies:\r\n- name: sub\r\n  version: 2.0.0\r\n",
		},
	} {
		for file, head := range map[string]string{"app/Chart.yaml": app, "app/requirements.yaml": ""} {
			got, err := dependency.Edit(load(t, "app/Chart.yaml", app, file, head+tc.before),
				func(e *dependency.Editor) error {
					return e.Follow(chart.Metadata{Name: "sub", Version: "2.0.0"}, []string{"former"})
				})
			if err != nil || string(got) != head+tc.after {
				t.Errorf("%s in %s: got %q, %v", name, file, got, err)
			}
		}
	}
}

// The digests are those that `helm dependency update` writes.
func TestUpdateLock(t *testing.T) {
	const (
		plain  = "dependencies: [{name: sub, version: 1.0.0, repository: ''}]\n"
		folded = "dependencies:\n- name: sub\n  version: 1.0.0\n  repository: ''\n  condition: >\n    a.on,\n    b.on\n"
	)
	for name, tc := range map[string]struct {
		files  []string
		digest string
	}{
		"Chart.lock": {[]string{"app/Chart.yaml", app + plain, "app/Chart.lock", ""}, "cafd170b4437db9a"},
		"requirements.yaml": {[]string{
			"app/Chart.yaml", app, "app/requirements.yaml", plain, "app/Chart.lock", "",
		}, "cafd170b4437db9a"},
		"requirements.lock": {[]string{
			"app/Chart.yaml", "apiVersion: v1\n" + plain, "app/requirements.lock", "",
		}, "cafd170b4437db9a"},
		"a folded field": {[]string{"app/Chart.yaml", app + folded, "app/Chart.lock", ""}, "b2d59395f0940a92"},
	} {
		c := load(t, tc.files...)
		lock, err := dependency.UpdateLock(c)
		if err != nil || !strings.Contains(string(lock), "sha256:"+tc.digest) {
			t.Errorf("%s: got %s, %v", name, lock, err)
		}
		if again, err := dependency.UpdateLock(load(t,
			append(tc.files, c.Path(c.LockFile()), string(lock))...)); again != nil || err != nil {
			t.Errorf("%s: a second run gives %s, %v", name, again, err)
		}
	}
	if lock, err := dependency.UpdateLock(load(t, "app/Chart.yaml", app+plain)); lock != nil || err != nil {
		t.Errorf("a chart without a lock gets %s, %v", lock, err)
	}
}

func TestCheck(t *testing.T) {
	const vendored = "vendor: [{name: sub, source: ../sub, version: 1.0.0, path: app/charts/sub}]"
	for name, tc := range map[string]struct {
		vendor, dependencies, want string
		files                      []string
	}{
		"in step":         {vendored, "{name: sub, version: 1.0.0}", "", nil},
		"no entry":        {vendored, "", "has no dependency entry", nil},
		"another version": {vendored, "{name: sub, version: 1.1.0}", `declared at "1.1.0"`, nil},
		"a repository": {vendored, "{name: sub, version: 1.0.0, repository: 'oci://example.com'}",
			"has a repository", nil},
		"hidden from Helm": {vendored, "{name: sub, version: 1.0.0}", "a pattern hides",
			[]string{"app/.helmignore", "sub/"}},
		"undeclared":            {"", "", "is not declared", nil},
		"undeclared and hidden": {"", "", "", []string{"app/.helmignore", "sub/"}},
		"out of range":          {"", "{name: sub, version: ^2}", "Helm ignores the entry's alias", nil},
		"a live sibling": {"", "{name: sub, version: ^1}, {name: lib, version: ^1, repository: 'file://../lib'}", "",
			[]string{
				"lib/Chart.yaml", "name: lib\nversion: 1.4.0",
			}},
	} {
		cfg, err := config.Parse([]byte("version: 1\ncharts: [{path: app}]\n" + tc.vendor))
		if err != nil {
			t.Fatal(err)
		}
		files := append(tc.files, "app/Chart.yaml", app+"dependencies: ["+tc.dependencies+"]",
			"app/charts/sub/Chart.yaml", sub)
		found := dependency.Check(project(files...), cfg, &cfg.Charts[0])
		if tc.want == "" && len(found) > 0 || tc.want != "" &&
			(len(found) != 1 || !strings.Contains(found[0].Message, tc.want)) {
			t.Errorf("%s: got %+v, want %q", name, found, tc.want)
		}
	}
}
