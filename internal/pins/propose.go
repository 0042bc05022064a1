package pins

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartkit/chartkit/internal/pins/glob"
	"github.com/chartkit/chartkit/internal/pins/gomod"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/text/textfile"
	"github.com/chartkit/chartkit/internal/text/yamlfile"
)

// Propose returns new pins for places that share both a name and a version. Each
// passes the check, and can be moved. For a pin that exists, it returns the vendor places that it lacks.
func (p Project) Propose() map[string][]config.Place {
	o := proposer{Project: p, pins: map[string][]config.Place{}, scripts: map[string]string{}}
	if data, err := fs.ReadFile(p.FS, "go.mod"); err == nil {
		o.modules, _ = gomod.Parse("go.mod", textfile.Decode(data)) // the k8s-modules check reports a broken one
		o.modules = slices.DeleteFunc(o.modules, func(m gomod.Module) bool { return m.Indirect })
	}
	for _, file := range glob.Files(p.FS, p.Config, "**/{Dockerfile,Dockerfile.*,*.Dockerfile,Containerfile,Makefile,*.mk,*.sh}") {
		if data, err := fs.ReadFile(p.FS, file); err == nil {
			o.scripts[file] = string(textfile.Decode(data))
		}
	}
	for _, v := range p.Config.Vendor {
		o.proposeVendor(v)
	}
	for _, m := range o.modules {
		o.proposeModule(m.Path)
	}
	return o.pins
}

type proposer struct {
	Project
	modules []gomod.Module
	scripts map[string]string
	pins    map[string][]config.Place
}

func (o *proposer) proposeVendor(v config.Vendor) {
	name := cmp.Or(v.Chart, v.Name)
	if o.Config.Parent(&v) != nil {
		name = path.Base(v.Path)
	}
	var modules []config.Place
	for _, m := range o.modules {
		if slices.Contains(strings.Split(m.Path, "/")[1:], name) {
			modules = append(modules, config.Place{GoMod: m.Path})
		}
	}
	own := config.Place{Vendor: v.Name}
	for _, pin := range o.names() {
		places := o.Config.Pins[pin]
		related := pin == v.Name || slices.ContainsFunc(modules, func(m config.Place) bool { return m.GoMod == places[0].GoMod })
		if related && !o.isTaken(own) && o.works([]config.Place{places[0], own}) {
			o.pins[pin] = append(o.pins[pin], own)
		}
	}
	if o.isTaken(own) {
		return
	}
	places := o.agreeing(own, slices.Concat(modules, o.tagKeys(name, v.Name), o.variables(name), o.mentions("/"+name+":")))
	// The code's dependency leads, so that a bump without a version follows go.mod.
	if len(places) > 1 && places[1].GoMod != "" {
		places[0], places[1] = places[1], places[0]
	}
	o.add(v.Name, name, places)
}

func (o *proposer) proposeModule(module string) {
	name := moduleName(module)
	candidates := slices.Concat(o.tagKeys(name, ""), o.variables(name))
	switch module {
	case "go":
		candidates = minor(slices.Concat(o.variables("go", "golang"), o.mentions("golang:"), o.workflowKeys("go-version")))
	case "k8s.io/api", "k8s.io/apimachinery", "k8s.io/client-go":
		name, candidates = "kubernetes", minor(slices.Concat(o.variables("envtest-k8s", "k8s", "kubernetes"), o.mentions("kindest/node:")))
	case "sigs.k8s.io/controller-tools":
		candidates = o.variables(name, "controller-gen")
	}
	// A bump could not tell such a pin from the vendor entry of the same name.
	if first := (config.Place{GoMod: module}); o.Config.Entry(name) == nil && !o.isTaken(first) {
		o.add(name, name, o.agreeing(first, candidates))
	}
}

// moduleName returns the last segment that is no major version.
func moduleName(module string) string {
	if base := path.Base(module); len(parseVersion(base).numbers) != 1 {
		return base
	}
	return path.Base(path.Dir(module))
}

func minor(places []config.Place) []config.Place {
	for i := range places {
		places[i].Compare = "minor"
	}
	return places
}

// add keeps a pin of two or more places, with its image where another place decides the tag.
func (o *proposer) add(name, image string, places []config.Place) {
	if len(places) < 2 || !config.IsName(name) || o.pins[name] != nil || o.Config.Pins[name] != nil {
		return
	}
	if !o.Unrendered && o.decidesTag(places, image) {
		places = append(places, o.agreeing(places[0], []config.Place{{Image: image}})[1:]...)
	}
	o.pins[name] = places
}

