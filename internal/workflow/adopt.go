package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/compare"
	"github.com/chartkit/chartkit/internal/report"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/pkg/patch"
	"github.com/chartkit/chartkit/pkg/tree"
)

// maxNamed is how many charts or changes one line of the report names.
const maxNamed = 3

// AdoptOptions are the options that init and add share.
type AdoptOptions struct {
	DryRun bool
	// Force goes on where a render would change, or where a dependency cannot be fetched.
	Force bool
}

// adoption is one run of init or add.
type adoption struct {
	*run
	AdoptOptions
	renderer *render.Renderer
	// many is set among several charts, where trouble with one does not stop the others.
	many bool

	// charts are the listed charts that the run is about, and newCharts those of them that it listed.
	charts, newCharts []string
	// mustMatch are the charts that have to render as before. Those in mayDiffer only get a warning if they do not.
	mustMatch, mayDiffer []string
	// newEntries are the names of the vendor entries that the run added.
	newEntries []string
	// tried holds the folders of the dependencies that the run has dealt with.
	tried map[string]bool
	notes []*note
}

// note is one line of the report that holds for several subjects.
type note struct {
	format, reason string
	subjects       []string
}

func newAdoption(r *run, opts AdoptOptions) *adoption {
	return &adoption{run: r, AdoptOptions: opts, renderer: new(render.Renderer), tried: map[string]bool{}}
}

// note says something of a subject. All subjects of one format share a line.
func (a *adoption) note(format, subject string) { a.noteWhy(format, subject, "") }

// noteWhy is [adoption.note] with a reason.
func (a *adoption) noteWhy(format, subject, reason string) {
	i := slices.IndexFunc(a.notes, func(n *note) bool { return n.format == format && n.reason == reason })
	if i < 0 {
		i, a.notes = len(a.notes), append(a.notes, &note{format: format, reason: reason})
	}
	a.notes[i].subjects = append(a.notes[i].subjects, subject)
}

func (n *note) String() string {
	return strings.TrimSuffix(fmt.Sprintf(n.format, firstFew(n.subjects, ", "))+": "+n.reason, ": ")
}

func firstFew(items []string, separator string) string {
	if more := len(items) - maxNamed; more > 1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxNamed], separator), more)
	}
	return strings.Join(items, separator)
}

// completePlan plans what follows from the new entries, and proves that the charts render as they did.
func (a *adoption) completePlan(ctx context.Context) error {
	a.WriteLock()
	a.keepBytesExact()
	a.keepOutOfPackages()
	if err := a.regenerate(false); err != nil {
		return err
	}
	return a.compareRenders(ctx)
}

// renderChanges is the error of an adoption that would change renders. It holds what would change, by chart.
type renderChanges map[string]string

func (c renderChanges) Error() string {
	var lines []string
	for _, dir := range slices.Sorted(maps.Keys(c)) {
		lines = append(lines, fmt.Sprintf("this would change what %s renders: %s; pass --force to accept that", dir, c[dir]))
	}
	return strings.Join(lines, "\n")
}

// compareRenders renders each chart in which a file changes before and after, with every profile.
func (a *adoption) compareRenders(ctx context.Context) error {
	touched := &config.Config{}
	for _, dir := range a.mustMatch {
		if anyOverlaps(a.changes(), []string{dir}) {
			touched.Charts = append(touched.Charts, *a.listed(dir))
		}
	}
	changed, compared := renderChanges{}, map[string]bool{}
	for _, before := range a.renderer.All(ctx, a.Files.Unplanned(), touched) {
		if dir := before.Chart.Path; before.Err == nil && changed[dir] == "" {
			compared[dir] = true
			changed[dir] = describeChanges(ctx, before, before.With(ctx, a.Files, nil))
		}
	}
	refused := renderChanges{}
	for _, c := range touched.Charts {
		switch dir := c.Path; {
		case !compared[dir]:
			a.note("could not compare the render of %s with the one before, which failed", dir)
		case changed[dir] == "":
			a.note("rendered %s before and after: nothing differs", dir)
		case a.Force || slices.Contains(a.mayDiffer, dir):
			a.found(finding.Finding{
				Check: finding.Render, Severity: finding.Warning, File: dir,
				Message: "the chart renders differently now: " + changed[dir],
				Fix:     fmt.Sprintf("read the changes with `chartkit compare --since HEAD %s`", finding.ShellWord(dir)),
			})
		default:
			refused[dir] = changed[dir]
		}
	}
	if len(refused) > 0 && ctx.Err() == nil {
		return refused
	}
	return ctx.Err()
}

