package render

import (
	"context"
	"sync"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// document is one YAML document of a render, not yet parsed.
type document struct {
	from *manifest.Template
	text string
}

func appendDocuments(documents []document, from *manifest.Template, texts []string) []document {
	for _, text := range texts {
		documents = append(documents, document{from, text})
	}
	return documents
}

// parsedDocument is a document that is parsed by the first render to need it.
type parsedDocument struct {
	text string
	once sync.Once
	*manifest.Document
}

// parsed returns the one parsed copy of text.
func (rd *Renderer) parsed(text string) *parsedDocument {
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
			parts[i] = rd.parsed(section).Document
		}
		doc.Document = manifest.Join(text, parts)
	})
	return doc
}

// parse returns the objects in the documents, which it parses on all cores.
func (rd *Renderer) parse(ctx context.Context, documents []document) ([]*Object, error) {
	docs := make([]*parsedDocument, len(documents))
	each(ctx, len(documents), func(i int) { docs[i] = rd.parsed(documents[i].text) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var objects []*Object
	for i, doc := range docs {
		if doc.Err != nil {
			return nil, explainSyntax(documents[i], doc.Err)
		}
		objects = append(objects, manifest.Objects(documents[i].from, doc.text, doc.Document)...)
	}
	return objects, nil
}
