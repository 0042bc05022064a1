package pins

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/chartkit/chartkit/internal/pins/gomod"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
)

const incompatible = "+incompatible"

func moduleSites(place *config.Place, file string, text []byte) ([]site, error) {
	modules, err := gomod.Parse(file, text)
	modules = slices.DeleteFunc(modules, func(m gomod.Module) bool { return m.Path != place.GoMod })
	if len(modules) == 0 {
		return nil, err
	}
	// Of repeated requirements, Go takes the highest.
	m := slices.MaxFunc(modules, func(a, b gomod.Module) int { return semver.Compare(a.Required.Text, b.Required.Text) })
	built := m.Built()
	if built.Text == "" {
		return nil, &finding.Problem{
			File: file, Line: m.Replace.Line,
			Cause: fmt.Sprintf("%s is replaced by the folder %s, which has no version", m.Path, m.Replace.Path),
			Fix:   "remove the replace directive, or the place from " + config.FileName,
		}
	}
	value := strings.TrimSuffix(built.Text, incompatible)
	if m.Path == "toolchain" {
		value = strings.TrimPrefix(value, "go")
	}
	s := valueSite(place, file, built.Line, value)
	if m.Replace != nil && m.Replace.Path != m.Path {
		if s.doubt = "comes from the fork " + m.Replace.Path; s.version.suffix != "" {
			s.held = s.doubt + ", which has versions of its own"
		}
	}
	s.write = func(text []byte, value string) ([]byte, error) {
		word, err := moduleVersion(m, value)
		if err != nil {
			return nil, s.refuse(err.Error(), "name a full version of this module; for another major, change the import paths and the place first")
		}
		for _, old := range slices.Backward(movingWords(m)) {
			written := word
			if old != built {
				written = strings.TrimSuffix(word, s.after) // the format describes the replacement alone
			}
			text = slices.Concat(text[:old.Start], []byte(written), text[old.Start+len(old.Text):])
		}
		return text, nil
	}
	return []site{s}, nil
}

// movingWords returns, in file order, the versions that change together so that a replace still applies.
func movingWords(m gomod.Module) []gomod.Word {
	words := []gomod.Word{m.Built()}
	// v0.0.0 only holds the place of a module that is always replaced.
	if m.Replace != nil && m.Required.Text != "v0.0.0" {
		words = append(words, m.Required)
		if m.Replace.From.Text != "" {
			words = append(words, m.Replace.From)
		}
	}
	slices.SortFunc(words, func(a, b gomod.Word) int { return a.Start - b.Start })
	return words
}

// moduleVersion returns value as go.mod writes it, if Go would accept it for the module.
func moduleVersion(m gomod.Module, value string) (string, error) {
	path := m.Path
	if path == "go" || path == "toolchain" {
		if !modfile.GoVersionRE.MatchString(value) {
			return "", fmt.Errorf("%s is not a version of Go", value)
		}
		if path == "toolchain" {
			value = "go" + value
		}
		return value, nil
	}
	// Only a module that already does without a major suffix is known to go on that way.
	if strings.HasSuffix(m.Built().Text, incompatible) && semver.Compare(semver.Major(value), "v2") >= 0 {
		value += incompatible
	}
	if module.CanonicalVersion(value) != value || module.Check(path, value) != nil {
		return "", fmt.Errorf("%s cannot be a version of %s", strings.TrimSuffix(value, incompatible), path)
	}
	return value, nil
}
