package report

// Sealed is a report whose fields code outside this module cannot reach. The Result
// of pkg/project is one, so that only its methods are public API.
type Sealed struct{ report *Report }

// Seal wraps a report.
func Seal(r *Report) Sealed { return Sealed{r} }

// Report returns the report that was wrapped.
func (s Sealed) Report() *Report { return s.report }
