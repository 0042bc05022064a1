package pins

import (
	"slices"

	"github.com/chartkit/chartkit/internal/text/versions"
)

// Ahead returns a place of the pin that holds a later version than the given one,
// and that version. Both are empty where moving the pin would be no downgrade.
func (p Project) Ahead(name, version string) (place, later string) {
	pin, to := p.pin(name, p.Config.Pins[name]), versions.Parse(version)
	// Of the modules that move along, only a later minor counts: a later patch release is left as it is.
	for _, place := range slices.Concat(pin.places, comparingMinors(pin.releasedTogether())) {
		for _, s := range pin.sites(&place) {
			have := pin.comparableTo(s.version.Release(), to)
			if s.problem == nil && place.Writable() && !pin.agree(&s, to, false) && have.IsNewerThan(to.Release()) {
				return s.position(), s.version.Release().Text
			}
		}
	}
	return "", ""
}