// decidesTag reports whether a move reaches the image: through a values key, or through its own chart's defaults.
func (o *proposer) decidesTag(places []config.Place, image string) bool {
	return slices.ContainsFunc(places, func(p config.Place) bool {
		return p.Key != "" && !p.Minor() || p.Vendor != "" && !slices.ContainsFunc(o.Images, func(i Image) bool {
			return namesImage(image, i.Repository) && !config.Within(i.File, o.Config.Entry(p.Vendor).Path)
		})
	})
}

// agreeing returns first and the candidates that hold its version, as they are or with a suffix.
func (o *proposer) agreeing(first config.Place, candidates []config.Place) []config.Place {
	places := []config.Place{first}
	for _, candidate := range candidates {
		if o.isTaken(candidate) {
			continue
		}
		suffixed := candidate
		for _, s := range o.pin("", nil).sites(&candidate) {
			if s.version.suffix != "" && !s.version.isPrerelease() {
				suffixed.Format = config.Placeholder + s.version.suffix
			}
		}
		for _, place := range slices.Compact([]config.Place{candidate, suffixed}) {
			if o.works([]config.Place{first, place}) {
				places = append(places, place)
				break
			}
		}
	}
	return places
}

func (o *proposer) isTaken(candidate config.Place) bool {
	all := slices.Concat(slices.Collect(maps.Values(o.pins)), slices.Collect(maps.Values(o.Config.Pins)))
	return slices.ContainsFunc(slices.Concat(all...), func(p config.Place) bool {
		return label(&p) == label(&candidate) && p.File == candidate.File
	})
}

// works tries the check, and a move to the next minor.
func (o *proposer) works(places []config.Place) bool {
	trial := o.pin("", places)
	reference, err := trial.reference()
	if err != nil || len(reference.version.numbers) < 2 || len(trial.check()) > 0 {
		return false
	}
	n, _ := strconv.Atoi(reference.version.numbers[1])
	_, _, err = trial.move(reference.version.numbers[0] + "." + strconv.Itoa(n+1) + ".0")
	return err == nil
}

// variables returns the places where a build script may set NAME_VERSION.
func (o *proposer) variables(names ...string) []config.Place {
	var places []config.Place
	for _, name := range names {
		variable := strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name)) + "_VERSION"
		for _, file := range o.scriptsWith(variable) {
			places = append(places, config.Place{File: file, Arg: variable})
		}
	}
	return places
}

func (o *proposer) mentions(before string) []config.Place {
	var places []config.Place
	for _, file := range o.scriptsWith(before) {
		places = append(places, config.Place{File: file, Text: before + config.Placeholder})
	}
	return places
}

func (o *proposer) scriptsWith(text string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.scripts)), func(file string) bool { return !strings.Contains(o.scripts[file], text) })
}

func (o *proposer) workflowKeys(input string) []config.Place {
	var places []config.Place
	for _, file := range glob.Files(o.FS, o.Config, ".github/workflows/*.{yml,yaml}") {
		places = append(places, config.Place{File: file, Key: "jobs.*.steps.*.with." + input})
	}
	return places
}

// tagKeys returns the image tags in the charts' values that belong to name: by their
// repository, or, where they state none, by lying below the key of its subchart.
func (o *proposer) tagKeys(name, subchart string) []config.Place {
	var places []config.Place
	for _, chart := range o.Config.Charts {
		file := path.Join(chart.Path, "values.yaml")
		data, _ := fs.ReadFile(o.FS, file)
		if !strings.Contains(string(textfile.Decode(data)), name) && subchart == "" {
			continue
		}
		root, _ := yamlfile.Parse(file, data) // the values check reports a broken one
		walkMaps(root, nil, func(keys []string, node *yaml.Node) {
			repository := cmp.Or(yamlfile.Text(node, "repository"), yamlfile.Text(node, "image"), yamlfile.Text(node, "name"))
			inSubchart := len(keys) > 0 && keys[0] == subchart
			key := "tag"
			if whole, _, isTagged := strings.Cut(path.Base(yamlfile.Text(node, "image")), ":"); isTagged {
				repository, key = whole, "image"
			}
			ofFamily := inSubchart && (repository == "" || strings.Contains(repository, name))
			if yamlfile.Text(node, key) != "" && (path.Base(repository) == name || ofFamily) {
				places = append(places, config.Place{File: file, Key: strings.Join(append(keys, key), ".")})
			}
		})
	}
	return places
}

func walkMaps(node *yaml.Node, keys []string, visit func([]string, *yaml.Node)) {
	visit(slices.Clip(keys), node)
	for _, pair := range yamlfile.Pairs(node) {
		walkMaps(pair.Value, append(slices.Clip(keys), pair.Key.Value), visit)
	}
}
