package upgrade

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/chartkit/chartkit/internal/check/invalid"
	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/versions"
)

const immutableField finding.Cause = "immutable-field"

// update is an object that an upgrade edits in place.
type update struct {
	Pair     *compare.Pair
	Change   *compare.Change
	Old, New *manifest.Object
}

// verdict is the API server's answer to a change of one field. The zero value allows it.
type verdict struct {
	// rule completes a sentence about the field, such as "is immutable".
	rule string
	// unless names the case in which the change is accepted after all, if there is one.
	unless string
}

const isImmutable = "is immutable"

func immutableIf(condition bool) verdict {
	if condition {
		return verdict{rule: isImmutable}
	}
	return verdict{}
}

// under reports whether f lies at or below one of the dotted paths.
func under(f compare.Field, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return f.Under(strings.Split(path, ".")...) })
}

// olderThan reports whether the render is for a Kubernetes before the given one.
func (u update) olderThan(version string) bool {
	running, _, _ := strings.Cut(u.Pair.New.KubeVersion, "-") // as in 1.33.0-gke.1
	return versions.Older(running, version)
}

// refusedField is a field that cannot change as it does.
type refusedField struct {
	compare.Field
	verdict
}

// immutableFields returns one finding for all the fields of the object that cannot change.
func (u update) immutableFields(apis *customAPIs) []finding.Finding {
	refused := apis.refusedByCRD(u)
	oldKeeps, newKeeps := u.keeps(u.Old), u.keeps(u.New)
	for _, f := range u.storedFields() {
		if v := u.judge(f); v.rule != "" && (oldKeeps(f, f.Old) || newKeeps(f, f.New)) {
			refused = append(refused, refusedField{f, v})
		}
	}
	if len(refused) == 0 {
		return nil
	}
	first := refused[max(0, slices.IndexFunc(refused, func(r refusedField) bool { return r.unless == "" }))]
	if hook := u.deletingHook(); hook != nil && first.unless == "" {
		first.unless = "the pre-upgrade hook " + hook.Kind + " " + hook.Name + " deletes it first, as it seems written to do"
	}
	message := "cannot be upgraded: " + u.describe(first)
	if first.unless != "" {
		message = "may fail to upgrade: " + u.describe(first) + "; the API server refuses that unless " + first.unless
	}
	f := u.wayOut(u.Pair.FieldFinding(immutableField, u.New, first.Field, message, ""), first.Field)
	outsideSelector := func(r refusedField) bool { return !r.Under("spec", "selector") }
	if len(refused) > 1 && slices.ContainsFunc(refused, outsideSelector) {
		f.Detail = details(refused)
	}
	if first.unless != "" {
		f = warning(f)
	}
	return []finding.Finding{f}
}

// keeps returns a test for whether the profile's Kubernetes stores the value that o has in a field.
func (u update) keeps(o *manifest.Object) func(f compare.Field, value any) bool {
	dropped := sync.OnceValue(func() []manifest.Path {
		return invalid.Dropped(o, versions.Parse(u.Pair.New.KubeVersion).Minor())
	})
	return func(f compare.Field, value any) bool {
		covers := func(path manifest.Path) bool { return f.Under(path...) }
		return value != nil && !slices.ContainsFunc(dropped(), covers)
	}
}

// storedFields returns the fields that change in the cluster.
func (u update) storedFields() []compare.Field {
	fields := slices.DeleteFunc(slices.Clone(u.Change.Fields), func(f compare.Field) bool { return f.Unknown })
	if u.New.Kind != "Job" {
		return fields
	}
	fields = slices.DeleteFunc(fields, func(f compare.Field) bool { return under(f, "spec.completions") })
	if old, now := u.completions(); !compare.Equal(old, now) {
		fields = append(fields, compare.Field{Path: manifest.Path{"spec", "completions"}, Old: old, New: now})
	}
	return fields
}

