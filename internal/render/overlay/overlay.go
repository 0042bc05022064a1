// Package overlay applies a kustomization to rendered objects.
//
// Invariants:
//   - Kustomize sees the project's files and nothing else. Every kustomization is
//     vetted first: remote references, plugins and paths that leave the project are
//     refused, so nothing is fetched and no program is started.
//   - An object that passes through keeps its template.
package overlay

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
)

// mark carries an object's position through kustomize, which may rename it.
const mark = "chartkit/position"

// schemaLock guards the OpenAPI schema, which kustomize keeps in a global.
var schemaLock sync.Mutex

// Apply returns what the kustomization in dir makes of objects. Errors are a [finding.Problem].
func Apply(fsys fs.FS, dir string, objects []*manifest.Object) ([]*manifest.Object, error) {
	input, result := stream(objects)
	p := newProject(fsys)
	from, err := p.prepare(dir, input)
	if err != nil {
		return nil, err
	}
	built, err := p.build(dir)
	if err != nil {
		cause := strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), root+"/", "")), " ")
		return nil, &finding.Problem{File: from.File, Cause: "kustomize fails: " + cause, Fix: "mend the kustomization, or the object that it names"}
	}
	for _, resource := range built.Resources() {
		origin := from
		annotations := resource.GetAnnotations()
		if i, err := strconv.Atoi(annotations[mark]); err == nil && i >= 0 && i < len(objects) {
			origin = objects[i].Template
		}
		text, err := resource.MarshalJSON()
		if err != nil {
			return nil, &finding.Problem{File: from.File, Cause: "kustomize gives an invalid object: " + err.Error(), Fix: "mend the patch that changes " + resource.GetName()}
		}
		doc := manifest.Parse(string(text))
		if doc.Err != nil {
			return nil, &finding.Problem{File: from.File, Cause: "kustomize gives " + doc.Err.Error(), Fix: "mend the patch that changes " + resource.GetName()}
		}
		unmark(doc.Data)
		result = append(result, manifest.Objects(origin, manifest.JSON(doc.Data), doc)...)
	}
	return result, nil
}

func (p *project) build(dir string) (built resmap.ResMap, err error) {
	defer func() {
		if cause := recover(); cause != nil { // kustomize panics on some malformed patches
			err = fmt.Errorf("%v", cause)
		}
	}()
	schemaLock.Lock()
	defer schemaLock.Unlock()
	if p.ownSchema {
		defer openapi.ResetOpenAPI()
	}
	return krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(p, path.Join(root, dir))
}

// stream returns the marked objects as YAML, and those that kustomize would refuse:
// one without a name, and a second of one name, as a hook may be.
func stream(objects []*manifest.Object) (input []byte, passed []*manifest.Object) {
	seen := map[manifest.ID]bool{}
	for i, o := range objects {
		id := o.ID("default")
		if o.Name == "" || o.Kind == "" || seen[id] {
			passed = append(passed, o)
			continue
		}
		seen[id] = true
		annotations := manifest.TextMap(o.Data, "metadata", "annotations")
		annotations[mark] = strconv.Itoa(i)
		data, metadata := maps.Clone(o.Data), maps.Clone(o.Data["metadata"].(map[string]any))
		data["metadata"], metadata["annotations"] = metadata, annotations
		input = append(input, "---\n"+manifest.JSON(data)+"\n"...)
	}
	return input, passed
}

func unmark(data map[string]any) {
	metadata, _ := data["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	if delete(annotations, mark); len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}
