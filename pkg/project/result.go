package project

import (
	"io"
	"slices"

	"github.com/chartkit/chartkit/internal/report"
)

// Result is what a command found and did.
type Result report.Sealed

func result(r *report.Report, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	return new(Result(report.Seal(r))), nil
}

func (r *Result) report() *report.Report { return report.Sealed(*r).Report() }

// OK reports whether no finding is an error.
func (r *Result) OK() bool { return r.report().OK }

// Conflicted reports whether a patch met a conflict, which a person resolves before `chartkit bump --continue`.
func (r *Result) Conflicted() bool { return r.report().Conflicted() }

// Changed returns the files that were written or deleted, or that would be in a dry run.
func (r *Result) Changed() []string { return slices.Clone(r.report().Changed) }

// Severity says whether a finding fails the command.
type Severity string

// Only Error fails a command.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Finding is one thing to fix or to know.
type Finding struct {
	// Check is the name of the check, such as "upgrade".
	Check    string
	Severity Severity
	// File is relative to chartkit.yaml, with slashes. Line starts at 1, and is 0 for a whole file.
	File string
	Line int
	// Subject is the object, values key or patch that the finding is about, if any.
	Subject string
	// Message is one line, and Detail is preformatted text such as a short diff.
	Message, Detail string
	// Fix is the command or the edit that resolves it.
	Fix string
}

// Findings returns the findings by check, file and line.
func (r *Result) Findings() []Finding {
	var all []Finding
	for _, f := range r.report().Findings {
		all = append(all, Finding{
			Check: f.Check, Severity: Severity(f.Severity), File: f.File, Line: f.Line,
			Subject: f.Subject, Message: f.Message, Detail: f.Detail, Fix: f.Fix,
		})
	}
	return all
}

// Move is a vendor entry's change of version.
type Move struct {
	Name, From, To string
}

// Moves returns the vendor entries that a bump took on, including any that met a conflict.
func (r *Result) Moves() []Move {
	var all []Move
	if bump := r.report().Bump; bump != nil {
		for _, m := range bump.Vendor {
			all = append(all, Move{m.Name, m.From, m.To})
		}
	}
	return all
}

// WriteText writes what the command prints by default.
func (r *Result) WriteText(w io.Writer) error { return r.report().Text(w, false) }

// WriteMarkdown writes a report for a pull request.
func (r *Result) WriteMarkdown(w io.Writer) error { return r.report().Markdown(w) }

// WriteJSON writes the whole result, as --format json does.
func (r *Result) WriteJSON(w io.Writer) error { return r.report().JSON(w) }
