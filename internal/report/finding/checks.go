package finding

import "slices"

// Check names are a public contract: add to them, never rename.
const (
	Vendor        = "vendor"
	Dependency    = "dependency"
	Schema        = "schema"
	Docs          = "docs"
	CRDs          = "crds"
	Values        = "values"
	Render        = "render"
	Pin           = "pin"
	Expect        = "expect"
	ReleaseSize   = "release-size"
	CRDSize       = "crd-size"
	K8sModules    = "k8s-modules"
	UnusedValue   = "unused-value"
	RemovedAPI    = "removed-api"
	StaleOverride = "stale-override"
	PatchConflict = "patch-conflict"
	PatchGap      = "patch-gap"
	PatchExtended = "patch-extended"
	PatchResolved = "patch-resolved"
	PatchAbsorbed = "patch-absorbed"
)

// Check describes one kind of finding.
type Check struct {
	Name    string
	Default Severity
	Summary string
	// OnBump marks what only a bump reports.
	OnBump bool
}

// Checks lists every check in the order of the output.
func Checks() []Check {
	return []Check{
		{PatchConflict, Error, "A patch and upstream changed the same lines", true},
		{PatchGap, Warning, "A patch may no longer do all that it did", true},
		{PatchExtended, Info, "A patch's rewrite was applied to a new site", true},
		{PatchResolved, Info, "A rule merged what a plain three-way merge stops on", true},
		{PatchAbsorbed, Info, "Upstream now holds a patch's change", true},
		{StaleOverride, Warning, "The parent restates a default that upstream has changed", true},
		{Vendor, Error, "A vendored tree equals its pinned upstream plus patches", false},
		{Dependency, Error, "The parent's Chart.yaml and Chart.lock match its subcharts", false},
		{Schema, Error, "values.schema.json is up to date", false},
		{Docs, Error, "The chart's README is up to date", false},
		{CRDs, Error, "The chart's CRDs equal the generated ones", false},
		{Values, Error, "Defaults, CI values and profiles pass the schemas", false},
		{Render, Error, "Every profile renders valid, distinct objects", false},
		{Pin, Error, "Every place of a pin holds the same version", false},
		{Expect, Error, "Rendered objects meet the expect rules", false},
		{ReleaseSize, Error, "The release fits Helm's size limits", false},
		{CRDSize, Warning, "CRDs fit client-side kubectl apply", false},
		{K8sModules, Warning, "Kubernetes Go modules are in step", false},
		{UnusedValue, Warning, "Every override is a key that the subchart uses", false},
		{RemovedAPI, Warning, "The Kubernetes version serves every rendered API", false},
	}
}

// VerifyNames returns the names of the checks that verify runs.
func VerifyNames() []string {
	var names []string
	for _, check := range Checks() {
		if !check.OnBump {
			names = append(names, check.Name)
		}
	}
	return names
}

// Lookup returns the check of that name.
func Lookup(name string) (Check, bool) {
	if i := checkIndex(name); i >= 0 {
		return Checks()[i], true
	}
	return Check{}, false
}

func checkIndex(name string) int {
	return slices.IndexFunc(Checks(), func(c Check) bool { return c.Name == name })
}
