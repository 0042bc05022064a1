package deploy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/chartkit/chartkit/internal/check/reference"
	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/release"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
)

// What is assumed of Argo CD is in its user guide: the page Helm, under "Helm Hooks" and "Random Data".

// generatedSecrets notes the Secrets that are made up anew where `helm template` runs, with no cluster for `lookup`.
func generatedSecrets(r *render.Result) []finding.Finding {
	var found []finding.Finding
	for _, o := range r.Objects {
		if o.Kind != "Secret" || len(o.Generated) == 0 || release.RunsOn(o, "test") {
			continue
		}
		data := compare.SecretData(o)
		keys := slices.Sorted(maps.Keys(data))
		if i := slices.IndexFunc(keys, func(key string) bool { return o.Generated.In(data[key]) != "" }); i >= 0 {
			found = append(found, o.Finding(causeGeneratedSecret,
				"holds a generated value, which each sync of Argo CD replaces: "+
					"it runs `helm template`, where `lookup` finds nothing",
				"with Argo CD, set the value or name an existing Secret", "data", keys[i]))
		}
	}
	return found
}

// syncHooks notes the hooks that count on Helm to tell an install from an upgrade. To Argo CD, both are a sync.
func syncHooks(r *render.Result) []finding.Finding {
	if slices.ContainsFunc(r.Objects, isArgoCDHook) { // it then ignores all of Helm's
		return nil
	}
	var found []finding.Finding
	for _, need := range reference.NeededTooEarly(r, "pre-upgrade") {
		if slices.Contains(need.Hook.Hooks(), "pre-install") { // that hangs under Helm too, and is reported there
			continue
		}
		found = append(found, need.Hook.Finding(causeFirstSync,
			fmt.Sprintf("hangs a first sync of Argo CD, which runs pre-upgrade hooks then too: "+
				"it needs %s, which is created only after it", need.What),
			"with Argo CD, turn the hook off for the first sync, or make it a post-upgrade hook", need.Path...))
	}
	for _, o := range r.Objects {
		if o.Kind == "Job" && release.RunsOn(o, "install") && !release.RunsOn(o, "upgrade") {
			found = append(found, o.Finding(causeEverySync,
				"is a hook for installs alone, and Argo CD runs it on every sync",
				"with Argo CD, see that it is safe to run again", "metadata", "annotations", "helm.sh/hook"))
		}
	}
	return found
}

// vanishingHooks notes the hook Jobs that the cluster deletes as they finish, before a tool that polls has seen them.
// See argoproj/argo-cd#21055.
func vanishingHooks(r *render.Result) []finding.Finding {
	var found []finding.Finding
	for _, o := range r.Objects {
		runsInSync := release.RunsOn(o, "install") || release.RunsOn(o, "upgrade") || isArgoCDHook(o)
		if o.Kind == "Job" && runsInSync && fmt.Sprint(manifest.Get(o.Data, "spec", "ttlSecondsAfterFinished")) == "0" {
			found = append(found, o.Finding(causeHookVanishes,
				"is a hook with ttlSecondsAfterFinished: 0, so it can be gone before Argo CD sees it finish, and the sync hangs",
				"with Argo CD, give it a few minutes, or use helm.sh/hook-delete-policy", "spec", "ttlSecondsAfterFinished"))
		}
	}
	return found
}

func isArgoCDHook(o *manifest.Object) bool {
	return manifest.Text(o.Data, "metadata", "annotations", "argocd.argoproj.io/hook") != ""
}
