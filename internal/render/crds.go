package render

import (
	"context"
	"sync"

	"github.com/chartkit/chartkit/internal/render/helm"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// crds returns what the crds folders of the enabled charts hold. No values change those, so each is read once.
func (r *Result) crds(ctx context.Context) (all []*Object, err error) {
	for _, c := range r.Merged.Charts {
		read, _ := r.source.crds.LoadOrStore(c.Prefix, sync.OnceValues(func() ([]*Object, error) {
			return r.renderer.parse(ctx, crdDocuments(c))
		}))
		objects, err := read.(func() ([]*Object, error))()
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			all = append(all, new(*o)) // an object belongs to one render
		}
	}
	return all, nil
}

func crdDocuments(c helm.Enabled) (documents []document) {
	for _, name := range c.CRDFiles() {
		from := newTemplate(c, name)
		from.Static = true
		documents = appendDocuments(documents, from, manifest.SplitFile(string(textfile.Decode(from.Source))))
	}
	return documents
}
