// Package finding describes what a check or a bump has to say, and errors that point at a place in a user's file.
//
// A finding is data. Code tells findings apart by check, cause, object and field, and never by their text.
// The whole sentence is made last, by [Finding.Sentence].
package finding

import (
	"cmp"
	"slices"
)

// Severity says whether a finding fails the run.
type Severity string

// Only Error fails a run. Off appears in the config alone.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
	Off     Severity = "off"
)

// Cause tells the findings of one check apart, as "immutable-field" does. The package that finds it names it.
type Cause string

// Finding is one thing to fix or to know. Its JSON form is a public contract.
type Finding struct {
	Check string `json:"check"`
	// Severity may be left empty by a check: the config or the check's default fills it.
	Severity Severity `json:"severity"`
	// File is relative to the config, with slashes.
	File string `json:"file"`
	// Line starts at 1; 0 means the whole file.
	Line int `json:"line"`

	// Cause is also the name of a merge rule, or of the reason for a conflict.
	Cause Cause `json:"rule,omitempty"`
	// Subject is the object's name, the values key or the patch that `ignore` can excuse.
	Subject string `json:"subject,omitempty"`
	// Version is that of the chart that owns the subject, so that `ignore` can excuse NAME@VERSION.
	Version string `json:"version,omitempty"`
	// Objects are the rendered objects that show the cause. A check gives one finding for each object,
	// and those with one cause are joined afterwards.
	Objects []Object `json:"objects,omitempty"`
	// Field is the path of the field in the objects. From and To are its values, where a change is the cause.
	Field string `json:"field,omitempty"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
	// Profiles is set where the default render does not show the cause, and Helm where only one Helm does.
	Profiles []string `json:"profiles,omitempty"`
	Helm     int      `json:"helm,omitempty"`
	// Values are the trial values that show the cause, where no profile does, as in "backup.enabled=true".
	Values []string `json:"values,omitempty"`

	// Message says the cause in one line, without the profiles. With Objects, it continues a sentence that
	// starts with one of them, as in "has no name".
	Message string `json:"message"`
	// Detail is preformatted text, such as a short diff.
	Detail string `json:"detail,omitempty"`
	// Fix is the command or edit that fixes it.
	Fix string `json:"fix"`
	// Step is a command that users of the chart must run before they upgrade. Fix mentions it too.
	Step string `json:"step,omitempty"`
	// Accept is the entry of the check's `ignore` for a finding that a project may decide to live with.
	Accept string `json:"accept,omitempty"`
	// Edits would close a gap in a patch.
	Edits []Edit `json:"-"`

	// JoinKey, if set, is compared in place of Message when findings with one cause are joined.
	JoinKey string `json:"-"`
	// Stored marks what an earlier bump left open, and Implied what only renders with values of chartkit's choice show.
	Stored, Implied bool `json:"-"`
}

// Object names a rendered object.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Subchart is the path of keys below which the values of the object's chart are, and empty for the top chart.
	Subchart string `json:"subchart,omitempty"`
	// File and Line are where its template shows the cause, and Step is its own [Finding.Step]. They are set where
	// a finding has several objects.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Step string `json:"step,omitempty"`
	// Member is the template's name inside an archive, since a finding's file is then the archive.
	Member string `json:"-"`
}

// Failed reports whether any finding is an error.
func Failed(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error })
}

// Compare orders findings by check, file and line. It returns 0 for two that say the same.
func Compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Check, b.Check),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		slices.CompareFunc(a.Objects, b.Objects, compareObjects),
		cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Detail, b.Detail),
		cmp.Compare(a.Subject, b.Subject),
		cmp.Compare(a.Fix, b.Fix),
		cmp.Compare(a.Severity, b.Severity),
		slices.Compare(a.Profiles, b.Profiles),
		cmp.Compare(a.Helm, b.Helm),
	)
}

func compareObjects(a, b Object) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Subchart, b.Subchart), cmp.Compare(a.Member, b.Member))
}

// Same reports whether another finding says the same as f.
func (f Finding) Same(other Finding) bool { return Compare(f, other) == 0 }

// Sorted returns findings by check, file and line, without repeats.
func Sorted(findings []Finding) []Finding {
	return slices.CompactFunc(slices.SortedFunc(slices.Values(findings), Compare), Finding.Same)
}

// Steps returns the commands to run before upgrading, for all objects of the finding.
func (f Finding) Steps() (steps []string) {
	for _, o := range f.Objects {
		if o.Step != "" {
			steps = append(steps, o.Step)
		}
	}
	if steps == nil && f.Step != "" {
		return []string{f.Step}
	}
	return steps
}

// KindAndName returns Kind/name for a finding whose subject is an object, or "".
func (f Finding) KindAndName() string {
	if len(f.Objects) == 0 || f.Objects[0].Name != f.Subject {
		return ""
	}
	return f.Objects[0].Kind + "/" + f.Subject
}
