package reference

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// host is a Service, and the patterns of its name where that stands as a host in text: with its namespace, and alone.
type host struct {
	id               manifest.ID
	qualified, short *regexp.Regexp
}

// removedServices returns the Services that only the old render has, by their names.
func removedServices(p *compare.Pair) map[string][]host {
	hosts := map[string][]host{}
	for _, c := range p.Objects {
		if c.ID.Group == "" && c.ID.Kind == "Service" && c.New == nil {
			name, namespace := regexp.QuoteMeta(c.ID.Name), regexp.QuoteMeta(c.ID.Namespace)
			// The name alone could be any word, so it must have a namespace or a port, or stand in a URL or after a
			// setting such as DB_HOST.
			const start, end = `(?:^|[^\w./-])`, `(?:$|[^\w.-])`
			qualified, qualifiedErr := regexp.Compile(`(?:` + start + `|//|\.)` + name + `\.` + namespace + `\b`)
			short, shortErr := regexp.Compile(start + name + `:\d{2,5}` + end + `|` +
				`(?://|@|(?i:host|hostname|addr|address|server|endpoint)["']?\s*[:=]\s*["']?)` + name + end)
			if qualifiedErr == nil && shortErr == nil {
				hosts[c.ID.Name] = append(hosts[c.ID.Name], host{c.ID, qualified, short})
			}
		}
	}
	return hosts
}

// hostNames returns where the settings of o name one of the hosts: in a ConfigMap, or in a container's
// environment or command.
func (x *index) hostNames(o *manifest.Object, hosts map[string][]host) []reference {
	if len(hosts) == 0 {
		return nil
	}
	var settings []fieldpath.Field
	if o.Kind == "ConfigMap" {
		for _, entry := range find(fieldpath.Field{Value: o.Data}, "data.*") {
			settings = append(settings, setting(entry.Path, entry.Path[1], entry.Value))
		}
	}
	for _, container := range x.workloads[o].Containers {
		for _, env := range find(container, "env.*") {
			settings = append(settings,
				setting(env.Path, manifest.Text(env.Value, "name"), manifest.Get(env.Value, "value")))
		}
		settings = slices.Concat(settings, find(container, "command.*"), find(container, "args.*"))
	}
	var found []reference
	for _, s := range settings {
		text := manifest.Text(s.Value)
		for _, word := range slices.Compact(slices.Sorted(strings.FieldsFuncSeq(text, endsLabel))) {
			for _, h := range hosts[word] {
				// A name alone is looked up in the namespace of whoever uses it.
				local := manifest.ID{Kind: "Service", Namespace: o.ID(x.result.Namespace).Namespace, Name: word}
				if h.qualified.MatchString(text) || x.byID[local] == nil && h.short.MatchString(text) {
					found = append(found, reference{path: s.Path, target: h.id})
				}
			}
		}
	}
	return found
}

// endsLabel reports whether a character cannot be in the name of a Service.
func endsLabel(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func setting(path fieldpath.Path, name string, value any) fieldpath.Field {
	return fieldpath.Field{Path: path, Value: name + "=" + manifest.Text(value)}
}
