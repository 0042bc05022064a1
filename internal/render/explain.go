package render

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// SupplyValue is the fix for a value that a chart demands of its users.
const SupplyValue = "set the value in the profile; one named `" + config.DefaultProfile + "` replaces the render with default values"

// position matches a place in the engine's errors. A failure inside an include
// names one for each level, the innermost last.
var position = regexp.MustCompile(`(?:template: |error (?:at|in) \()([^:\n]+?)(?::(\d+))?(?::\d+)?\)?: (?:executing "[^"]*" )?`)

// explainTemplate points an error of the engine at the innermost template that it names.
func (s *Source) explainTemplate(err error, templates map[string]*manifest.Template) error {
	text, fix := err.Error(), "mend the template, or the value that it reads"
	if strings.HasPrefix(text, "execution error at") { // raised by required or fail
		fix = SupplyValue
	}
	for _, m := range slices.Backward(position.FindAllStringSubmatchIndex(text, -1)) {
		if from := templates[text[m[2]:m[3]]]; from != nil {
			line := 0
			if m[4] >= 0 {
				line, _ = strconv.Atoi(text[m[4]:m[5]])
			}
			return templateProblem(from, line, "the template fails: "+oneLine(text[m[1]:]), fix)
		}
	}
	return s.chartProblem("", "the chart does not render: "+oneLine(text), fix)
}

func oneLine(text string) string {
	const most = 500
	words := []rune(strings.Join(strings.Fields(text), " "))
	if len(words) > most {
		return string(words[:most/2]) + " … " + string(words[len(words)-most/2:])
	}
	return string(words)
}

// explainSyntax points at the line of the template that gave the bad line, if just one can have.
func explainSyntax(o output, err *manifest.SyntaxError) error {
	if lines := textfile.MarkerLines(o.from.Source, "<"); len(lines) > 0 {
		return templateProblem(o.from, lines[0], "the file holds conflict markers", "finish the merge")
	}
	key, _, _ := strings.Cut(err.Near, ": ")
	var same, sameKey []int
	for i, text := range strings.Split(string(o.from.Source), "\n") {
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
	return templateProblem(o.from, line, "the output is "+strings.TrimPrefix(err.Error(), "the file is "), "mend the indentation or quoting there; `helm template --debug` shows the output")
}

func templateProblem(from *manifest.Template, line int, cause, fix string) error {
	return place{from.File, from.Member}.problem("", line, cause, fix)
}

// chartProblem points at a key of the top chart's Chart.yaml.
func (s *Source) chartProblem(key, cause, fix string) error {
	line := 0
	if root, err := yamlfile.Parse("", s.Files["Chart.yaml"].Data); err == nil {
		if node := yamlfile.Get(root, key); node != nil {
			line = node.Line
		}
	}
	return s.place(s.Chart).problem("Chart.yaml", line, cause, fix)
}

// missingDependency makes the check that `helm install` starts with.
func (s *Source) missingDependency() error {
	for _, dependency := range s.Chart.Metadata.Dependencies {
		if !slices.ContainsFunc(s.Chart.Dependencies(), func(c *chart.Chart) bool { return c.Name() == dependency.Name }) {
			return s.chartProblem("dependencies", fmt.Sprintf("the dependency %s is not in charts/", dependency.Name),
				"run `chartkit init` to vendor it, or `chartkit revendor` if it is vendored")
		}
	}
	return nil
}

func (s *Source) explainMerge(err error) error {
	cause := "the values cannot be merged: " + oneLine(err.Error())
	if rest, ok := strings.CutPrefix(err.Error(), "type mismatch on "); ok {
		name, _, _ := strings.Cut(rest, ":")
		cause = fmt.Sprintf("the values of the subchart %s are not a map", name)
	}
	file, _ := s.Path(s.Chart, "values.yaml")
	return &finding.Problem{File: file, Cause: cause, Fix: "give each subchart a map of values, or leave its key out"}
}
