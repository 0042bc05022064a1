package helm

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/render/generated"
	"github.com/chartkit/chartkit/internal/template"
	"github.com/chartkit/chartkit/internal/watchdog"
)

// Helm 3's engine takes no functions from outside, and neither engine says which file it is running.
// Their only call to the outside is `lookup`, so both are done through that, under APIs that no cluster has.
const (
	functionsAPI = "chartkit/functions"
	markerAPI    = "chartkit/marker"

	// callPrefix and the name of a method of [functions] take the place of a function's name.
	callPrefix = `(lookup "` + functionsAPI + `" "" "" "_").functions.`
	// Each template file gets a marker: a template that calls `lookup` with its own name.
	// The engine runs files in reverse order of their names, so the suffix puts it just before that file.
	markerSuffix = "\x00"
	markerText   = `{{ if lookup "` + markerAPI + `" .Template.Name "" "" }}{{ end }}`
)

// functions are what the templates of one render call in place of some of Helm's own.
type functions struct {
	*generated.Functions
	watchdog.Calls
	rewriting
	// calls has the text that takes the place of each function's name.
	calls map[string]string
}

// rewriting is all that decides how a template is rewritten.
type rewriting struct{ standIns, lenient, otherHashes bool }

func newFunctions(r Release) *functions {
	how := rewriting{standIns: r.Generated != nil, lenient: r.Lenient, otherHashes: r.OtherHashes}
	methods := limitedMethods()
	if how.standIns {
		maps.Copy(methods, generated.Methods())
	}
	if how.lenient {
		methods["required"], methods["fail"] = "Required", "Fail"
	}
	calls := map[string]string{}
	for name, method := range methods {
		calls[name] = callPrefix + method
	}
	return &functions{Functions: r.Generated, rewriting: how, calls: calls}
}

// rewrite returns template text that calls the methods of f.
func (f *functions) rewrite(text string) string {
	if f.otherHashes {
		text = string(swapHashes(text))
	}
	text = template.TryFirst(template.ReplaceFunctions(text, f.callsFor(text)), "tpl", callPrefix+"PlainText")
	return template.WrapFirstArgument(text, "tpl", callPrefix+"Rewrite")
}

// PlainText returns a text that `tpl` would give back as it is, and otherwise nothing. Each call of Helm's `tpl`
// copies all templates, and most are given a text without an action.
func (*functions) PlainText(value, _ any) string {
	text, _ := value.(string)
	if strings.TrimSpace(text) == "" || strings.Contains(text, "{{") || strings.Contains(text, "<no value>") {
		return ""
	}
	return text
}

// Rewrite does to the text that a template passes to `tpl` what is done to template files.
func (f *functions) Rewrite(text string) string { return f.rewrite(text) }

// Required is `required` for a lenient render.
func (*functions) Required(_ string, value any) any {
	if value == nil {
		return ""
	}
	return value
}

// Fail is `fail` for a lenient render.
func (*functions) Fail(string) string { return "" }

// prepare returns the templates that the engine is given.
func (f *functions) prepare(templates []file) []file {
	all := make([]file, 0, 2*len(templates))
	for _, t := range templates {
		if text := f.rewrite(string(t.data)); text != string(t.data) {
			t.data = []byte(text)
		}
		all = append(all, t)
		if !strings.HasPrefix(path.Base(t.name), "_") {
			all = append(all, file{t.name + markerSuffix, []byte(markerText)})
		}
	}
	return all
}

// restore words an error of the engine with the names that the template has.
func (f *functions) restore(err error) error {
	// tpl quotes its text.
	text := strings.ReplaceAll(err.Error(), strings.ReplaceAll(callPrefix, `"`, `\"`), callPrefix)
	text = triedFirst.ReplaceAllString(text, "")
	text = strings.NewReplacer(callPrefix+"Rewrite ", "", `at <"_">: `, "").Replace(text)
	text = replacedCall.ReplaceAllStringFunc(text, func(call string) string {
		start := strings.LastIndexAny(call, ". ") + 1
		for _, name := range slices.Sorted(maps.Keys(f.calls)) {
			if f.calls[name] == callPrefix+call[start:] {
				return strings.TrimSuffix(call[:start], callPrefix) + name
			}
		}
		return call
	})
	return errors.New(text)
}

var (
	replacedCall = regexp.MustCompile(`(` + regexp.QuoteMeta(callPrefix) + `|error calling |args for )[A-Z]\w*`)
	triedFirst   = regexp.MustCompile(`or \(` + regexp.QuoteMeta(callPrefix) + `PlainText [^)]*\) `)
)
