package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/text/suggest"
)

// ValidateSettings refuses entries below `checks:` that name no check that can be set.
func ValidateSettings(cfg *config.Config) error {
	known := Names(All())
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(cfg.Checks)) {
		problem := &finding.Problem{File: config.FileName, Line: cfg.Checks[name].Line}
		switch {
		case !slices.Contains(known, name):
			problem.Cause, problem.Fix = fmt.Sprintf("unknown check %q", name), suggest.Hint(name, known)
		case name == finding.PatchConflict:
			problem.Cause, problem.Fix = "a conflict always stops a bump, so "+name+" has no settings", "remove the line"
		default:
			continue
		}
		errs = append(errs, problem)
	}
	return errors.Join(errs...)
}

// settle drops the findings that the config excuses, and gives the others their severity.
func settle(cfg *config.Config, findings []finding.Finding) []finding.Finding {
	checks := map[string]Check{}
	for _, c := range All() {
		checks[c.Name] = c
	}
	kept := unexcused(cfg, findings)
	for i := range kept {
		f := &kept[i]
		f.Severity = severity(f.Severity, checks[f.Check].Default, cfg.Checks[f.Check].Severity)
		if f.Accept != "" || checks[f.Check].Reads == TwoVersions && len(f.Objects) > 0 {
			f.Accept = excuseFor(*f)
		}
	}
	return finding.Sorted(kept)
}

// severity lets the config decide, but for a finding that is milder than its check's others: that one stays so.
func severity(stated, byDefault, configured finding.Severity) finding.Severity {
	rank := map[finding.Severity]int{finding.Info: 1, finding.Warning: 2, finding.Error: 3}
	if stated != "" && (configured == "" || rank[stated] < rank[byDefault]) {
		return stated
	}
	return cmp.Or(configured, byDefault)
}

// join makes one finding of those that differ only in their object.
func join(findings []finding.Finding) (joined []finding.Finding) {
	type cause struct {
		check, field, message, detail, fix string
		cause                              finding.Cause
		severity                           finding.Severity
	}
	first := map[cause]int{}
	for _, f := range finding.Sorted(findings) {
		key := cause{f.Check, f.Field, cmp.Or(f.JoinKey, f.Message), f.Detail, f.Fix, f.Cause, f.Severity}
		if f.Step != "" {
			key.fix = "" // each object has a step of its own, which the fix repeats
		}
		if i, known := first[key]; known && len(f.Objects) > 0 && isJoinable(joined[i], f) {
			joined[i] = withObjectsOf(joined[i], f)
		} else {
			first[key], joined = len(joined), append(joined, f)
		}
	}
	return joined
}

// isJoinable keeps apart what is said of two patches: each is dealt with by itself.
func isJoinable(a, b finding.Finding) bool {
	isAboutObject := func(f finding.Finding) bool {
		return len(f.Objects) > 0 && (f.Subject == "" || f.Subject == f.Objects[0].Name)
	}
	return isAboutObject(a) && isAboutObject(b) || len(a.Objects) > 0 && a.Subject == b.Subject && a.File == b.File
}

func withObjectsOf(f, other finding.Finding) finding.Finding {
	located := func(f finding.Finding) []finding.Object {
		objects := slices.Clone(f.Objects)
		if len(objects) == 1 && objects[0].File == "" {
			objects[0].File, objects[0].Line, objects[0].Step = f.File, f.Line, f.Step
		}
		return objects
	}
	f.Objects = located(f)
	for _, o := range located(other) {
		isSame := func(known finding.Object) bool { return known.String() == o.String() && known.Namespace == o.Namespace }
		if !slices.ContainsFunc(f.Objects, isSame) {
			f.Objects = append(f.Objects, o)
		}
	}
	if accepted := strings.Split(f.Accept, ", "); other.Accept != "" && !slices.Contains(accepted, other.Accept) {
		f.Accept += ", " + other.Accept
	}
	if f.Profiles == nil || other.Profiles == nil {
		f.Profiles = nil
	} else {
		f.Profiles = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Profiles, other.Profiles))))
	}
	if f.Helm != other.Helm {
		f.Helm = 0
	}
	return f
}

// inOrder sorts findings as the table does their checks.
func inOrder(findings []finding.Finding) []finding.Finding {
	names := Names(All())
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Compare(slices.Index(names, a.Check), slices.Index(names, b.Check))
	})
	return findings
}
