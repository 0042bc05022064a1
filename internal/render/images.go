package render

import (
	"strings"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// Image is one use of an image in one render.
type Image struct {
	// Ref is the reference as rendered. Repository keeps its registry; Tag and Digest may be empty.
	Ref, Repository, Tag, Digest string
	// File and Line are the template that writes it; Line is 0 where that is not known.
	File string
	Line int
	// Profile is empty for the render with default values.
	Profile string
}

// Images returns the images of all containers, and those that the config names in
// custom resources, in the order of the renders and their objects.
func Images(results []*Result) []Image {
	var images []Image
	for _, r := range results {
		workloads := r.Workloads()
		for _, o := range r.Objects {
			for _, field := range workloads[o].Images {
				image := ParseImage(strings.TrimSpace(manifest.Text(field.Value)))
				image.File, image.Line = o.File, o.Line(field.Path...)
				if r.Profile != nil {
					image.Profile = r.Profile.Name
				}
				if image.Ref != "" {
					images = append(images, image)
				}
			}
		}
	}
	return images
}

// ParseImage splits a reference without normalising it, so that it stays as the user wrote it.
func ParseImage(ref string) Image {
	image := Image{Ref: ref}
	image.Repository, image.Digest, _ = strings.Cut(ref, "@")
	if colon := strings.LastIndex(image.Repository, ":"); colon > strings.LastIndex(image.Repository, "/") {
		image.Repository, image.Tag = image.Repository[:colon], image.Repository[colon+1:]
	}
	return image
}
