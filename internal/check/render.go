package check

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/config"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

const (
	causeRenderFails   finding.Cause = "render-fails"
	causeKeyTwice      finding.Cause = "key-twice"
	causeNoObject      finding.Cause = "incomplete-object"
	causeRenderedTwice finding.Cause = "rendered-twice"
	causeEmptyCRDFile  finding.Cause = "empty-crds-file"
)

func renderCheck() Check {
	return Check{
		Name: finding.Render, Default: finding.Error, Reads: Renders, InTrials: true,
		Summary: "Every profile renders valid, distinct objects",
		Help: "A template fails, or gives something that is no Kubernetes object. " +
			"Fix the template, or give the profile the value that it needs.",
		Run: func(p *Pass) []finding.Finding { return inParallel(p.subjects(), (*subject).render) },
	}
}

func (s *subject) render() []finding.Finding {
	return s.inRenders(func(r *render.Result) []finding.Finding {
		err := r.Err
		if err != nil && s.pass.isLeftToCIValues(r) {
			return nil
		}
		if err != nil && r.Source != nil && len(r.Source.Missing()) > 0 {
			err = dependency.MissingProblem(s.cfg, r.Source, r.Source.Missing()[0])
		}
		found := fromError(causeRenderFails, config.FileName, "run the command again", err)
		for _, o := range r.Objects {
			found = append(found, malformed(o)...)
		}
		return slices.Concat(found, r.Skipped, duplicates(r), emptyCRDFiles(r))
	})
}

// fromError is [finding.FromError] for errors that have one cause.
func fromError(cause finding.Cause, file, fix string, err error) []finding.Finding {
	found := finding.FromError("", file, fix, err)
	for i := range found {
		found[i].Cause = cause
	}
	return found
}

// malformed finds what `helm template` prints without a word and a cluster refuses or half reads.
func malformed(o *render.Object) []finding.Finding {
	var found []finding.Finding
	for _, key := range o.Repeated {
		fix := "write it once; if a line with --- is missing, add it"
		if last := key[len(key)-1]; last == "true" || last == "false" {
			fix = "put the keys in quotes: YAML reads y, yes and on as true, and n, no and off as false"
		}
		found = append(found, o.Finding(causeKeyTwice, fmt.Sprintf("has the key %s twice", key), fix, key...))
	}
	missing := ""
	switch {
	case o.APIVersion == "":
		missing = "apiVersion"
	case o.Kind == "":
		missing = "kind"
	case o.Name == "" && manifest.Text(o.Data, "metadata", "generateName") == "":
		missing = "metadata.name"
	default:
		return found
	}
	return append(found, o.Finding(causeNoObject, "has no "+missing,
		"add it, or look for a `-}}` that joins its line to the one above"))
}

func duplicates(r *render.Result) []finding.Finding {
	var found []finding.Finding
	seen := map[manifest.ID][]*render.Object{}
	for _, o := range r.Objects {
		if o.Name == "" || o.Static { // Helm skips a CRD from crds/ that exists already
			continue
		}
		id := o.ID(r.Namespace)
		collides := func(first *render.Object) bool { return r.Kubectl() || collide(first, o) }
		if i := slices.IndexFunc(seen[id], collides); i >= 0 {
			found = append(found, o.Finding(causeRenderedTwice, "is rendered twice, here and by "+seen[id][i].File,
				"give each its own name, or turn one off", "metadata", "name"))
		}
		seen[id] = append(seen[id], o)
	}
	return found
}

// collide reports whether Helm creates two objects of one name at the same step.
func collide(a, b *render.Object) bool {
	first, second := a.Hooks(), b.Hooks()
	return len(first)+len(second) == 0 ||
		slices.ContainsFunc(first, func(event string) bool { return slices.Contains(second, event) })
}

// emptyCRDFiles finds the files in crds/ that hold no object. `helm template` passes them, and `helm install` fails.
func emptyCRDFiles(r *render.Result) (found []finding.Finding) {
	if r.Err != nil || r.Kubectl() {
		return nil
	}
	for _, c := range r.Merged.Charts {
		for _, name := range c.CRDFiles() {
			if !hasContent(textfile.Decode(c.Files[name].Data)) {
				found = append(found, fromError(causeEmptyCRDFile, "", "", c.Problem(name, 0,
					"the file holds no object, and `helm install` fails on such a file in crds/",
					"delete the file; for a vendored chart, list it under `exclude`"))...)
			}
		}
	}
	return found
}

// hasContent reports whether YAML text has more than comments and the marks between documents.
func hasContent(text []byte) bool {
	for line := range bytes.Lines(text) {
		line, _, _ = bytes.Cut(line, []byte("#"))
		if len(bytes.Trim(line, "-. \t\r\n")) > 0 {
			return true
		}
	}
	return false
}
