package effect

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/chart/template"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/text/diff"
	"github.com/chartkit/chartkit/pkg/tree"
)

// place is one way in which a line comes to be rendered.
type place struct {
	// template is the file that is rendered: the line's own, or one that calls the named template that holds it.
	template string
	// needs are the conditions around the line and around each call on the way.
	needs []need
}

// position is a line of a template.
type position struct {
	file string
	line int
}

// templates are the scanned templates of a stage.
type templates struct {
	text  map[string]string
	files map[string]*template.File
	// callers has the lines that call each named template.
	callers map[string][]position
	// places remembers the answer for each block, since all its lines have the same.
	places map[*template.Block][]place
}

func newTemplates(trees ...tree.Tree) *templates {
	t := &templates{
		text: map[string]string{}, files: map[string]*template.File{},
		callers: map[string][]position{}, places: map[*template.Block][]place{},
	}
	for _, files := range trees {
		for _, name := range files.Paths() {
			if !isTemplate(name) {
				continue
			}
			t.text[name] = string(files[name].Data)
			t.files[name] = template.Scan(t.text[name])
			for i, a := range t.files[name].Actions {
				for _, define := range template.Calls(t.files[name].Actions[i : i+1]) {
					t.callers[define] = append(t.callers[define], position{name, a.Line})
				}
			}
		}
	}
	return t
}

// placesOf returns the ways to a line, with keys as the chart of each place's template sees them.
func (t *templates) placesOf(at position) []place {
	const most = 500 // named templates that call each other multiply the ways
	f := t.files[at.file]
	above := sort.Search(len(f.Actions), func(i int) bool { return f.Actions[i].LastLine >= at.line })
	if above == 0 {
		return []place{{template: at.file}}
	}
	block := f.Actions[above-1].After
	if places, known := t.places[block]; known {
		return places
	}
	t.places[block] = nil // a named template may call itself
	own := place{template: at.file}
	for _, c := range f.Conditions(at.line) {
		own.needs = append(own.needs, needsOf(c.Expr, c.Holds)...)
		own.needs = append(own.needs, t.apiNeeds(at.file, c)...)
	}
	places := []place{own}
	if block.Define != "" {
		places = nil
		for _, caller := range t.callers[block.Define] {
			for _, p := range t.placesOf(caller) {
				places = append(places, place{p.template, slices.Concat(p.needs, own.needs)})
			}
		}
		places = distinct(places)
	}
	t.places[block] = places[:min(len(places), most)]
	return t.places[block]
}

var apiTest = regexp.MustCompile(`(not )?\(?[$\w.]*APIVersions\.Has +"([^"]+)"`)

// apiNeeds returns the API versions that a condition asks the cluster for.
func (t *templates) apiNeeds(file string, c template.Condition) (needs []need) {
	actions := t.files[file].Actions
	a := actions[sort.Search(len(actions), func(i int) bool { return actions[i].Line >= c.Line })]
	for _, match := range apiTest.FindAllStringSubmatch(a.Body, -1) {
		if c.Holds == (match[1] == "") {
			needs = append(needs, need{api: match[2]})
		}
	}
	return needs
}

func distinct(places []place) []place {
	seen := map[string]bool{}
	return slices.DeleteFunc(places, func(p place) bool {
		id := p.template + " " + describeNeeds(p.needs)
		defer func() { seen[id] = true }()
		return seen[id]
	})
}

// findPatchedPlaces returns the ways to the lines that the patches add or delete, and to the reads of patched defaults.
func (s *stage) findPatchedPlaces() []place {
	var places []place
	patched, pristine := s.templates(), newTemplates(s.around, s.withoutPatches)
	added := map[position]bool{}
	for _, name := range tree.Changed(s.withoutPatches, s.withPatches) {
		if !isTemplate(name) {
			continue
		}
		for _, e := range diff.Lines(diff.Split(s.withoutPatches[name].Data), diff.Split(s.withPatches[name].Data)) {
			places = append(places, pristine.placesOfLines(name, e.A0, e.A1)...)
			places = append(places, patched.placesOfLines(name, e.B0, e.B1)...)
			for line := e.B0 + 1; line <= e.B1; line++ {
				added[position{name, line}] = true
			}
		}
	}
	defaults := s.patchedDefaults()
	for _, read := range template.Reads(patched.files) {
		keys, isValue := read.Value.Values()
		at := position{read.File, read.Line}
		isPatchedDefault := func(d patchedDefault) bool { return overlap(d.keys, keys) }
		switch {
		case !isValue:
		case added[at] && len(keys) > 0 && !strings.Contains(pristine.text[read.File], "."+strings.Join(keys, ".")):
			// The patch brings in a new key, which does nothing until it is set.
			for _, p := range patched.placesOf(at) {
				places = append(places, place{p.template, append(slices.Clip(p.needs), need{keys: keys, on: true})})
			}
		case slices.ContainsFunc(defaults, isPatchedDefault):
			places = append(places, patched.placesOf(at)...)
		}
	}
	return s.fromTop(distinct(places))
}

