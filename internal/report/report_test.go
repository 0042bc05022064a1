package report_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
)

// awkward has what a user's file may put into a finding.
func awkward() *report.Report {
	return &report.Report{Summary: "checks fail", Findings: []finding.Finding{{
		Check: finding.Render, Severity: finding.Error, File: "a,b: 100%.yaml", Line: 3,
		Message: "x\x1b[2J\n::stop-commands::y <img src=z> @team [l](u) {0}", Fix: "run `chartkit generate`",
		Detail: "```\n::error::z\n",
	}}}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextFromFilesStaysText(t *testing.T) {
	r := awkward()
	for name, c := range map[string]struct {
		write func(io.Writer) error
		want  string
	}{
		"text": {func(w io.Writer) error { return r.Text(w, false) }, "error: render\n" +
			`  a,b: 100%.yaml:3: x\x1b[2J\n::stop-commands::y <img src=z> @team [l](u) {0}` + "\n" +
			"    | ```\n    | ::error::z\n    fix: run `chartkit generate`\n\nchecks fail\n"},
		"github": {func(w io.Writer) error { return r.GitHub(w, "sub") }, `::error file=sub/a%2Cb%3A 100%25.yaml,line=3::render: ` +
			`x\x1b[2J\n::stop-commands::y <img src=z> @team [l](u) {0}` + "%0A```%0A::error::z%0AFix: run `chartkit generate`\nchecks fail\n"},
		"markdown": {r.Markdown, "checks fail\n\n### error: render\n\n" +
			"- `a,b: 100%.yaml:3`: `x\\x1b[2J\\n::stop-commands::y` `<img` `src=z>` `@team` `[l](u)` {0}\n" +
			"  Fix: run `chartkit generate`\n  ````diff\n  ```\n  ::error::z\n  ````\n"},
	} {
		if got := written(t, c.write); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
}

func TestSARIF(t *testing.T) {
	var log struct {
		Version string
		Runs    []struct {
			Results []struct {
				RuleID, Level string
				Message       struct{ Text string }
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(written(t, func(w io.Writer) error {
		return awkward().SARIF(w, ".", "1.0.0", []report.Rule{{Name: finding.Vendor, Summary: "a", Help: "b", Default: finding.Error}})
	})), &log); err != nil {
		t.Fatal(err)
	}
	result := log.Runs[0].Results[0]
	at := result.Locations[0].PhysicalLocation
	if got, want := fmt.Sprint(log.Version, " ", result.RuleID, " ", result.Level, " ", at), "2.1.0 render error {{./a,b:%20100%25.yaml} {3}}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !strings.Contains(result.Message.Text, `\[l\](u) {{0}}`) {
		t.Errorf("a link or a placeholder is left in %q", result.Message.Text)
	}
}

func TestColourOnlyWhenAsked(t *testing.T) {
	if got := written(t, func(w io.Writer) error { return awkward().Text(w, true) }); !strings.HasPrefix(got, "\x1b[31merror: render") {
		t.Errorf("got %q", got)
	}
}

func TestALargeBumpFitsOnAPageOrTwo(t *testing.T) {
	r := &report.Report{Bump: &report.Bump{}}
	for i := range 500 {
		r.Bump.Objects = append(r.Bump.Objects, report.ObjectChange{Change: "changed", Kind: "Role", Name: fmt.Sprint(i)})
		r.Findings = append(r.Findings, finding.Finding{Check: finding.PatchResolved, Severity: finding.Info, File: "values.yaml", Line: i + 1, Message: fmt.Sprint(i)})
	}
	r.Bump.Objects = append(r.Bump.Objects, report.ObjectChange{Change: "added", Kind: "APIService", Name: "last"})
	got := written(t, r.Markdown)
	if lines := strings.Count(got, "\n"); lines > 120 || strings.Count(got, "<details>") != 2 || !strings.Contains(got, "APIService last") {
		t.Errorf("%d lines:\n%s", lines, got)
	}
}
