// Package report holds what a command has to say, and writes it for people and machines.
//
// The JSON form is a public contract: fields are added, never renamed. Text that
// comes from users' files stays text in every format.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/chartkit/chartkit/internal/report/finding"
)

// Report is the result of one command.
type Report struct {
	OK bool `json:"ok"`
	// Error says why the command could not run.
	Error    string            `json:"error,omitempty"`
	Findings []finding.Finding `json:"findings"`
	// Actions says in sentences what was done.
	Actions []string `json:"actions,omitempty"`
	// Changed lists the files that were written or deleted, or that would be in a dry run.
	Changed []string `json:"changed,omitempty"`

	Bump     *Bump      `json:"bump,omitempty"`
	Status   []Status   `json:"status,omitzero"`
	Outdated []Outdated `json:"outdated,omitzero"`
	Images   []string   `json:"images,omitzero"`
	Diff     string     `json:"diff,omitempty"`
	Version  string     `json:"version,omitempty"`

	// Summary is the closing line.
	Summary string `json:"summary,omitempty"`
	// Next lists what a person should do now.
	Next []string `json:"next,omitempty"`
}

// Bump is what a bump did, and what follows from it.
type Bump struct {
	DryRun  bool           `json:"dryRun"`
	Vendor  []Move         `json:"vendor,omitempty"`
	Pins    []PinMove      `json:"pins,omitempty"`
	Images  []ImageChange  `json:"images,omitempty"`
	Objects []ObjectChange `json:"objects,omitempty"`
}

// Move is one vendored tree's change of version.
type Move struct {
	Name    string       `json:"name"`
	From    string       `json:"from"`
	To      string       `json:"to"`
	Patches []Patch      `json:"patches,omitempty"`
	Values  ValueChanges `json:"values,omitzero"`
}

// Patch says what became of one patch.
type Patch struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// ValueChanges lists keys of a chart's values.yaml. Orphaned ones are the parent's overrides of removed keys.
type ValueChanges struct {
	Added    []string `json:"added,omitempty"`
	Removed  []string `json:"removed,omitempty"`
	Reshaped []string `json:"reshaped,omitempty"`
	Orphaned []string `json:"orphaned,omitempty"`
	// Changed lists the keys that have another default.
	Changed []DefaultChange `json:"changed,omitempty"`
}

// DefaultChange is a key of values.yaml with a new default. The values are text for display, without secrets.
type DefaultChange struct {
	Key  string `json:"key"`
	From string `json:"from"`
	To   string `json:"to"`
	// Override is the project's own value, which hides the change from every render, and OverriddenIn its file.
	Override     string `json:"override,omitempty"`
	OverriddenIn string `json:"overriddenIn,omitempty"`
}

// PinMove is a pin's new version, and the files that were edited for it.
type PinMove struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Files   []string `json:"files,omitempty"`
}

// ImageChange is a rendered image that came, went or got another tag. From or To may be empty.
type ImageChange struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// ObjectChange is a rendered object that was added, removed or changed.
type ObjectChange struct {
	Change    string   `json:"change"`
	Kind      string   `json:"kind"`
	Namespace string   `json:"namespace,omitempty"`
	Name      string   `json:"name"`
	Fields    []string `json:"fields,omitempty"`
}

// Status is the state of one vendored tree.
type Status struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Path    string   `json:"path"`
	State   string   `json:"state"`
	Patches []string `json:"patches,omitempty"`
	Edited  []string `json:"edited,omitempty"`
	// Effects is filled in by `status NAME`.
	Effects []PatchEffect `json:"effects,omitempty"`
}

// PatchEffect is what one patch does to the rendered objects.
type PatchEffect struct {
	Name  string   `json:"name"`
	Files []string `json:"files,omitempty"`
	// State is effective, conditional, needed, none or unknown. Note says the same in a sentence.
	State   string   `json:"state"`
	Note    string   `json:"note"`
	Changes []string `json:"changes,omitempty"`
}

// Outdated compares a vendored version with its source. An empty version means none is newer.
type Outdated struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Patch is the newest version with the same major and minor numbers.
	Patch  string `json:"patch"`
	Latest string `json:"latest"`
	Error  string `json:"error,omitempty"`
}

// Conflicted reports whether a conflict needs a person.
func (r *Report) Conflicted() bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Check == finding.PatchConflict })
}

// Say adds an action.
func (r *Report) Say(format string, args ...any) {
	r.Actions = append(r.Actions, fmt.Sprintf(format, args...))
}

// JSON writes the report as one object.
func (r *Report) JSON(w io.Writer) error {
	whole := *r
	whole.Findings = append([]finding.Finding{}, r.Findings...)
	return writeJSON(w, whole)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun == "patch":
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
