package pins

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// Move returns the new content of every file that changes when the pin moves
// to version, and what is left to do or to look at, such as `go mod tidy`. It leaves
// vendor places to [Project.VendorRequests], and image places to the next render.
func (p Project) Move(name, version string) (map[string][]byte, []finding.Finding, error) {
	pin, err := p.lookUp(name)
	if err != nil {
		return nil, nil, err
	}
	return pin.move(version)
}

// mover is one move of a pin.
type mover struct {
	*pin
	to version
	// suffixes are those that belong to the version rather than to one place's spelling.
	suffixes []string
	notes    []finding.Finding
}

func (p *pin) move(to string) (map[string][]byte, []finding.Finding, error) {
	if !config.IsExactVersion(to) {
		return nil, nil, &finding.Problem{Cause: fmt.Sprintf("pin %s cannot move to %q, which is not one exact version", p.name, to), Fix: "write it as in 1.2.3"}
	}
	m := mover{pin: p, to: parseVersion(to)}
	for i, s := range p.allSites() {
		if i == 0 || s.place.Vendor != "" || s.place.GoMod != "" {
			m.suffixes = append(m.suffixes, s.version.suffix)
		}
	}
	for _, pass := range []func(*site) error{m.moveSite, m.readBack} {
		if err := m.eachSite(pass); err != nil {
			return nil, nil, err
		}
	}
	files := map[string][]byte{}
	for _, file := range slices.Sorted(maps.Keys(p.edited)) {
		old, err := fs.ReadFile(p.FS, file)
		if err != nil {
			return nil, nil, err
		}
		if !bytes.Equal(textfile.Encode(textfile.Decode(old), old), old) {
			return nil, nil, &finding.Problem{File: file, Cause: "the file is not in the encoding that its byte order mark names", Fix: "save it as UTF-8"}
		}
		files[file] = textfile.Encode(p.edited[file], old)
		if path.Base(file) == "go.mod" {
			m.notes = append(m.notes, p.finding(finding.Info, &finding.Problem{File: file, Cause: file + " changed, and go.sum has not", Fix: tidy(file)}))
		}
	}
	return files, m.notes, nil
}

func tidy(file string) string {
	if dir := path.Dir(file); dir != "." {
		return "run `go mod tidy` in " + dir
	}
	return "run `go mod tidy`"
}

// eachSite visits the sites in files. Each place is read anew, since several may share a file.
func (m *mover) eachSite(visit func(*site) error) error {
	var errs []error
	for i := range m.places {
		if place := &m.places[i]; place.Vendor == "" && place.Image == "" {
			for _, s := range slices.Backward(m.sites(place)) {
				if !m.movesWithUpstream(s.file) {
					errs = append(errs, visit(&s))
				}
			}
		}
	}
	return errors.Join(errs...)
}

// movesWithUpstream reports whether file lies in a tree that this move replaces; the check judges it afterwards.
func (m *mover) movesWithUpstream(file string) bool {
	owner := m.Config.Owner(file)
	return owner != nil && slices.ContainsFunc(m.places, func(place config.Place) bool { return place.Vendor == owner.Name })
}

func (m *mover) moveSite(s *site) error {
	if s.problem != nil && !s.misfit {
		return s.problem
	}
	target := m.target(s)
	if s.with(target.text) == s.written || s.version.isPseudo() && m.agree(s, m.to, false) {
		return nil
	}
	if problem := m.obstacle(s, target); problem != nil {
		return problem
	}
	text, err := m.read(s.file)
	if err == nil {
		text, err = s.write(text, s.with(target.text))
	}
	if err != nil {
		return err
	}
	m.edited[s.file] = text
	m.note(s, target)
	return nil
}

