package check

import (
	"github.com/chartkit/chartkit/internal/pins"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
)

func pinCheck() Check {
	return Check{
		Name: finding.Pin, Default: finding.Error, Reads: Files,
		Summary: "Every place of a pin holds the same version",
		Help:    "One place of a pin was moved without the others. `chartkit bump NAME VERSION` moves them all.",
		Run: func(p *Pass) []finding.Finding {
			// The whole config says which files are vendored; only the pins are narrowed.
			cfg := *p.Project.Config
			cfg.Pins = p.Config.Pins
			places := pins.Project{FS: p.Files, Config: &cfg, Unrendered: true}
			if cfg.PinsImages() {
				places = WithImages(places, p.Renders())
			}
			return places.Check()
		},
	}
}

// WithImages tells the pins which images the renders hold.
func WithImages(p pins.Project, rendered []*render.Result) pins.Project {
	p.Unrendered = anyFailed(rendered)
	for _, image := range render.Images(rendered) {
		p.Images = append(p.Images, pins.Image{
			Repository: image.Repository, Tag: image.Tag, File: image.File, Line: image.Line, Profile: image.Profile,
		})
	}
	return p
}