// describeChanges says in one line how two renders differ. It is empty if they do not.
func describeChanges(ctx context.Context, before, after *render.Result) string {
	if after.Err != nil {
		return "it no longer renders (" + after.Err.Error() + ")"
	}
	var changes []string
	for _, c := range compare.Results(ctx, before, after).Changes() {
		switch {
		case c.Old == nil:
			changes = append(changes, fmt.Sprintf("%s is added", c.New))
		case c.New == nil:
			changes = append(changes, fmt.Sprintf("%s is removed", c.Old))
		case len(c.Fields) == 0:
			changes = append(changes, fmt.Sprintf("%s moves into or out of crds/", c.New))
		default:
			changes = append(changes, fmt.Sprintf("%s has %s", c.New, c.Fields[0]))
		}
	}
	return firstFew(changes, ", ")
}

// finish lists what keeps verify from passing, and commits.
func (a *adoption) finish(ctx context.Context) error {
	var notes []string
	for _, n := range a.notes {
		notes = append(notes, n.String())
	}
	a.report.Actions = append(notes, a.report.Actions...)
	left := a.reportVerifyErrors(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	if a.DryRun {
		a.showPlan()
		return nil
	}
	if left > 0 {
		a.report.Next = append(a.report.Next,
			fmt.Sprintf("fix the %s marked \"left to do\"; until then `chartkit verify` fails", report.Count(left, "finding")))
	} else if len(a.changes()) > 0 {
		a.report.Next = append(a.report.Next, "commit the result, and run `chartkit verify` in CI; it passes now")
	}
	return a.conclude(ctx)
}

// plannedPass returns a pass of checks over the planned files.
func (a *adoption) plannedPass(ctx context.Context, cfg *config.Config) *check.Pass {
	return &check.Pass{Snapshot: check.NewSnapshot(ctx, a.renderer, a.Files, cfg), Context: ctx, Project: a.Project}
}

// reportVerifyErrors adds the errors that verify would give as warnings, since the command itself succeeds.
func (a *adoption) reportVerifyErrors(ctx context.Context) (count int) {
	pass := a.plannedPass(ctx, a.scope.of(a.Config))
	said := map[[2]string]bool{}
	for _, f := range check.Judge(a.Config, pass.Run(check.OfVerify())) {
		if key := [2]string{f.File, f.Message}; f.Severity == finding.Error && !said[key] {
			said[key] = true
			a.report.Findings = slices.DeleteFunc(a.report.Findings, func(earlier finding.Finding) bool {
				return key == [2]string{earlier.File, earlier.Message}
			})
			f.Severity, f.Message = finding.Warning, "left to do: "+f.Message
			a.found(f)
		}
	}
	return len(said)
}

// showPlan ends a dry run. Unlike a bump's, it keeps the actions, which are the plan, and shows the config.
func (a *adoption) showPlan() {
	was, _ := a.Files.Unplanned().ReadFile(config.FileName) // there may be none yet
	is, _ := a.Files.ReadFile(config.FileName)
	a.report.Diff = string(patch.Diff("", tree.Tree{config.FileName: {Data: was}}, tree.Tree{config.FileName: {Data: is}}).Bytes())
	a.report.Changed = a.changes()
	a.report.Summary = fmt.Sprintf("dry run: %s would change as said above; nothing was written",
		report.Count(len(a.report.Changed), "file"))
}
