package check

import (
	"github.com/chartkit/chartkit/internal/check/override"
	"github.com/chartkit/chartkit/internal/project/config"
)

type layer = *override.Layer

func fileLayer(file string, data []byte, keys []string) layer {
	return override.FileLayer(file, data, keys...)
}

func (s *subject) profileLayers(p *config.Profile) []layer { return override.ProfileLayers(s.fsys, p) }

func origin(layers []layer, path []string) (file string, line, steps int) {
	return override.Origin(layers, path)
}
