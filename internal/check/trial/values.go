package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/chart/usage"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/helm"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/template"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// SampleText fills a key that a condition asks for and that is empty by default. It passes as a name and as a host.
const SampleText = "trial.example"

// Chart is one version of a chart.
type Chart struct {
	*usage.Chart
	// Renders has one render for each profile.
	Renders []*render.Result
}

// Unreached returns the routes that no profile takes.
func (c Chart) Unreached(routes []usage.Route) Group {
	return slices.DeleteFunc(slices.Clone(routes), func(route usage.Route) bool {
		takesIt := func(r *render.Result) bool { return len(c.Unmet(r, route.Requires)) == 0 }
		return slices.ContainsFunc(c.Renders, takesIt)
	})
}

// Unmet returns the requirements that the values of a render do not meet.
func (c Chart) Unmet(r *render.Result, requirements []usage.Requirement) []usage.Requirement {
	return slices.DeleteFunc(slices.Clone(requirements), func(q usage.Requirement) bool {
		if q.API != "" {
			return r.Profile != nil && slices.Contains(r.Profile.APIVersions, q.API)
		}
		switch value := c.Value(r, q.Keys); {
		case q.Equals != nil:
			return fmt.Sprint(value) == fmt.Sprint(q.Equals)
		case value == nil && q.OnIfUnset:
			return true
		default:
			return isTrue(value) == q.On
		}
	})
}

// Value returns what a render has at a key, or would have if the key's subchart were on.
func (c Chart) Value(r *render.Result, keys []string) any {
	if value := manifest.Get(r.Values, keys...); value != nil {
		return value
	}
	return c.Default(keys)
}

// isTrue is the truth of a value in a template's if.
func isTrue(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) > 0
	case []any:
		return len(value) > 0
	}
	return !slices.Contains([]any{nil, false, "", 0.0, 0, int64(0)}, value)
}

// Input returns the input of a profile's render with the values that a group of routes asks for. It holds the
// profile's own values too, and so needs none of its values files.
func (c Chart) Input(base *render.Result, group Group) render.Input {
	in := base.Input
	in.Profile = new(*cmp.Or(base.Profile, &config.Profile{Name: base.Name()}))
	in.Profile.Values, in.Profile.Set, in.Extra = nil, nil, helm.CopyValues(base.Overrides)
	all := group.Requirements()
	for _, q := range c.Unmet(base, all) {
		switch {
		case q.API != "":
			in.Profile.APIVersions = append(slices.Clip(in.Profile.APIVersions), q.API)
		case !isImplied(q, all) && c.canSet(base, q.Keys):
			set(in.Extra, q.Keys, c.sample(base, q))
		}
	}
	return in
}

// isImplied reports whether another requirement asks for a key below that of q, or for one value where q takes any.
func isImplied(q usage.Requirement, others []usage.Requirement) bool {
	return slices.ContainsFunc(others, func(other usage.Requirement) bool {
		if !other.On || len(other.Keys) < len(q.Keys) || !slices.Equal(other.Keys[:len(q.Keys)], q.Keys) {
			return false
		}
		return len(other.Keys) > len(q.Keys) || other.Equals != nil && q.Equals == nil
	})
}

// canSet is false for a key below a scalar or a list, as where only the other version has a map there.
func (c Chart) canSet(r *render.Result, keys []string) bool {
	for i := 1; i < len(keys); i++ {
		value := c.Value(r, keys[:i])
		if _, isMap := value.(map[string]any); value != nil && !isMap {
			return false
		}
	}
	return true
}

func set(values map[string]any, keys []string, value any) {
	for _, key := range keys[:len(keys)-1] {
		inner, isMap := values[key].(map[string]any)
		if !isMap {
			inner = map[string]any{}
			values[key] = inner
		}
		values = inner
	}
	values[keys[len(keys)-1]] = value
}

