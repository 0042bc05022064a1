package invalid

import (
	"math"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

func (at place) autoscaler(targetKind, targetName string, minReplicas *int32, maxReplicas int32) {
	at.child("scaleTargetRef").require("kind", targetKind != "")
	at.child("scaleTargetRef").require("name", targetName != "")
	atLeast(at, "maxReplicas", &maxReplicas, 1)
	if minReplicas == nil {
		return
	}
	if *minReplicas > maxReplicas {
		at.child("minReplicas").refuse("must not be above maxReplicas")
	}
	if *minReplicas < 1 && at.minor < 37 {
		at.child("minReplicas").report(Unsure, "must be at least 1, unless the feature gate HPAScaleToZero is on", "")
	}
}

// scaleTarget needs an API group from Kubernetes 1.34 on. The object that a metric describes does not.
func (at place) scaleTarget(apiVersion, kind string) {
	isTarget := at.path[len(at.path)-1] == "scaleTargetRef"
	if isTarget && at.minor >= 34 && kind != "ReplicationController" && !strings.Contains(apiVersion, "/") {
		at.child("apiVersion").refuse("must name an API group, as apps/v1 does")
	}
}

func (at place) metric(m *autoscalingv2.MetricSpec) {
	sources := map[string]bool{
		"resource": m.Resource != nil, "containerResource": m.ContainerResource != nil,
		"pods": m.Pods != nil, "object": m.Object != nil, "external": m.External != nil,
	}
	at.require("type", m.Type != "")
	for key, isSet := range sources {
		if strings.EqualFold(key, string(m.Type)) {
			at.require(key, isSet)
		}
	}
	if countTrue(sources) > 1 {
		at.refuse("must have only the source that its type names")
	}
	if r := m.Resource; r != nil {
		at.child("resource").require("name", r.Name != "")
		at.child("resource", "target").exactlyOne(map[string]bool{
			"averageUtilization": r.Target.AverageUtilization != nil, "averageValue": r.Target.AverageValue != nil,
		})
	}
}

func (at place) disruptionBudget(b *policyv1.PodDisruptionBudgetSpec) {
	at.forbid("maxUnavailable", b.MinAvailable != nil && b.MaxUnavailable != nil, "together with minAvailable")
	at.share("minAvailable", b.MinAvailable, 0)
	at.share("maxUnavailable", b.MaxUnavailable, 0)
	at.labelSelector("selector", b.Selector)
}

func (at place) priorityClass(c *schedulingv1.PriorityClass) {
	switch {
	case c.Name == "system-node-critical" || c.Name == "system-cluster-critical":
	case strings.HasPrefix(c.Name, "system-"):
		at.child("metadata", "name").refuse("must not start with system-")
	default:
		inRange(at, "value", &c.Value, math.MinInt32, 1_000_000_000)
	}
}
