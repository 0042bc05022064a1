package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/suggest"
)

// CheckSetting changes how one check's findings count.
type CheckSetting struct {
	Line     int
	Severity finding.Severity `yaml:"severity" enum:"off,warning,error" doc:"How a finding of this check counts."`
	Ignore   []string         `yaml:"ignore" doc:"Object names, values keys or files to excuse; * matches any text."`
}

func (*CheckSetting) scalars() []any       { return []any{"off", "warning", "error"} }
func (s *CheckSetting) setScalar(v string) { s.Severity = finding.Severity(v) }

func (c *Config) validateChecks() error {
	var known []string
	for _, check := range finding.Checks() {
		known = append(known, check.Name)
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(c.Checks)) {
		switch line := c.Checks[name].Line; {
		case !slices.Contains(known, name):
			errs = append(errs, problem(line, fmt.Sprintf("unknown check %q", name), suggest.Hint(name, known)))
		case name == finding.PatchConflict:
			errs = append(errs, problem(line, "a conflict always stops a bump, so "+name+" has no settings", "remove the line"))
		}
	}
	return errors.Join(errs...)
}

// Enabled reports whether the check runs.
func (c *Config) Enabled(check string) bool {
	return c.Checks[check].Severity != finding.Off
}

// Judge gives findings their severity, drops the excused ones, and sorts the rest.
// A finding that its check marked as a mere warning or note is never raised.
func (c *Config) Judge(findings []finding.Finding) []finding.Finding {
	var kept []finding.Finding
	for _, f := range findings {
		setting := c.Checks[f.Check]
		if !c.Enabled(f.Check) || slices.ContainsFunc(setting.Ignore, func(pattern string) bool { return excuses(pattern, f) }) {
			continue
		}
		check, _ := finding.Lookup(f.Check)
		f.Severity = cmp.Or(f.Severity, setting.Severity, check.Default)
		kept = append(kept, f)
	}
	return finding.Sorted(kept)
}

// excuses matches a subject, a values key below it, or a file.
func excuses(pattern string, f finding.Finding) bool {
	subject, _ := path.Match(pattern, f.Subject)
	file, _ := path.Match(pattern, f.File)
	below := f.Check == finding.UnusedValue || f.Check == finding.StaleOverride || f.Check == finding.Values
	return file || f.Subject != "" && (subject || pattern == f.Subject || below && strings.HasPrefix(f.Subject, pattern+"."))
}