// sample returns a value that meets a requirement, of the type that its key has now.
func (c Chart) sample(base *render.Result, q usage.Requirement) any {
	current := c.Value(base, q.Keys)
	if current == nil && c.hasKeysBelow(q.Keys) {
		current = map[string]any{}
	}
	if q.Equals != nil {
		return asTypeOf(current, q.Equals)
	}
	var on, off any
	switch name := strings.ToLower(q.Keys[len(q.Keys)-1]); current.(type) {
	case bool:
		on, off = true, false
	case string:
		on, off = SampleText, ""
	case float64, int, int64:
		on, off = 1.0, 0.0
	case []any:
		on, off = []any{map[string]any{"name": SampleText}}, []any{}
	case map[string]any:
		on = map[string]any{"trial": SampleText}
	default:
		on = SampleText
		if q.OnIfUnset || strings.Contains(name, "enable") || name == "create" {
			on = true
		}
	}
	if q.On {
		return on
	}
	return off
}

// hasKeysBelow reports whether templates read a key as a map, or range over it.
func (c Chart) hasKeysBelow(keys []string) bool {
	return slices.ContainsFunc(c.Readers(keys), func(r usage.Reader) bool {
		names, _ := r.Trace().Keys(r.Sees)
		return len(names) > 0 || r.Trace().Names(append(slices.Clip(r.Sees), template.AnyItem))
	})
}

// IsMadeUp reports whether a trial has to guess at a value, or take one away, to meet a requirement.
// For a switch it need not.
func (c Chart) IsMadeUp(base *render.Result, q usage.Requirement) bool {
	if q.API != "" || q.Equals != nil {
		return false
	}
	_, isSwitch := c.Value(base, q.Keys).(bool)
	return !isSwitch && !q.OnIfUnset
}

// WithoutCollections returns the routes that ask for no made-up list or map. Lines behind those mostly pass the
// user's own items on, and refuse a guess at them.
func (c Chart) WithoutCollections(base *render.Result, routes Group) Group {
	return slices.DeleteFunc(slices.Clone(routes), func(r usage.Route) bool {
		unmet := c.Unmet(base, r.Requires)
		return slices.ContainsFunc(unmet, func(q usage.Requirement) bool {
			return c.isCollection(base, q.Keys) && !isImplied(q, unmet)
		})
	})
}

func (c Chart) isCollection(base *render.Result, keys []string) bool {
	switch c.Value(base, keys).(type) {
	case []any, map[string]any:
		return true
	case nil:
		return c.hasKeysBelow(keys)
	}
	return false
}

// asTypeOf converts a literal of a template, which may have compared it with the text of a value.
func asTypeOf(current, literal any) any {
	text := fmt.Sprint(literal)
	_, isText := current.(string)
	_, isBool := current.(bool)
	number, notNumber := strconv.ParseFloat(text, 64)
	switch {
	case isBool && (text == "true" || text == "false"):
		return text == "true"
	case isText || notNumber != nil:
		return text
	}
	return number
}

// Describe returns the values that a trial sets for its routes in one template, as in "backup.enabled=true".
// With no route in that template, it returns those of all routes.
func (c Chart) Describe(base *render.Result, group Group, template string) (values []string) {
	own := slices.DeleteFunc(slices.Clone(group), func(r usage.Route) bool { return r.Template != template })
	if len(own) == 0 {
		own = group
	}
	for _, q := range c.Unmet(base, own.Requirements()) {
		switch {
		case q.API != "":
			values = append(values, "the API "+q.API)
		case q.Equals != nil:
			values = append(values, q.String())
		default:
			values = append(values, describe(q, c.sample(base, q)))
		}
	}
	return values
}

func describe(q usage.Requirement, value any) string {
	if _, isSwitch := value.(bool); isSwitch {
		return q.String()
	}
	if q.On {
		return fieldpath.Path(q.Keys).String() + " set"
	}
	return fieldpath.Path(q.Keys).String() + " empty"
}
