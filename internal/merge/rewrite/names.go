package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/template"
	"github.com/chartkit/chartkit/internal/template/outline"
)

var (
	rootPath = regexp.MustCompile(`\.(?:Values|Release|Chart|Capabilities)(?:\.\w+)+`)
	// domain matches a host name that no dot or $ leads, as they do a field. Its group is the last two labels.
	domain = regexp.MustCompile(`(?:^|[ "'/=@]|\}\.)(?:[a-z0-9-]+\.)*([a-z0-9-]+\.(?:local|io|com|org|net))\b`)
)

// namesIn returns what makes lines alike though no rule matches both: the values and built-in objects that they
// read, the defines that they call, in quotes, a key whose value is computed, with its colon, and domains in the value.
func namesIn(l outline.Line) map[string]bool {
	if l.Comment || !strings.Contains(l.Text, "{{") && !strings.Contains(l.Text, ".") {
		return nil
	}
	found := map[string]bool{}
	if l.Key != "apiVersion" {
		for _, match := range domain.FindAllStringSubmatch(l.Value, -1) {
			found[match[1]] = true
		}
	}
	for _, path := range rootPath.FindAllString(l.Text, -1) {
		found[path] = true
	}
	for _, name := range template.Calls(l.Actions) {
		found[strconv.Quote(name)] = true
	}
	if l.Key != "" && strings.Contains(l.Value, "{{") {
		found[l.Key+":"] = true
	}
	return found
}

// isWidelyUsed reports whether a name is a define, a built-in object or a domain. So many lines use these that
// they count only where the patch puts something else in their place.
func isWidelyUsed(name string) bool {
	return !strings.HasPrefix(name, ".Values") && !strings.HasSuffix(name, ":")
}

// replacedNames knows the names of which a patch leaves no line alone.
type replacedNames struct {
	changed map[string]int  // how many lines with the name the patch changes
	checked map[string]bool // the name was looked for in the other lines
	// keptUnder has the key of a changed line that still has the name.
	keptUnder map[string]string
}

func findReplacedNames(patched []*source) *replacedNames {
	r := &replacedNames{map[string]int{}, map[string]bool{}, map[string]string{}}
	for _, t := range patched {
		for _, e := range t.ourEdits() {
			if len(t.Ours) == 0 || e.Paired && squeeze(t.base().Raw[e.A0]) == squeeze(t.ours().Raw[e.B0]) {
				continue
			}
			kept := strings.Join(t.ours().Raw[e.B0:e.B1], "")
			for _, l := range t.base().Lines[e.A0:e.A1] {
				for name := range namesIn(l) {
					if !isWidelyUsed(name) || kept != "" && !strings.Contains(kept, name) {
						r.changed[name]++
					}
					if strings.Contains(kept, name) {
						r.keptUnder[name] = l.Key
					}
				}
			}
		}
	}
	for name, n := range r.changed {
		// One line says little about a key or a built-in object.
		if n < 2 && !strings.HasPrefix(name, ".Values") && !strings.HasPrefix(name, `"`) {
			delete(r.changed, name)
		}
	}
	return r
}

// any reports whether a name of the changed lines matches.
func (r *replacedNames) any(match func(name string) bool) bool {
	for name := range r.changed {
		if match(name) {
			return true
		}
	}
	return false
}

// isIncidental reports whether all that speaks for a name in the line l is one line with another key, in which the
// patch changes something else.
func (r *replacedNames) isIncidental(name string, l outline.Line) bool {
	key, isKept := r.keptUnder[name]
	return r.changed[name] == 1 && isKept && key != "" && l.Key != "" && key != l.Key
}

// count returns how many lines of the old templates have the name, or 0 unless the patch changes them all.
func (r *replacedNames) count(name string, templates []*source) int {
	isSparedIn := func(t *source) bool {
		return slices.ContainsFunc(t.linesWith(name), func(i int) bool {
			ours, _ := t.ourLine(i)
			l := t.base().Lines[i]
			isKept := strings.TrimSpace(ours) == l.Text || isWidelyUsed(name) && strings.Contains(ours, name)
			return isKept && namesIn(l)[name]
		})
	}
	if r.changed[name] > 0 && !r.checked[name] && slices.ContainsFunc(templates, isSparedIn) {
		delete(r.changed, name)
	}
	r.checked[name] = true
	return r.changed[name]
}
