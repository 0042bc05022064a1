package effect

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/pkg/tree"
)

// kindLine gives an empty kind where an action writes it.
var kindLine = regexp.MustCompile(`^kind: *["']?(\w*)`)

// kindsIn returns the kinds of the objects in the text of a template.
func kindsIn(text string) (kinds []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "kind:") {
			kinds = append(kinds, kindLine.FindStringSubmatch(line)[1])
		}
	}
	return kinds
}

// mayHoldImage is a quick test of a template or an object.
func mayHoldImage(text string) bool {
	return slices.ContainsFunc([]string{"image", "Image", "IMAGE", "ontainers", "template:"},
		func(word string) bool { return strings.Contains(text, word) })
}

// skipUnreachedTemplates leaves out the templates that cannot show a loss or a gap. A template is needed if it
// reaches a patched line or default, or holds an image. So is one of a kind that the patches reach, if it has
// changed or upstream has added an object of that kind.
func (b *bump) skipUnreachedTemplates() {
	reached := map[string]bool{}
	for _, s := range []*sandbox{b.before, b.after} {
		for _, name := range tree.Changed(s.Pristine, s.Patched) {
			isKnown := slices.Contains([]string{chart.ValuesFile, chart.MetadataFile, "README.md"}, name)
			if !isTemplate(name) && !isInCRDs(name) && !isKnown {
				return // any template may read that file
			}
			reached[path.Join(s.Dir, name)] = true
		}
		for _, r := range s.patchedRoutes {
			reached[r.template] = true
		}
	}
	variants := []tree.Tree{b.before.withoutPatches, b.before.withPatches, b.after.withoutPatches, b.after.withPatches}
	kindsOf := func(name string) (kinds []string) {
		for _, files := range variants {
			kinds = append(kinds, kindsIn(string(files[name].Data))...)
		}
		return kinds
	}
	// A patched line may name one of these, or be overridden by one.
	reachedKinds := []string{"", "ConfigMap", "Secret", "Service", "ServiceAccount", "HorizontalPodAutoscaler"}
	for name := range reached {
		reachedKinds = append(reachedKinds, kindsOf(name)...)
	}
	slices.Sort(reachedKinds)
	reachedKinds = slices.Compact(reachedKinds)
	_, upstreamAdded := changedLines(b.before.withPatches, b.after.withPatches)
	alwaysNeeded := slices.Concat([]string{""}, b.authors.patchedKinds,
		intersect(reachedKinds, kindsIn(strings.Join(upstreamAdded, "\n"))))

	skipped := map[string]bool{}
	for _, name := range slices.Concat(b.before.withPatches.Paths(), b.after.withPatches.Paths()) {
		old, now := b.before.withPatches[name], b.after.withPatches[name]
		if _, known := skipped[name]; known || reached[name] || !isTemplate(name) && !isInCRDs(name) {
			continue
		}
		kinds, needed := kindsOf(name), alwaysNeeded
		if !bytes.Equal(old.Data, now.Data) {
			needed = reachedKinds
		}
		skipped[name] = len(kinds) > 0 && len(intersect(kinds, needed)) == 0 &&
			!mayHoldImage(string(old.Data)) && !mayHoldImage(string(now.Data)) &&
			len(b.before.defines(name, old))+len(b.after.defines(name, now)) == 0
	}
	b.before.skipped, b.after.skipped = skipped, skipped
}