// placesOfLines takes the lines from and to as indexes from 0, without the last.
func (t *templates) placesOfLines(file string, from, to int) (places []place) {
	var previous []place
	for line := from + 1; line <= to; line++ {
		// The lines of a block share one slice.
		if more := t.placesOf(position{file, line}); len(more) > 0 && (previous == nil || &more[0] != &previous[0]) {
			places, previous = append(places, more...), more
		}
	}
	return places
}

var objectOrImageLine = regexp.MustCompile(`^kind:|^[\s-]*image:`)

// placesAddedSince returns the ways to the objects and images that upstream has added since the old version.
func (s *stage) placesAddedSince(old *stage) []place {
	var places []place
	for _, name := range tree.Changed(old.withPatches, s.withPatches) {
		if !isTemplate(name) {
			continue
		}
		lines := diff.Split(s.withPatches[name].Data)
		for _, e := range diff.Lines(diff.Split(old.withPatches[name].Data), lines) {
			for i := e.B0; i < e.B1; i++ {
				if objectOrImageLine.MatchString(lines[i]) {
					places = append(places, s.templates().placesOf(position{name, i + 1})...)
				}
			}
		}
	}
	return s.fromTop(distinct(places))
}

// fromTop writes the keys of places as the host's values have them, and adds the conditions of the subcharts on the way.
func (s *stage) fromTop(places []place) []place {
	for i, p := range places {
		c, keys, needs := s.host, []string(nil), []need(nil)
		for {
			instances := c.Instances()
			at := slices.IndexFunc(instances, func(sub chart.Instance) bool {
				return slices.ContainsFunc(sub.All(), func(c *chart.Chart) bool { return config.Within(p.template, unpackedDir(c)) })
			})
			if at < 0 {
				break
			}
			needs = append(needs, subchartNeeds(instances[at], keys)...)
			c, keys = instances[at].Chart, append(keys, instances[at].Key)
		}
		for _, n := range p.needs {
			if n.api == "" {
				n.chart, n.own = c, n.keys
				if n.keys[0] != "global" {
					n.keys = slices.Concat(keys, n.keys)
				}
			}
			needs = append(needs, n)
		}
		places[i].needs = needs
	}
	return places
}

// patchedDefault is a key of the tree's values.yaml that the patches add, delete or change.
type patchedDefault struct {
	keys              []string
	pristine, patched any
}

func (s *stage) patchedDefaults() []patchedDefault {
	pristine, patched := s.Pristine[chart.ValuesFile].Data, s.Patched[chart.ValuesFile].Data
	if bytes.Equal(pristine, patched) {
		return nil
	}
	file := path.Join(s.Dir, chart.ValuesFile)
	before, _ := s.Renders[0].ReadValues(file, pristine) // a render reports a broken file
	after, _ := s.Renders[0].ReadValues(file, patched)
	return diffDefaults(nil, before, after)
}

func diffDefaults(keys []string, pristine, patched any) (found []patchedDefault) {
	before, _ := pristine.(map[string]any)
	after, _ := patched.(map[string]any)
	if len(before)+len(after) == 0 && !compare.Equal(pristine, patched) {
		return []patchedDefault{{keys, pristine, patched}}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		found = append(found, diffDefaults(append(slices.Clip(keys), name), before[name], after[name])...)
	}
	return found
}

// overlap reports whether one path is the other, or lies below it. An item of a range stands for any key.
func overlap(a, b []string) bool {
	n := min(len(a), len(b))
	return slices.EqualFunc(a[:n], b[:n], func(x, y string) bool { return x == y || x == template.AnyItem || y == template.AnyItem })
}
