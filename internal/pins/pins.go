// Package pins checks that every place of a pin holds one version, and moves them together.
//
// Invariants:
//   - A place that matches nothing fails, in a check and in a move.
//   - A move changes the version and no other byte, and is read back before it is returned.
//   - A move that could leave a place wrong is refused whole.
//   - Files are read through an [fs.FS]; nothing is written.
package pins

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/chartkit/chartkit/internal/pins/gomod"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/suggest"
)

// Image is one image in a render. File and Line are those of its template.
type Image struct {
	Repository, Tag, File string
	Line                  int
	Profile               string
}

// Project is all that places are read from.
type Project struct {
	FS     fs.FS
	Config *config.Config
	Images []Image
	// Unrendered says that Images is incomplete, so nothing is said of image places.
	Unrendered bool
}

// pin is one pin of a project, with the edits made so far.
type pin struct {
	Project
	name   string
	places []config.Place
	edited map[string][]byte
	// kubernetes says that v0.N and 1.N are one version, since a k8s.io module is among the places.
	kubernetes bool
}

func (p Project) pin(name string, places []config.Place) *pin {
	kubernetes := slices.ContainsFunc(places, func(place config.Place) bool { return gomod.IsStaging(place.GoMod) })
	return &pin{Project: p, name: name, places: places, edited: map[string][]byte{}, kubernetes: kubernetes}
}

func (p Project) names() []string { return slices.Sorted(maps.Keys(p.Config.Pins)) }

func (p Project) lookUp(name string) (*pin, error) {
	places := p.Config.Pins[name]
	if len(places) == 0 {
		return nil, &finding.Problem{Cause: fmt.Sprintf("no pin is called %q", name), Fix: suggest.Hint(name, p.names())}
	}
	return p.pin(name, places), nil
}

// Check is the pin check.
func (p Project) Check() []finding.Finding {
	var findings []finding.Finding
	for _, name := range p.names() {
		findings = append(findings, p.pin(name, p.Config.Pins[name]).check()...)
	}
	return findings
}

func (p *pin) check() []finding.Finding {
	sites := p.allSites()
	var findings []finding.Finding
	var first, firstExact *site
	for i := range sites {
		s := &sites[i]
		problem := s.problem
		switch {
		case problem != nil:
		case first != nil && !p.agree(s, first.version, first.place.Minor()):
			problem = p.disagreement(s, first, sites)
		case firstExact != nil && !p.agree(s, firstExact.version, false):
			problem = p.disagreement(s, firstExact, sites)
		case s.place.Minor():
			first = cmp.Or(first, s)
		default:
			first, firstExact = cmp.Or(first, s), cmp.Or(firstExact, s)
		}
		if problem != nil {
			f := p.finding("", problem)
			f.Detail = table(sites)
			findings = append(findings, f)
		}
	}
	return findings
}

func (p *pin) finding(severity finding.Severity, problem *finding.Problem) finding.Finding {
	return finding.Finding{
		Check: finding.Pin, Severity: severity, Subject: p.name,
		File: problem.File, Line: problem.Line, Message: "pin " + p.name + ": " + problem.Cause, Fix: problem.Fix,
	}
}

func (p *pin) disagreement(s, reference *site, all []site) *finding.Problem {
	fix := fmt.Sprintf("run `chartkit bump %s %s`", p.name, reference.version.release())
	switch extra, isExtended := strings.CutPrefix(s.version.text, reference.version.text); {
	case s.place.Image != "" && !slices.ContainsFunc(all, func(other site) bool { return other.place.Image == "" && !p.agree(&other, reference.version, false) }):
		// Every other place agrees, so a bump would not reach this tag.
		fix = "set the image's tag in the values, and make that key a place of the pin"
	case isExtended && strings.HasPrefix(extra, "-") && !s.version.isPrerelease():
		fix = fmt.Sprintf("give the place `format: %q`, or remove the suffix", config.Placeholder+extra)
	case p.agree(s, reference.version, true) && len(s.version.numbers) != len(reference.version.numbers):
		fix = "give the shorter place `compare: minor`, or " + fix
	case s.version.isNewerThan(reference.version):
		fix = fmt.Sprintf("run `chartkit bump %s %s` to move all to this version, or set it back", p.name, s.version.release())
	}
	return s.refuse(fmt.Sprintf("%s is %s, but %s is %s in %s", s.label, s.written, reference.label, reference.written, reference.position()), fix)
}

// table shows every place and its value.
func table(sites []site) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, s := range sites {
		fmt.Fprintf(w, "%s\t%s\t%s\n", cmp.Or(s.written, "(none)"), s.position(), s.label)
	}
	w.Flush()
	return text.String()
}

// Reference returns the version at the pin's first place, without its format or a leading v.
// Where that place compares minors, it is the version of an exact place that agrees with it, if there is one.
func (p Project) Reference(name string) (string, error) {
	pin, err := p.lookUp(name)
	if err != nil {
		return "", err
	}
	reference, err := pin.reference()
	if err != nil {
		return "", err
	}
	return reference.version.release(), nil
}

func (p *pin) reference() (*site, error) {
	sites := p.sites(&p.places[0])
	if len(sites) == 0 {
		return nil, p.atConfig(&p.places[0], "its first place is an image, and the charts do not render", "name a version, or mend the render").problem
	}
	first := &sites[0]
	for i := range sites {
		if s := &sites[i]; s.problem != nil {
			return nil, s.problem
		} else if !p.agree(s, first.version, false) {
			return nil, s.refuse(fmt.Sprintf("the first place of pin %s holds both %s and %s", p.name, first.written, s.written), "name the version to move to")
		}
	}
	if first.place.Minor() {
		for _, s := range p.allSites() {
			if s.problem == nil && !s.place.Minor() && p.agree(first, s.version, true) {
				return &s, nil
			}
		}
	}
	return first, nil
}
