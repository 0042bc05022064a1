package render

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/secret"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// SupplyValue returns the fix for a value that a chart demands of its users.
func SupplyValue(c *config.Chart) string {
	if c.FromFlags {
		return "set the value with -f or --set"
	}
	return "set the value in the profile; one named `" + config.DefaultProfile + "` replaces the render with default values"
}

// position matches a place in the engine's errors. A failure inside an include
// names one for each level, the innermost last.
var position = regexp.MustCompile(
	`(?:template: |error (?:at|in) \()([^:\n]+?)(?::(\d+))?(?::\d+)?\)?: (?:executing "[^"]*" )?`)

// isRefusal reports whether an error of the engine was raised by `required` or `fail`.
func isRefusal(err error) bool { return strings.HasPrefix(err.Error(), "execution error at") }

// explainTemplate points an error of the engine at the innermost template that it names.
func (r *Result) explainTemplate(err error, templates map[string]*manifest.Template) error {
	if _, explained := errors.AsType[*finding.Problem](err); explained {
		return err
	}
	text, fix := err.Error(), "fix the template, or the value that it reads"
	if isRefusal(err) {
		fix = SupplyValue(r.Chart)
	}
	for _, m := range slices.Backward(position.FindAllStringSubmatchIndex(text, -1)) {
		if from := templates[text[m[2]:m[3]]]; from != nil {
			line := 0
			if m[4] >= 0 {
				line, _ = strconv.Atoi(text[m[4]:m[5]])
			}
			return from.Problem(line, "the template fails: "+oneLine(text[m[1]:]), fix)
		}
	}
	return r.Source.Problem(chart.MetadataFile, 0, "the chart does not render: "+oneLine(text), fix)
}

func oneLine(text string) string {
	const most = 500
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most/2]) + " … " + string(runes[len(runes)-most/2:])
	}
	return string(runes)
}

// explainSyntax points at the line of the file that gave the bad line, if just one can have.
func explainSyntax(d document, err *manifest.SyntaxError) error {
	source := string(textfile.Plain(d.from.Source))
	if lines := textfile.MarkerLines(d.from.Source, "<"); len(lines) > 0 {
		return d.from.Problem(lines[0], "the file holds conflict markers", "finish the merge")
	}
	shown := *err
	shown.Cause, shown.Near = secret.SyntaxError(d.text, err.Cause, err.Near)
	if d.from.Static || d.from.Owner.Name == "" {
		before, _, _ := strings.Cut(source, string(textfile.Plain([]byte(d.text))))
		return d.from.Problem(strings.Count(before, "\n")+err.Line, shown.Error(), err.Fix)
	}
	key, _, _ := strings.Cut(err.Near, ": ")
	var same, sameKey []int
	for i, text := range strings.Split(source, "\n") {
		if text = strings.TrimSpace(text); text == err.Near {
			same = append(same, i+1)
		} else if strings.HasPrefix(text, key+": ") {
			sameKey = append(sameKey, i+1)
		}
	}
	line := 0
	if len(same) == 1 || len(same)+len(sameKey) == 1 {
		line = append(same, sameKey...)[0]
	}
	return d.from.Problem(line, "the output is invalid YAML: "+strings.TrimPrefix(shown.Error(), "invalid YAML: "),
		"fix the indentation or quoting there; `helm template --debug` shows the output")
}

func (r *Result) profileProblem(cause, fix string) error {
	return &finding.Problem{File: config.FileName, Line: r.profile().Line, Cause: cause, Fix: fix}
}
