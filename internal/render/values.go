package render

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// ReadValues reads a values file as `helm --values` does.
func ReadValues(name string, data []byte) (map[string]any, error) {
	// This parser gives the line and the usual causes, and bounds aliases.
	if _, err := yamlfile.Parse(name, data); err != nil {
		return nil, err
	}
	values, err := chartutil.ReadValues(textfile.Plain(data))
	if err != nil {
		return nil, &finding.Problem{File: name, Line: 1, Cause: "Helm cannot read the values: " + err.Error(), Fix: "write them as `key: value` lines"}
	}
	return values, nil
}

// overrides returns what the profile passes to Helm: its files in order, then its set.
func overrides(fsys fs.FS, p *config.Profile) (map[string]any, error) {
	values := map[string]any{}
	for _, name := range p.Values {
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, &finding.Problem{File: config.FileName, Line: p.Line, Cause: "a values file cannot be read: " + err.Error(), Fix: "name it from the folder of " + config.FileName}
		}
		file, err := ReadValues(name, data)
		if err != nil {
			return nil, err
		}
		mergeInto(values, file)
	}
	return values, Set(values, p)
}

// Set applies the profile's set to values. A longer path wins over a shorter one.
func Set(values map[string]any, p *config.Profile) error {
	for _, key := range slices.Sorted(maps.Keys(p.Set)) {
		value := copyValue(p.Set[key])
		text, err := json.Marshal(value)
		if n, whole := value.(int); whole {
			// Helm keeps a whole number from --set whole, so that a million does not print as 1e+06.
			err = strvals.ParseInto(fmt.Sprintf("%s=%d", key, n), values)
		} else if err == nil {
			err = strvals.ParseJSON(key+"="+string(text), values)
		}
		if err != nil {
			return &finding.Problem{File: config.FileName, Line: p.Line, Cause: fmt.Sprintf("%s cannot be set: %v", key, err), Fix: `write the path as for helm --set, such as a.b[0].c, with \. for a dot in a key`}
		}
	}
	return nil
}

func mergeInto(values, more map[string]any) {
	for key, value := range more {
		inner, isMap := value.(map[string]any)
		if existing, ok := values[key].(map[string]any); ok && isMap {
			mergeInto(existing, inner)
		} else {
			values[key] = value
		}
	}
}

// Merge returns the chart without its disabled subcharts and under their aliases,
// and the values that Helm would validate and render it with.
func (s *Source) Merge(overrides map[string]any) (*chart.Chart, map[string]any, error) {
	c := clone(s.Chart)
	if err := chartutil.ProcessDependenciesWithMerge(c, overrides); err != nil {
		return nil, nil, s.explainMerge(err)
	}
	values, err := chartutil.CoalesceValues(c, overrides)
	if err != nil {
		return nil, nil, s.explainMerge(err)
	}
	return c, values, nil
}

// copyValue returns a deep copy in which every key is text.
func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		twin := make(map[string]any, len(value))
		for key, item := range value {
			twin[key] = copyValue(item)
		}
		return twin
	case map[any]any:
		twin := make(map[string]any, len(value))
		for key, item := range value {
			twin[fmt.Sprint(key)] = copyValue(item)
		}
		return twin
	case []any:
		twin := slices.Clone(value)
		for i, item := range value {
			twin[i] = copyValue(item)
		}
		return twin
	}
	return value
}
