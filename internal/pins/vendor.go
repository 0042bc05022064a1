package pins

import (
	"strings"

	"github.com/chartkit/chartkit/internal/project/config"
)

// VendorRequests maps each vendor place of the pin to what its source should resolve
// when the pin moves to version: one version in the place's format, or, where only
// minors count and the minor changes, a range such as 1.33.x. The source decides on a leading v.
func (p Project) VendorRequests(name, version string) (map[string]string, error) {
	pin, err := p.lookUp(name)
	if err != nil {
		return nil, err
	}
	m := mover{pin: pin, to: parseVersion(version)}
	requests := map[string]string{}
	for i := range pin.places {
		place := &pin.places[i]
		if place.Vendor == "" {
			continue
		}
		s := &pin.sites(place)[0]
		target := m.target(s)
		requests[place.Vendor] = s.with(target.text)
		if place.Minor() && i > 0 && place.Format == "" && len(target.numbers) > 2 && !pin.agree(s, m.to, true) {
			requests[place.Vendor] = strings.Join(target.numbers[:2], ".") + ".x"
		}
	}
	return requests, nil
}

// Following is the reverse: it maps each pin that has to move, when a vendor entry
// moves to version, to the pin's new version.
func (p Project) Following(vendor, version string) (map[string]string, error) {
	moves := map[string]string{}
	for _, name := range p.names() {
		pin := p.pin(name, p.Config.Pins[name])
		for i := range pin.places {
			place := &pin.places[i]
			if place.Vendor != vendor {
				continue
			}
			s := valueSite(place, config.FileName, place.Line, version)
			if s.problem != nil {
				return nil, s.problem
			}
			if reference, err := pin.reference(); err == nil && i > 0 && place.Minor() && pin.agree(&s, reference.version, true) {
				continue
			}
			moves[name] = s.version.text
		}
	}
	return moves, nil
}
