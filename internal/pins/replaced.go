package pins

import "github.com/chartkit/chartkit/internal/text/versions"

// Value is the version that is written at one place of a pin.
type Value struct {
	File    string `json:"file"`
	Line    int    `json:"-"`
	Version string `json:"version"`
}

// Replaced returns the values that moving the named pin to version would overwrite.
func (p Project) Replaced(name, version string) []Value {
	pin, to := p.pin(name, p.Config.Pins[name]), versions.Parse(version)
	var values []Value
	for _, s := range pin.allSites() {
		if s.problem == nil && s.place.Writable() && !pin.agree(&s, to, false) {
			values = append(values, Value{s.file, s.line, s.written})
		}
	}
	return values
}
