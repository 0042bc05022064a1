package check

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/pkg/schema"
)

func valuesCheck() Check {
	return Check{
		Name: finding.Values, Default: finding.Error, Reads: Renders,
		Summary: "Defaults, CI values and profiles pass the schemas",
		Help:    "Helm would refuse these values. Change the value, or let the schema allow it.",
		Run:     eachChart((*subject).values),
	}
}

const schemaFile = "values.schema.json"

// values validates what Helm would: the merged values against the chart's schema,
// and each enabled subchart's share against its own.
func (s *subject) values() []finding.Finding {
	v := &validation{subject: s, compiled: map[string]compiled{}}
	found := s.inRenders(func(r *render.Result) []finding.Finding {
		if r.Merged == nil {
			return nil
		}
		return v.validate(r.Merged, r.Values, func() []layer { return s.profileLayers(r.Profile) })
	})
	// These are usually in .helmignore, so they are not among the chart's files.
	entries, _ := fs.ReadDir(s.fsys, path.Join(s.chart.Path, "ci"))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "values.yaml") && !entry.IsDir() {
			for _, f := range v.validateFile(path.Join(s.chart.Path, "ci", entry.Name())) {
				if !slices.ContainsFunc(found, func(known finding.Finding) bool {
					return known.File == f.File && known.Line == f.Line && strings.HasPrefix(known.Message, f.Message)
				}) {
					found = append(found, f)
				}
			}
		}
	}
	return found
}

// validation keeps the schemas of one chart compiled.
type validation struct {
	*subject
	compiled map[string]compiled
}

type compiled struct {
	validator *schema.Validator
	err       error
}

func (v *validation) validateFile(file string) []finding.Finding {
	fail := func(err error) []finding.Finding {
		return finding.FromError(finding.Values, file, "mend the file", err)
	}
	data, err := fs.ReadFile(v.fsys, file)
	if err != nil {
		return fail(err)
	}
	overrides, err := render.ReadValues(file, data)
	if err != nil || !hasSchema(v.source.Chart) {
		return fail(err)
	}
	merged, values, err := v.source.Merge(overrides)
	if err != nil {
		return []finding.Finding{{File: file, Message: "with these values, " + err.Error(), Fix: "mend the file"}}
	}
	return v.validate(merged, values, func() []layer { return []layer{fileLayer(file, data, nil)} })
}

func hasSchema(c *chart.Chart) bool {
	return len(c.Schema) > 0 || slices.ContainsFunc(c.Dependencies(), hasSchema)
}

// validate calls overrides only to say where a refused value comes from.
func (v *validation) validate(top *chart.Chart, values map[string]any, overrides func() []layer) []finding.Finding {
	var found []finding.Finding
	var layers []layer
	walk(top, nil, func(c *chart.Chart, prefix []string) {
		if len(bytes.TrimSpace(c.Schema)) == 0 {
			return
		}
		file, _ := v.source.Path(c, schemaFile)
		validator, err := v.compile(c.Schema)
		if err != nil {
			found = append(found, finding.Finding{File: file, Message: "Helm cannot use the schema: " + err.Error(), Fix: "mend the schema; `chartkit generate` rewrites one that it wrote"})
			return
		}
		for _, violation := range validator.Validate(below(values, prefix)) {
			if layers == nil {
				layers = append(overrides(), v.defaultLayers(top)...)
			}
			found = append(found, v.refusal(file, prefix, violation, layers))
		}
	})
	return found
}

func (v *validation) compile(text []byte) (*schema.Validator, error) {
	c, ok := v.compiled[string(text)]
	if !ok {
		c.validator, c.err = schema.Compile(text)
		v.compiled[string(text)] = c
	}
	return c.validator, c.err
}

func (v *validation) refusal(schemaPath string, prefix []string, violation schema.Violation, layers []layer) finding.Finding {
	key := slices.Concat(prefix, violation.Path)
	file, line, steps := origin(layers, key)
	if len(prefix) > 0 && len(violation.Path) > 0 && violation.Path[0] == "global" {
		if top, at, n := origin(layers, violation.Path); n > 0 && n+len(prefix) >= steps { // the top chart's globals win
			file, line, key = top, at, violation.Path
		}
	}
	f := finding.Finding{File: cmp.Or(file, path.Join(v.chart.Path, "values.yaml")), Line: line, Subject: strings.Join(key, ".")}
	f.Message = fmt.Sprintf("%s: %s", cmp.Or(f.Subject, "the values"), violation.Message)
	f.Fix = "change the value, or let " + schemaPath + " allow it"
	if path.Base(f.File) == "values.yaml" && config.Within(f.File, v.chart.Path) {
		f.Fix += "; if users must supply it, " + render.SupplyValue
	}
	return f
}

// defaultLayers returns the values.yaml of each chart, a parent's before its subcharts'.
func (s *subject) defaultLayers(top *chart.Chart) []layer {
	var layers []layer
	walk(top, nil, func(c *chart.Chart, prefix []string) {
		file, packed := s.source.Path(c, "values.yaml")
		for _, raw := range c.Raw {
			if raw.Name == "values.yaml" && !packed {
				layers = append(layers, fileLayer(file, raw.Data, prefix))
			}
		}
	})
	return layers
}

// walk visits c and all its subcharts, each with the path of its values.
func walk(c *chart.Chart, prefix []string, visit func(c *chart.Chart, prefix []string)) {
	visit(c, prefix)
	for _, sub := range c.Dependencies() {
		walk(sub, append(slices.Clip(prefix), sub.Name()), visit)
	}
}

func below(values map[string]any, keys []string) map[string]any {
	for _, key := range keys {
		values, _ = values[key].(map[string]any)
	}
	return values
}