// target returns the version that s should hold. A place that compares minors
// keeps its own shape, as in 1.33, 1.33.x or 1.24-alpine, and stays while its minor does.
func (m *mover) target(s *site) version {
	to, have := m.to, s.version
	if m.kubernetes {
		to = to.withMajorOf(have)
	}
	if !s.place.Minor() || len(have.numbers) < 2 || len(to.numbers) < 2 {
		return to
	}
	if m.agree(s, to, true) && (s.place != &m.places[0] || len(to.numbers) < 3) {
		return have
	}
	numbers, suffix := slices.Clone(have.numbers), have.suffix
	for i := range numbers {
		if i >= len(to.numbers) && numbers[i] != "x" {
			numbers[i] = "0"
		} else if numbers[i] != "x" {
			numbers[i] = to.numbers[i]
		}
	}
	if suffix == "" || have.isPrerelease() {
		if suffix = ""; len(numbers) > 2 && numbers[2] != "x" {
			suffix = to.suffix
		}
	}
	return parseVersion(strings.Join(numbers, ".") + suffix)
}

// obstacle says why writing target would lose something or leave the place wrong.
func (m *mover) obstacle(s *site, target version) *finding.Problem {
	have := s.version
	byHand := fmt.Sprintf("move it to %s by hand, then run the bump again", target.text)
	refuse := func(why, fix string) *finding.Problem {
		return s.refuse(fmt.Sprintf("pin %s: %s is %s and %s", m.name, s.label, s.written, why), fix)
	}
	switch owner := m.Config.Owner(s.file); {
	case owner != nil:
		return refuse("lies in the vendored tree of "+owner.Name, fmt.Sprintf("move it to %s by hand, run `chartkit capture %s`, then run the bump again", target.text, owner.Name))
	case s.held == heldByDigest:
		return refuse(s.held, fmt.Sprintf("write the tag and the digest of %s by hand, then run the bump again", target.text))
	case s.held != "":
		return refuse(s.held, byHand)
	case len(have.numbers) == 0 && len(target.numbers) > 0:
		return refuse("is not spelt like a version", "say with `format:` what stands around the version, or "+byHand)
	case len(have.numbers) > 0 && len(target.numbers) == 0 && !isCommit(target.text):
		return refuse("cannot become "+target.text, "name a version as in 1.2.3")
	case have.suffix != "" && have.suffix != target.suffix && !have.isPrerelease() && !slices.Contains(m.suffixes, have.suffix):
		return refuse("would lose its "+have.suffix, fmt.Sprintf("give the place `format: %q`, or %s", config.Placeholder+have.suffix, byHand))
	case len(target.numbers) == 2 && len(have.numbers) > 2 && slices.ContainsFunc(m.places, func(p config.Place) bool { return p.Minor() }):
		return refuse("needs a full version", fmt.Sprintf("name one, as in `chartkit bump %s %s.0`", m.name, m.to.text))
	}
	return nil
}

func isCommit(text string) bool {
	return len(text) >= 7 && strings.Trim(text, "0123456789abcdef") == ""
}

// note warns of a write that may not be what the user wants.
func (m *mover) note(s *site, target version) {
	var cause, fix string
	switch {
	case s.doubt != "":
		cause, fix = s.doubt, "make sure that this version exists there, and holds the changes that you need"
	case s.version.isPseudo() && !target.isPseudo():
		cause, fix = "named a commit", "make sure that the release holds that commit"
	case s.place.Minor() && s.place != &m.places[0] && len(target.numbers) > 2 && target.numbers[2] != "x":
		cause, fix = "has patch releases of its own", "make sure that this one exists; any of the same minor passes"
	default:
		return
	}
	m.notes = append(m.notes, m.finding(finding.Warning, s.refuse(fmt.Sprintf("%s moved from %s to %s, but %s", s.label, s.written, s.with(target.text), cause), fix)))
}

// readBack catches two places that claim the same bytes, and a version that its place cannot hold.
func (m *mover) readBack(s *site) error {
	if s.problem == nil && m.agree(s, m.to, false) {
		return nil
	}
	return s.refuse(fmt.Sprintf("pin %s: %s would not read as %s after the move", m.name, s.label, m.to.text),
		"check the version, and that no other place describes the same text in another way")
}
