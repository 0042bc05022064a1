package invalid

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/robfig/cron/v3"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

// controller is the rule for the specs of the kinds that keep pods running.
func (at place) controller(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, replicas *int32) {
	atLeast(at, "replicas", replicas, 0)
	if at.require("selector", selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0) {
		at.podSelector(selector, template.Labels)
	}
	pod := at.child("template", "spec")
	policy := template.Spec.RestartPolicy
	if policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure {
		pod.child("restartPolicy").refuse("must be Always")
	}
	pod.forbid("activeDeadlineSeconds", template.Spec.ActiveDeadlineSeconds != nil, "in a "+at.Kind)
}

func (at place) podSelector(selector *metav1.LabelSelector, podLabels map[string]string) {
	at.labelSelector("selector", selector)
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || parsed.Matches(labels.Set(podLabels)) {
		return
	}
	fix := "give the pods the labels that it selects"
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		if value, ok := podLabels[key]; !ok || value != selector.MatchLabels[key] {
			fix = fmt.Sprintf("give the pods the label `%s: %q`", key, selector.MatchLabels[key])
			break
		}
	}
	at.child("selector").report(Refused, "must match the labels of the pod template", fix)
}

func (at place) deployment(d *appsv1.DeploymentSpec) {
	at.controller(d.Selector, &d.Template, d.Replicas)
	atLeast(at, "revisionHistoryLimit", d.RevisionHistoryLimit, 0)
	if d.ProgressDeadlineSeconds != nil && *d.ProgressDeadlineSeconds <= d.MinReadySeconds {
		at.child("progressDeadlineSeconds").refuse("must be more than minReadySeconds")
	}
	update := d.Strategy.RollingUpdate
	at = at.child("strategy")
	if d.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		at.forbid("rollingUpdate", update != nil, "when type is Recreate")
	} else if update != nil {
		at := at.child("rollingUpdate")
		unavailable := at.share("maxUnavailable", update.MaxUnavailable, 1)
		surge := at.amount("maxSurge", update.MaxSurge, 1)
		if unavailable == 0 && surge == 0 {
			at.refuse("must not have both maxSurge and maxUnavailable at 0")
		}
	}
}

func (at place) daemonSet(d *appsv1.DaemonSetSpec) {
	at.controller(d.Selector, &d.Template, nil)
	update := d.UpdateStrategy.RollingUpdate
	if update != nil && d.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
		at := at.child("updateStrategy", "rollingUpdate")
		if (at.share("maxUnavailable", update.MaxUnavailable, 1) == 0) == (at.share("maxSurge", update.MaxSurge, 0) == 0) {
			at.refuse("must have exactly one of maxSurge and maxUnavailable at 0; maxUnavailable is 1 by default")
		}
	}
}

func (at place) statefulSet(s *appsv1.StatefulSetSpec) {
	at.controller(s.Selector, &s.Template, s.Replicas)
	at.optional("serviceName", s.ServiceName, validation.IsDNS1123Label)
	onDelete := s.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	at.child("updateStrategy").forbid("rollingUpdate", onDelete && s.UpdateStrategy.RollingUpdate != nil,
		"when type is OnDelete")
	for i, claim := range s.VolumeClaimTemplates {
		at.item("volumeClaimTemplates", i).child("metadata").required("name", claim.Name, validation.IsDNS1123Label)
		at.claimTemplates = append(at.claimTemplates, claim.Name)
	}
}

// amount validates a number of pods or a percentage, and returns its number, or unset if there is none.
func (at place) amount(key string, value *intstr.IntOrString, unset int) int {
	if value == nil {
		return unset
	}
	if value.Type == intstr.Int {
		atLeast(at, key, &value.IntVal, 0)
		return value.IntValue()
	}
	if validation.IsValidPercent(value.StrVal) != nil {
		at.child(key).refuse("must be a whole number without quotes, or a percentage such as 25%%")
		return unset
	}
	percent, _ := strconv.Atoi(strings.TrimSuffix(value.StrVal, "%"))
	return percent
}

// share is amount for what cannot be more than all pods.
func (at place) share(key string, value *intstr.IntOrString, unset int) int {
	n := at.amount(key, value, unset)
	if n > 100 && value.Type == intstr.String {
		at.child(key).refuse("must be at most 100%%")
	}
	return n
}

func (at place) job(job *batchv1.Job) {
	if isTrue(job.Spec.ManualSelector) {
		if at.child("spec").require("selector", job.Spec.Selector != nil) {
			at.child("spec").podSelector(job.Spec.Selector, job.Spec.Template.Labels)
		}
		return
	}
	// The server labels the pods with the Job's name.
	if len(job.Name) > validation.DNS1123LabelMaxLength {
		at.child("metadata").check("name", []string{validation.MaxLenError(validation.DNS1123LabelMaxLength)})
	}
}

func (at place) jobSpec(job *batchv1.JobSpec) {
	if policy := job.Template.Spec.RestartPolicy; policy == "" || policy == corev1.RestartPolicyAlways {
		at.child("template", "spec", "restartPolicy").refuse("must be Never or OnFailure")
	}
	atLeast(at, "parallelism", job.Parallelism, 0)
	atLeast(at, "completions", job.Completions, 0)
	atLeast(at, "backoffLimit", job.BackoffLimit, 0)
	atLeast(at, "ttlSecondsAfterFinished", job.TTLSecondsAfterFinished, 0)
}

func (at place) cronJob(c *batchv1.CronJob) {
	// The controller adds 11 characters to make the name of each Job.
	if longest := validation.DNS1123LabelMaxLength - 11; len(c.Name) > longest {
		at.child("metadata", "name").report(Refused, validation.MaxLenError(longest),
			fmt.Sprintf("shorten it; in a template, make `trunc %d | trimSuffix \"-\"` the last step", longest))
	}
	at = at.child("spec")
	at.required("schedule", c.Spec.Schedule, at.schedule)
	at.child("jobTemplate", "spec").forbid("selector", c.Spec.JobTemplate.Spec.Selector != nil, "in a CronJob")
	if zone := c.Spec.TimeZone; zone != nil && *zone == "" {
		at.child("timeZone").refuse("must not be empty; leave it out instead")
	}
}

func (at place) schedule(schedule string) []string {
	switch hasZone := strings.Contains(schedule, "TZ"); {
	case hasZone && at.minor >= 29:
		return []string{"must not hold a time zone; set timeZone instead"}
	case hasZone:
		return nil // the parser would look the zone up on this machine
	}
	if _, err := cron.ParseStandard(schedule); err != nil {
		return []string{"must be a cron schedule of five fields, or a word such as @daily"}
	}
	return nil
}
