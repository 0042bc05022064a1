package render

import (
	"context"
	"sync"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// parsedDocument is a document that is parsed by the first render to need it.
type parsedDocument struct {
	text string
	once sync.Once
	*manifest.Document
}

// document returns the one parsed copy of text.
func (rd *Renderer) document(text string) *parsedDocument {
	entry, _ := rd.documents.LoadOrStore(text, &parsedDocument{text: text})
	doc := entry.(*parsedDocument)
	doc.once.Do(func() {
		sections := manifest.Sections(text)
		if len(sections) == 1 {
			doc.Document = manifest.Parse(text)
			return
		}
		parts := make([]*manifest.Document, len(sections))
		for i, section := range sections {
			parts[i] = rd.document(section).Document
		}
		doc.Document = manifest.Join(text, parts)
	})
	return doc
}

// parse returns the objects in the outputs, which it parses on all cores.
func (rd *Renderer) parse(ctx context.Context, outputs []output) ([]*Object, error) {
	docs := make([]*parsedDocument, len(outputs))
	each(ctx, len(outputs), func(i int) { docs[i] = rd.document(outputs[i].text) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var objects []*Object
	for i, doc := range docs {
		if doc.Err != nil {
			return nil, explainSyntax(outputs[i], doc.Err)
		}
		objects = append(objects, manifest.Objects(outputs[i].from, doc.text, doc.Document)...)
	}
	return objects, nil
}
