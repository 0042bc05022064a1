package config

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/text/safepath"
)

// cleanPath normalises an optional path in place, and refuses one that leaves its folder.
func cleanPath(p *string, line int, key string) error {
	if *p == "" {
		return nil
	}
	*p = path.Clean(strings.ReplaceAll(*p, `\`, "/"))
	if *p == "." {
		return nil
	}
	if err := safepath.Validate(*p); err != nil {
		return problem(line, fmt.Sprintf("%s: %v", key, err), "name a path below the folder of "+FileName)
	}
	return nil
}

// Within reports whether name is dir or lies below it. It ignores case, as some file systems do.
func Within(name, dir string) bool {
	return dir == "." || strings.HasPrefix(strings.ToLower(name)+"/", strings.ToLower(dir)+"/")
}

// Parent returns the listed chart that has v as a subchart, or nil.
func (c *Config) Parent(v *Vendor) *Chart {
	for i := range c.Charts {
		if path.Dir(v.Path) == path.Join(c.Charts[i].Path, "charts") {
			return &c.Charts[i]
		}
	}
	return nil
}

// Owner returns the entry whose tree holds the file, or nil.
func (c *Config) Owner(file string) *Vendor {
	for i := range c.Vendor {
		if Within(file, c.Vendor[i].Path) {
			return &c.Vendor[i]
		}
	}
	return nil
}

// IsUnused reports whether nothing in the config has a use for the folder.
func (c *Config) IsUnused(dir string) bool {
	return dir != "" && c.Owner(dir) == nil && c.overlap(&Vendor{Path: dir}) == "" &&
		!slices.ContainsFunc(c.Charts, func(chart Chart) bool { return chart.Path == dir })
}

// validateLayout refuses a tree whose replacement would destroy something else.
func (c *Config) validateLayout() error {
	var errs []error
	for i := range c.Vendor {
		v := &c.Vendor[i]
		if first := c.Entry(v.Name); first != v {
			errs = append(errs, problem(v.Line, fmt.Sprintf("the name %q repeats line %d", v.Name, first.Line), "give each entry its own name"))
		} else if victim := c.overlap(v); victim != "" {
			errs = append(errs, problem(v.Line, fmt.Sprintf("path %q of %s overlaps %s, which vendoring would replace", v.Path, v.Name, victim), "give the entry a folder of its own"))
		} else if err := c.validatePatchFolder(v); err != nil {
			errs = append(errs, err)
		}
	}
	seen := map[string]int{}
	for _, chart := range c.Charts {
		if line, ok := seen[chart.Path]; ok {
			errs = append(errs, problem(chart.Line, fmt.Sprintf("chart %q repeats line %d", chart.Path, line), "list each chart once"))
		}
		seen[chart.Path] = chart.Line
	}
	return errors.Join(errs...)
}

// overlap names what else lives in v's folder, if anything.
func (c *Config) overlap(v *Vendor) string {
	for _, own := range []string{FileName, LockName, StateDir} {
		if Within(own, v.Path) || Within(v.Path, own) {
			return own
		}
	}
	for i := range c.Vendor {
		other := &c.Vendor[i]
		switch {
		case other != v && Within(other.Path, v.Path):
			return "the tree of " + other.Name
		case Within(other.Patches, v.Path) || Within(v.Path, other.Patches):
			return "the patches of " + other.Name
		case !strings.Contains(other.Source, "://") && Within(path.Clean(other.Source), v.Path):
			return "the source of " + other.Name
		}
	}
	for _, chart := range c.Charts {
		if chart.Path != v.Path && Within(chart.Path, v.Path) {
			return "the chart " + chart.Path
		}
		for _, part := range []string{"charts", "templates", "Chart.yaml", "values.yaml"} {
			if strings.EqualFold(path.Join(chart.Path, part), v.Path) {
				return "the chart " + chart.Path
			}
		}
	}
	return ""
}

func (c *Config) validatePatchFolder(v *Vendor) error {
	if Within(v.Patches, StateDir) {
		return problem(v.Line, fmt.Sprintf("patches of %s lie in %s, which git ignores", v.Name, StateDir), "use patches/"+v.Name)
	}
	for i := range c.Vendor {
		if other := &c.Vendor[i]; other.Line < v.Line && strings.EqualFold(other.Patches, v.Patches) {
			return problem(v.Line, fmt.Sprintf("%s and %s share the patch folder %q, so a bump of one would break the other", other.Name, v.Name, v.Patches), "give each its own")
		}
	}
	return nil
}