// completions returns those of a Job in the cluster, before and after the upgrade. The API server fills in 1 only while
// parallelism is unset too, and a stored Job has that set unless the upgrade removes it.
func (u update) completions() (old, now any) {
	old, now = u.oldSpec("completions"), u.newSpec("completions")
	if old == nil && u.oldSpec("parallelism") == nil {
		old = int64(1)
		if now == nil { // what the server filled in stays
			now = old
		}
	}
	if now == nil && u.oldSpec("parallelism") != nil && u.newSpec("parallelism") == nil {
		return old, int64(1)
	}
	return old, now
}

func (u update) describe(r refusedField) string {
	if r.Under("spec", "selector", "matchLabels") && len(r.Path) > 3 {
		return "spec.selector " + r.rule + ", and " + u.selectorChange()
	}
	return fmt.Sprintf("%s %s, and changes %s", r.Name(), r.rule, r.FromTo())
}

// selectorChange names the labels that differ, as in "gains tier=web, loses app=shop".
func (u update) selectorChange() string {
	var parts []string
	for _, f := range u.Change.Fields {
		if !f.Under("spec", "selector", "matchLabels") || len(f.Path) < 4 {
			continue
		}
		switch key := f.Path[3]; {
		case f.Old == nil:
			parts = append(parts, fmt.Sprintf("gains %s=%v", key, f.New))
		case f.New == nil:
			parts = append(parts, fmt.Sprintf("loses %s=%v", key, f.Old))
		default:
			parts = append(parts, fmt.Sprintf("changes %s %s", key, f.FromTo()))
		}
	}
	return strings.Join(parts, ", ")
}

// maxDetails keeps a finding to a few lines. The report lists every field.
const maxDetails = 8

func details[T fmt.Stringer](items []T) string {
	var lines strings.Builder
	for i, item := range items {
		if i == maxDetails {
			fmt.Fprintf(&lines, "and %d more\n", len(items)-i)
			break
		}
		lines.WriteString(item.String() + "\n")
	}
	return lines.String()
}

// wayOut says how to get past an immutable field. Deleting the object is safe for some kinds and not for others.
func (u update) wayOut(f finding.Finding, field compare.Field) finding.Finding {
	keep := "keep the old value" + compare.ByOverride(u.New)
	remove := func(flags ...string) string { return compare.Kubectl("delete", u.Change.ID, flags...) }
	f.Fix = ", or " + keep
	switch kind := u.New.Kind; {
	case slices.Contains([]string{"PersistentVolumeClaim", "PersistentVolume", "CustomResourceDefinition"}, kind):
		f.Fix = keep + "; deleting the " + kind + " would delete its data, so back that up first if it must change"
		return f
	case slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}, kind):
		switch {
		case u.adoptsOldPods():
			return withStep(f, remove("--cascade=orphan"), "its pods keep running, and the new "+kind+" adopts them")
		case kind == "Deployment":
			return withStep(f, remove("--cascade=orphan"), "its pods keep running; delete their ReplicaSet afterwards")
		case manifest.Text(u.Old.Data, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
			return withStep(f, remove("--cascade=orphan"), "its claims stay; delete its old pods afterwards")
		}
		return withStep(f, remove(), "its pods stop until the upgrade, since the new selector does not match them")
	case kind == "Job":
		return withStep(f, remove(), "the upgrade then runs the Job again")
	case kind == "Service" && !field.Under("spec", "loadBalancerClass"):
		return withStep(f, remove(), "it is unreachable until the upgrade, and may get another address")
	case kind == "Secret":
		return withStep(f, remove(), "save any generated value in it first")
	case field.Under("roleRef"):
		return withStep(f, remove(), "its subjects lose the role until the upgrade")
	}
	return withStep(f, remove(), "it is gone until the upgrade creates it again")
}

func (u update) adoptsOldPods() bool {
	oldLabels := manifest.TextMap(u.Old.Data, "spec", "template", "metadata", "labels")
	return manifest.LabelSelector(manifest.Get(u.New.Data, "spec", "selector")).Matches(labels.Set(oldLabels))
}
