package upgradenotes

import (
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/compare/comparetest"
)

func TestCrosses(t *testing.T) {
	for heading, want := range map[string]bool{
		"To 3.0.0": true, "3.1.0": true, "From 2.x to 3.x": true, "Migrating from v2 to v3": true, "v2.5": true,
		"To 3.0.0 (from 1.x)": true, "Upgrading from 2.x": true, "From versions < 3.0": true, "2.x -> 3.x": true,
		"Upgrading from before 3.0.0": true,
		"To 2.4.0":                    false, "To 3.2.0": false, "From 3.x to 4.x": false, "From 1.x to 2.x": false,
		"Upgrading from 1.x": false, "Upgrading from 3.x": false, "From 3.0.0 to 3.5.0": false, "Step 3": false,
	} {
		if got := crosses(heading, "2.4.0", "3.1.0-rc.1"); got != want {
			t.Errorf("%q: got %v", heading, got)
		}
	}
	if crosses("To 3.0.0", "3.1.0", "2.4.0") {
		t.Error("a downgrade has notes")
	}
}

func TestCheck(t *testing.T) {
	const readme, subchart = "-- README.md --\n", "-- charts/db/Chart.yaml --\n{apiVersion: v2, name: db, version: «4|6».0.0}\n"
	for name, c := range map[string]struct{ files, want, quote string }{
		"a new section": {
			files: readme + "## Upgrading\n«|### To 2.0.0\nDrain it.\n#### How\n```\n# 1.5.0\n```\n»### To 1.0.0\nOld news.\n",
			want:  `default app/README.md:2: app has notes on this upgrade, under "To 2.0.0"`,
			quote: "Drain it.\n#### How\n```\n# 1.5.0\n```",
		},
		"code that a longer fence ends": {files: readme + "```sh\na\n````\n## To 2.0.0\nDo it.\n", want: "README.md:4"},
		"an older section below it":     {files: readme + "## To 2.0.0\nNew.\n### To 1.0.0\nOld.\n", want: "README.md:1", quote: "New."},
		"every version on the way": {
			files: subchart + "-- charts/db/UPGRADE.md --\n## 6.0.0\na\n## 5.0.0\nb\n## 4.0.0\nc\n",
			want:  "app/charts/db/UPGRADE.md:1: db has\napp/charts/db/UPGRADE.md:3: db has",
		},
		"a file that is not packaged": {files: "-- .helmignore --\n*.md\n-- docs/upgrading.md --\nv2\n---\nDo it.\n", want: "docs/upgrading.md:1"},
		"a long section": {
			files: readme + "# Changes\n## 2.0.0\n" + strings.Repeat("a\n", 15), want: "README.md:2",
			quote: strings.Repeat("a\n", 12) + "… and 3 more lines",
		},
		"the application's version": {
			files: "-- Chart.yaml --\n{apiVersion: v2, name: app, version: «1|2».0.0, appVersion: v0.«8|9».1}\n" +
				readme + "«|## Upgrading to v0.9\nDo it.»\n",
			want: `under "Upgrading to v0.9"`,
		},
		"a break in a changelog":      {files: "-- CHANGELOG.md --\n## [2.0.0](x/1.5.0)\n- BREAKING: a\n", want: `under "2.0.0"`},
		"a note in a changelog":       {files: "-- CHANGELOG.md --\n## 2.0.0\n**Update note 1**: a\n", want: `under "2.0.0"`},
		"a changelog without a break": {files: "-- CHANGELOG.md --\n## 2.0.0\n- a non-breaking fix\n"},
		"a title with the version":    {files: readme + "# app «1|2».0.0\nA chart.\n"},
		"a version of something else": {files: readme + "## Running on Linux 1.5\nIt works.\n"},
		"a subchart that is off": {
			files: subchart + "-- charts/db/UPGRADE.md --\n## 6.0.0\na\n-- values.yaml --\ndb: {enabled: false}\n-- Chart.yaml --\n" +
				"{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: '*', condition: db.enabled}]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			pair := comparetest.Upgrade{Text: c.files}.Pair(t)
			found := new(Reader).Check(pair.Old, pair.New)
			comparetest.Want(t, found, c.want)
			if c.quote != "" && len(found) > 0 && found[0].Detail != c.quote {
				t.Errorf("quotes %q, want %q", found[0].Detail, c.quote)
			}
		})
	}
}
