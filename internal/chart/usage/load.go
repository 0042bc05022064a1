package usage

import (
	"bytes"
	"path"
	"regexp"
	"strings"
	"text/template/parse"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/source/archive"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

// maxArchiveDepth ends the unpacking of archives within archives.
const maxArchiveDepth = 8

var (
	templateFile = regexp.MustCompile(`^(charts/[^/]+/)*templates/`)
	archiveFile  = regexp.MustCompile(`^(charts/[^/]+/)*charts/[^/]+\.tgz$`)
	definition   = regexp.MustCompile(`\{\{-?\s*(define|block)\s`)
)

// library is the parsed templates that a chart can reach.
type library struct {
	// named keeps every definition of a name, so that it does not matter which one Helm picks.
	named map[string][]*parse.Tree
	// rendered are the chart's files that Helm executes, and helpers its own named templates.
	rendered, helpers []*parse.Tree
	// embedded are the templates in default values and plain files, which tpl may run.
	embedded []*parse.Tree
}

// load reports false if one of the chart's own templates does not parse.
func load(chart tree.Tree, parents []tree.Tree) (*library, bool) {
	lib := &library{named: map[string][]*parse.Tree{}}
	for _, name := range chart.Paths() {
		data := chart[name].Data
		switch {
		case strings.HasPrefix(name, "charts/"):
			lib.borrow(name, data, 0)
		case strings.HasPrefix(name, "templates/"):
			if !lib.addOwn(name, data) {
				return nil, false
			}
		case name == "values.yaml":
			if root, err := yamlfile.Parse(name, data); err == nil {
				lib.embedStrings(root)
			}
		case !strings.HasPrefix(name, "README.md") && !strings.HasPrefix(name, "ci/"):
			lib.embed(textfile.Decode(data))
		}
	}
	for _, parent := range parents {
		for _, name := range parent.Paths() {
			lib.borrow(name, parent[name].Data, 0)
		}
	}
	return lib, true
}

func (l *library) addOwn(file string, data []byte) bool {
	trees, ok := parseAll("/"+file, textfile.Decode(data))
	for name, parsed := range trees {
		l.named[name] = append(l.named[name], parsed)
		if name != "/"+file {
			l.helpers = append(l.helpers, parsed)
		} else if !strings.HasPrefix(path.Base(file), "_") {
			l.rendered = append(l.rendered, parsed)
		}
	}
	return ok
}

// borrow takes the named templates from a file of another chart.
func (l *library) borrow(file string, data []byte, depth int) {
	switch {
	case templateFile.MatchString(file) && defines(data):
		trees, _ := parseAll("", textfile.Decode(data))
		delete(trees, "")
		for name, parsed := range trees {
			l.named[name] = append(l.named[name], parsed)
		}
	case archiveFile.MatchString(file) && depth < maxArchiveDepth:
		// Without the archive its templates are unknown, and what they are given counts as used.
		files, _ := archive.Unpack(data)
		for _, name := range files.Paths() {
			l.borrow(name, files[name].Data, depth+1)
		}
	}
}

func defines(data []byte) bool {
	return bytes.Contains(data, []byte("{{")) && definition.Match(data)
}

func (l *library) embedStrings(node *yaml.Node) {
	l.embed([]byte(node.Value))
	for _, child := range node.Content {
		l.embedStrings(child)
	}
}

func (l *library) embed(text []byte) {
	if bytes.Contains(text, []byte("{{")) {
		if trees, _ := parseAll("", text); trees[""] != nil {
			l.embedded = append(l.embedded, trees[""])
		}
	}
}

func parseAll(name string, text []byte) (map[string]*parse.Tree, bool) {
	trees := map[string]*parse.Tree{}
	parser := parse.New(name)
	parser.Mode = parse.SkipFuncCheck
	_, err := parser.Parse(string(text), "", "", trees)
	return trees, err == nil
}
