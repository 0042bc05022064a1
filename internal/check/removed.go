package check

import (
	"fmt"
	"strconv"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/report/finding"
)

func removedAPICheck() Check {
	return Check{
		Name: finding.RemovedAPI, Default: finding.Warning, Reads: Renders,
		Summary: "The Kubernetes version serves every rendered API",
		Help:    "The profile's Kubernetes version no longer serves this apiVersion. Move the object to its successor.",
		Run:     eachChart((*subject).removedAPI),
	}
}

// removal is the first Kubernetes 1.x that does not serve an API, and the apiVersion to move to.
type removal struct {
	minor     int
	successor string
}

// forgotten lists, by apiVersion or by apiVersion and kind, removed APIs that have
// no type in k8s.io/api any more, or one without its removal version.
var forgotten = map[string]removal{
	"extensions/v1beta1 PodSecurityPolicy":  {16, ""},
	"policy/v1beta1 PodSecurityPolicy":      {25, ""},
	"apiregistration.k8s.io/v1beta1":        {22, "apiregistration.k8s.io/v1"},
	"autoscaling/v2beta1":                   {25, "autoscaling/v2"},
	"autoscaling/v2beta2":                   {26, "autoscaling/v2"},
	"batch/v2alpha1":                        {21, "batch/v1"},
	"discovery.k8s.io/v1alpha1":             {21, "discovery.k8s.io/v1"},
	"flowcontrol.apiserver.k8s.io/v1alpha1": {21, "flowcontrol.apiserver.k8s.io/v1"},
	"settings.k8s.io/v1alpha1":              {20, ""},
}

func (s *subject) removedAPI() []finding.Finding {
	return s.inRenders(func(r *render.Result) (found []finding.Finding) {
		version, err := chartutil.ParseKubeVersion(r.KubeVersion)
		if err != nil {
			return nil // the render has failed on it
		}
		minor, _ := strconv.Atoi(version.Minor)
		for _, o := range r.Objects {
			gone, ok := removalOf(schema.FromAPIVersionAndKind(o.APIVersion, o.Kind))
			if !ok || minor < gone.minor {
				continue
			}
			fix := "stop rendering it"
			if gone.successor != "" {
				fix = "use " + gone.successor
			}
			message := fmt.Sprintf("uses %s, which Kubernetes 1.%d removed", o.APIVersion, gone.minor)
			found = append(found, about(o, message, fix+"; if the template chooses by .Capabilities, give the profile apiVersions", "apiVersion"))
		}
		return found
	})
}

func removalOf(kind schema.GroupVersionKind) (removal, bool) {
	apiVersion := kind.GroupVersion().String()
	for _, key := range []string{apiVersion + " " + kind.Kind, apiVersion} {
		if gone, ok := forgotten[key]; ok {
			return gone, true
		}
	}
	object, _ := scheme.Scheme.New(kind) // nil for a kind that is not Kubernetes' own
	dated, ok := object.(interface{ APILifecycleRemoved() (major, minor int) })
	if !ok {
		return removal{}, false
	}
	var gone removal
	_, gone.minor = dated.APILifecycleRemoved()
	if replaced, ok := object.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); ok {
		gone.successor = replaced.APILifecycleReplacement().GroupVersion().String()
	}
	// The named successor may be gone too; the stable version never is.
	if stable := (schema.GroupVersionKind{Group: kind.Group, Version: "v1", Kind: kind.Kind}); scheme.Scheme.Recognizes(stable) {
		gone.successor = stable.GroupVersion().String()
	}
	return gone, true
}
