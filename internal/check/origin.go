package check

import (
	"io/fs"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// layer is one place that values come from.
type layer struct {
	file string
	root *yaml.Node
	// prefix is the subchart that the layer's keys lie under.
	prefix []string
	// line stands in for nodes without one, as those of a profile's set are.
	line int
}

// fileLayer returns a layer without keys for a file that does not parse; that is reported where it is loaded.
func fileLayer(file string, data []byte, prefix []string) layer {
	root, _ := yamlfile.Parse(file, data)
	return layer{file: file, root: root, prefix: prefix}
}

// profileLayers returns the profile's set and files, the strongest first.
func (s *subject) profileLayers(p *config.Profile) []layer {
	if p == nil {
		return nil
	}
	var layers []layer
	set, root := map[string]any{}, &yaml.Node{}
	if render.Set(set, p) == nil && root.Encode(set) == nil {
		layers = append(layers, layer{file: config.FileName, root: root, line: p.Line})
	}
	for _, file := range slices.Backward(p.Values) {
		if data, err := fs.ReadFile(s.fsys, file); err == nil {
			layers = append(layers, fileLayer(file, data, nil))
		}
	}
	return layers
}

// find returns how many steps of path the layer has, and the line of the last.
func (l layer) find(path []string) (steps, line int) {
	if len(path) <= len(l.prefix) || !slices.Equal(path[:len(l.prefix)], l.prefix) {
		return 0, 0
	}
	node := l.root
	for i, step := range path[len(l.prefix):] {
		var key *yaml.Node
		for _, pair := range yamlfile.Pairs(node) {
			if pair.Key.Value == step {
				key, node = pair.Key, pair.Value
			}
		}
		if n, err := strconv.Atoi(step); key == nil && err == nil && n >= 0 && n < len(yamlfile.Items(node)) {
			key = yamlfile.Items(node)[n]
			node = key
		}
		if key == nil {
			break
		}
		steps, line = len(l.prefix)+i+1, l.lineOf(key)
	}
	return steps, line
}

func (l layer) lineOf(key *yaml.Node) int {
	if l.line > 0 {
		return l.line
	}
	return key.Line
}

// origin returns the strongest of the layers that have the most of path.
func origin(layers []layer, path []string) (file string, line, steps int) {
	for _, l := range layers {
		if n, at := l.find(path); n > steps {
			file, line, steps = l.file, at, n
		}
	}
	return file, line, steps
}
