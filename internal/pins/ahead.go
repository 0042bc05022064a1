package pins

import "slices"

// Ahead returns a place of the pin that holds a later version than the given one,
// and that version. Both are empty where moving the pin would be no downgrade.
func (p Project) Ahead(name, version string) (place, later string) {
	pin, to := p.pin(name, p.Config.Pins[name]), parseVersion(version)
	sites := pin.allSites()
	if i := slices.IndexFunc(sites, func(s site) bool {
		have := s.version
		if pin.kubernetes {
			have = have.withMajorOf(to)
		}
		return s.problem == nil && !pin.agree(&s, to, false) && have.isNewerThan(to)
	}); i >= 0 {
		return sites[i].position(), sites[i].version.release()
	}
	return "", ""
}
