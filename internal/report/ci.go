package report

import (
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/chartkit/chartkit/internal/report/finding"
)

// GitHub writes workflow commands that annotate a pull request. Those name files
// from the top of the repository, so folder is where the config lies in it.
func (r *Report) GitHub(w io.Writer, folder string) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	levels := map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "notice"}
	var out strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "::%s file=%s,line=%d::%s\n", levels[f.Severity],
			property.Replace(Printable(path.Join(folder, f.File))), max(f.Line, 1), data.Replace(f.Check+": "+fullText(f)))
	}
	if r.Error != "" {
		fmt.Fprintf(&out, "::error::%s\n", data.Replace(printableLines(r.Error)))
	} else {
		fmt.Fprintln(&out, r.Summary)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func fullText(f finding.Finding) string {
	text := Printable(f.Message) + "\n"
	if f.Detail != "" {
		text += printableLines(strings.TrimSuffix(f.Detail, "\n")) + "\n"
	}
	return text + "Fix: " + Printable(f.Fix)
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// Rule describes a check to a code scanning service.
type Rule struct {
	Name, Summary, Help string
	Default             finding.Severity
}

// SARIF writes a SARIF 2.1.0 log, with files named as for [Report.GitHub].
func (r *Report) SARIF(w io.Writer, folder, version string, checks []Rule) error {
	type object = map[string]any
	levels := map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "note"}
	var rules []object
	for _, check := range checks {
		rules = append(rules, object{"id": check.Name, "shortDescription": object{"text": check.Summary}, "defaultConfiguration": object{"level": levels[check.Default]}})
	}
	// In a SARIF message, [text](target) is a link and {0} a placeholder.
	literal := strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	results := []object{}
	for _, f := range r.Findings {
		uri := url.URL{Path: path.Join(folder, f.File)}
		results = append(results, object{
			"ruleId": f.Check, "level": levels[f.Severity], "message": object{"text": literal.Replace(fullText(f))},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uri.String()},
				"region":           object{"startLine": max(f.Line, 1)},
			}}},
		})
	}
	invocation := object{"executionSuccessful": r.Error == ""}
	if r.Error != "" {
		invocation["toolExecutionNotifications"] = []object{{"level": "error", "message": object{"text": literal.Replace(printableLines(r.Error))}}}
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "chartkit", "version": version, "informationUri": "https://github.com/chartkit/chartkit", "rules": rules}},
			"invocations": []object{invocation},
			"results":     results,
		}},
	})
}
