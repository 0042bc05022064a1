package pins

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// keySites finds the scalars at the place's path, in every document of a file.
func keySites(place *config.Place, file string, text []byte) ([]site, error) {
	steps := splitPath(place.Key)
	var sites []site
	for d, document := range documents(text) {
		above := textfile.Line(text, document.start) - 1
		root, err := yamlfile.Parse(file, text[document.start:document.end])
		if err != nil {
			return nil, shift(err, above)
		}
		for i, found := range selectNodes(root, steps) {
			s := valueSite(place, file, above+found.node.Line, yamlfile.Text(found.node))
			if found.node.Kind != yaml.ScalarNode {
				s.problem = s.refuse(s.label+" is a map or a list, not a version", "name the key below it that holds the version")
			}
			if hasDigest(found.parent) {
				s.held = heldByDigest
			}
			s.write = func(text []byte, value string) ([]byte, error) {
				document := documents(text)[d]
				editor, err := yamlfile.Edit(file, text[document.start:document.end])
				if err != nil {
					return nil, shift(err, above)
				}
				nodes := selectNodes(editor.Root(), steps)
				if i >= len(nodes) {
					return nil, s.refuse(s.label+" selects by the value that it changes", "select by another key")
				}
				if err := editor.Set(nodes[i].node, value); err != nil {
					return nil, shift(err, above)
				}
				return slices.Concat(text[:document.start], editor.Bytes(), text[document.end:]), nil
			}
			sites = append(sites, s)
		}
	}
	return sites, nil
}

// hasDigest finds the digest that charts and kustomize keep beside an image's tag.
func hasDigest(image *yaml.Node) bool {
	return slices.ContainsFunc([]string{"digest", "sha", "sha256"}, func(key string) bool { return len(yamlfile.Text(image, key)) >= 64 })
}

// shift turns a line of a document into a line of its file.
func shift(err error, lines int) error {
	if problem, ok := errors.AsType[*finding.Problem](err); ok {
		problem.Line += lines
	}
	return err
}

var documentStart = regexp.MustCompile(`(?m)^---(?:\s|$)`)

func documents(text []byte) []span {
	all := []span{{0, len(text)}}
	for i, marker := range documentStart.FindAllIndex(text, -1) {
		// A directive such as %YAML belongs to the document after it.
		if i > 0 || !bytes.HasPrefix(text, []byte("%")) {
			all[len(all)-1].end = marker[0]
			all = append(all, span{marker[0], len(text)})
		}
	}
	return all
}

var pathStep = regexp.MustCompile(`\["([^"]*)"\]|\['([^']*)'\]|\[([^\]]*)\]|"([^"]*)"|((?:\\.|[^.\[\\])+)`)

// splitPath reads a.b[0].c, a.*.c, a[name=x].c and a["dotted.key"].
func splitPath(path string) []string {
	var steps []string
	for _, m := range pathStep.FindAllStringSubmatch(strings.TrimPrefix(path, "$."), -1) {
		steps = append(steps, m[1]+m[2]+m[3]+m[4]+strings.ReplaceAll(m[5], `\.`, "."))
	}
	return steps
}

type selected struct{ node, parent *yaml.Node }

// selectNodes returns each node at the path once, however many aliases lead to it.
func selectNodes(root *yaml.Node, steps []string) []selected {
	var all []selected
	seen := map[*yaml.Node]bool{}
	var walk func(at selected, steps []string)
	walk = func(at selected, steps []string) {
		if len(steps) == 0 {
			if !seen[at.node] {
				seen[at.node], all = true, append(all, at)
			}
			return
		}
		for i, item := range yamlfile.Items(at.node) {
			key, value, isMatch := strings.Cut(steps[0], "=")
			if steps[0] == "*" || steps[0] == strconv.Itoa(i) || isMatch && yamlfile.Text(item, key) == value {
				walk(selected{item, at.node}, steps[1:])
			}
		}
		for _, pair := range yamlfile.Pairs(at.node) {
			// A key with dots needs no quotes: it takes as many steps as it has parts.
			n := min(strings.Count(pair.Key.Value, ".")+1, len(steps))
			if steps[0] == "*" || steps[0] == pair.Key.Value {
				walk(selected{pair.Value, at.node}, steps[1:])
			} else if n > 1 && strings.Join(steps[:n], ".") == pair.Key.Value {
				walk(selected{pair.Value, at.node}, steps[n:])
			}
		}
	}
	walk(selected{node: root}, steps)
	return all
}
