package usage

import (
	"slices"
	"strings"
	"sync"

	"github.com/chartkit/chartkit/internal/chart"
	"github.com/chartkit/chartkit/internal/template"
	"github.com/chartkit/chartkit/internal/template/trace"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// These bound the ways to one block, and the blocks that lead to one line or key. Defines that call each other
// multiply both.
const (
	maxRoutes   = 500
	maxBranches = 1000
)

// Route is one way in which a line comes to be rendered.
type Route struct {
	// Template is the file that Helm renders: the line's own, or one that calls it.
	Template string
	// Requires is one way to meet the conditions on the route, those of subcharts included. It leaves out the
	// conditions that are not plainly about values or API versions.
	Requires []Requirement
}

// covers reports whether r renders the same template whenever other does.
func (r Route) covers(other Route) bool {
	isExtra := func(q Requirement) bool { return !slices.ContainsFunc(other.Requires, q.Equal) }
	return r.Template == other.Template && !slices.ContainsFunc(r.Requires, isExtra)
}

// routeSet holds routes of which none covers another.
type routeSet struct {
	routes []Route
	capped bool
}

func (s *routeSet) add(more routeSet) {
	s.capped = s.capped || more.capped
	if s.routes == nil {
		s.routes = slices.Clone(more.routes)
		return
	}
	for _, r := range more.routes {
		if len(s.routes) >= maxRoutes {
			s.capped = true
			return
		}
		if !slices.ContainsFunc(s.routes, func(known Route) bool { return known.covers(r) }) {
			s.routes = append(slices.DeleteFunc(s.routes, r.covers), r)
		}
	}
}

type routeCache struct {
	sync.Mutex
	byBranch map[*trace.Branch]routeSet
	byKey    []keyReads
	defines  map[string]bool
}

// keyReads are the blocks that read one key.
type keyReads struct {
	keys     []string
	branches []*trace.Branch
}

// readsByKey lists each key once. A helper that walks the values reads the same ones thousands of times.
func (c *Chart) readsByKey() []keyReads {
	c.routes.Lock()
	defer c.routes.Unlock()
	if c.routes.byKey != nil {
		return c.routes.byKey
	}
	index := map[string]int{}
	for _, read := range c.Trace().Reads {
		for _, keys := range read.Keys {
			name := strings.Join(keys, "\x00")
			if _, known := index[name]; !known {
				index[name] = len(c.routes.byKey)
				c.routes.byKey = append(c.routes.byKey, keyReads{keys: keys})
			}
			reads := &c.routes.byKey[index[name]]
			if n := len(reads.branches); n == 0 || reads.branches[n-1] != read.Branch {
				reads.branches = append(reads.branches, read.Branch)
			}
		}
	}
	return c.routes.byKey
}

// RoutesTo returns the ways to a line of a file. A line without any is never rendered. Complete is false if there
// are too many to list, or to find.
func (c *Chart) RoutesTo(file string, line int) (routes []Route, complete bool) {
	var all routeSet
	for _, each := range c.reaching(file) {
		all.add(each.routesToAny(each.Trace().BranchesAt(file, line)))
	}
	return all.routes, !all.capped
}

// RoutesToKey is [Chart.RoutesTo] for the lines that read a key, one below it, or all of a map around it.
func (c *Chart) RoutesToKey(keys []string) (routes []Route, complete bool) {
	var all routeSet
	for _, reader := range c.Readers(keys) {
		var branches []*trace.Branch
		isWanted := func(read []string) bool {
			if len(read) == 0 || !trace.Overlap(read, reader.Sees) {
				return false
			}
			_, takesAnyKey := reader.Trace().Keys(read)
			return takesAnyKey || len(read) >= len(reader.Sees)
		}
		for _, read := range reader.readsByKey() {
			if len(branches) <= maxBranches && isWanted(read.keys) {
				branches = append(branches, read.branches...)
			}
		}
		all.add(reader.routesToAny(branches))
	}
	return all.routes, !all.capped
}

// KeysReadAt returns the keys that some lines of a file read. Both from and to count from 1, and are included.
func (c *Chart) KeysReadAt(file string, from, to int) (found [][]string) {
	for _, each := range c.reaching(file) {
		for _, read := range each.Trace().Reads {
			if read.File != file || read.LastLine < from || read.Line > to {
				continue
			}
			for _, keys := range read.Keys {
				if len(keys) > 0 {
					found = append(found, each.fromTop(keys))
				}
			}
		}
	}
	slices.SortFunc(found, slices.Compare)
	return slices.CompactFunc(found, slices.Equal)
}

// reaching returns the charts that may run a file: those that hold it, or all if it has defines.
func (c *Chart) reaching(file string) (holders []*Chart) {
	for _, each := range c.All() {
		name := strings.TrimPrefix(file, each.Dir+"/")
		if !each.Has(name) || strings.HasPrefix(name, chart.SubchartsDir+"/") {
			continue
		}
		if each.mayDefine(name) {
			return c.All()
		}
		holders = append(holders, each)
	}
	return holders
}

// mayDefine reads each file once, since it is asked for every changed line of a CRD.
func (c *Chart) mayDefine(name string) bool {
	c.routes.Lock()
	defer c.routes.Unlock()
	if c.routes.defines == nil {
		c.routes.defines = map[string]bool{}
	}
	if _, known := c.routes.defines[name]; !known {
		c.routes.defines[name] = template.MayDefine(textfile.Decode(c.Files[name].Data))
	}
	return c.routes.defines[name]
}

// fromTop returns the key of the top chart's values that sets one which the chart's templates read.
func (c *Chart) fromTop(own []string) []string {
	if own[0] == GlobalKey {
		return own
	}
	return c.Below(own...)
}

func (c *Chart) routesToAny(branches []*trace.Branch) (all routeSet) {
	all.capped = c.Trace().Unfinished || len(branches) > maxBranches
	c.routes.Lock()
	defer c.routes.Unlock()
	if c.routes.byBranch == nil {
		c.routes.byBranch = map[*trace.Branch]routeSet{}
	}
	for _, b := range branches[:min(len(branches), maxBranches)] {
		all.add(c.routesToBranch(b))
	}
	return all
}

func (c *Chart) routesToBranch(b *trace.Branch) routeSet {
	all, known := c.routes.byBranch[b]
	if known {
		return all
	}
	if b.Template != "" {
		all.routes = []Route{{Template: b.Template, Requires: c.TurnedOnBy()}}
	}
	for _, from := range b.From {
		all.add(c.routesToBranch(from))
	}
	ways := c.defaultsFirst(c.waysTo(b.Condition, true))
	for i := range all.routes {
		all.routes[i].Requires = ways.extend(all.routes[i].Requires)
	}
	c.routes.byBranch[b] = all
	return all
}

// TurnedOnBy returns what turns on the chart and those above it.
func (c *Chart) TurnedOnBy() []Requirement {
	if c.Parent == nil {
		return nil
	}
	above := c.Parent.TurnedOnBy()
	switch {
	case c.Entry == nil:
	case len(c.Entry.Conditions) > 0:
		isOnlySwitch := len(c.Entry.Conditions)+len(c.Entry.Tags) == 1
		keys := c.Parent.fromTop(c.Parent.Relative(c.Conditions()[0]))
		return append(above, Requirement{Keys: keys, On: true, OnIfUnset: isOnlySwitch})
	case len(c.Entry.Tags) > 0:
		return append(above, Requirement{Keys: []string{TagsKey, c.Entry.Tags[0]}, On: true, OnIfUnset: true})
	}
	return above
}
