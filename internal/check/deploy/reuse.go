package deploy

import (
	"context"
	"maps"
	"slices"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
)

// reusedValues notes a chart that fails under --reuse-values. Helm then puts all the values of the old release
// in place of the top chart's new defaults, so the keys that came with the new version are missing.
func reusedValues(ctx context.Context, p *compare.Pair) []finding.Finding {
	if p.New.Kubectl() || p.Refusal != nil {
		return nil
	}
	defaults, _ := p.New.Usage().Defaults().Plain().(map[string]any)
	in := p.New.Input
	if in.DropDefaults = newKeys(nil, p.Old.Values, defaults); len(in.DropDefaults) == 0 {
		return nil
	}
	in.Extra = p.Old.Values
	return failure(causeReusedValues, p.New, p.New.Again(ctx, in).Err,
		"`helm upgrade --reuse-values` fails, since it leaves out the defaults that are new",
		"have users upgrade with --reset-then-reuse-values, or let the template do without the key")
}

// newKeys returns the outermost keys below path that now has and old lacks.
func newKeys(path []string, old, now map[string]any) [][]string {
	var keys [][]string
	for _, key := range slices.Sorted(maps.Keys(now)) {
		below := slices.Concat(path, []string{key})
		oldValue, existed := old[key]
		oldMap, wasMap := oldValue.(map[string]any)
		newMap, isMap := now[key].(map[string]any)
		switch {
		case wasMap && isMap:
			keys = append(keys, newKeys(below, oldMap, newMap)...)
		case !existed && now[key] != nil:
			keys = append(keys, below)
		}
	}
	return keys
}

// failure notes a render that failed, at the place where it did. It returns nothing if err is nil.
func failure(cause finding.Cause, r *render.Result, err error, message, fix string) []finding.Finding {
	found := finding.FromError("", r.Source.Path(chart.MetadataFile), "", err)
	for i, f := range found {
		found[i].Cause, found[i].Subject = cause, r.Source.Name
		found[i].Message, found[i].Fix = message+": "+f.Message, fix
	}
	return found
}
