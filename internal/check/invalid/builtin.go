package invalid

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// builtIn applies the rules for a built-in kind. They see the object as it was written, so an empty field
// may stand for the server's default.
func (at place) builtIn(typed any) {
	if o, ok := typed.(metav1.ObjectMetaAccessor); ok {
		at.child("metadata").metadata(o.GetObjectMeta().(*metav1.ObjectMeta), at.nameRule(typed), Refused)
	}
	at.visit(reflect.ValueOf(typed))
}

// visit applies to value, and then to everything in it, the rule for its Go type.
func (at place) visit(value reflect.Value) {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.String:
		allowed := strings.Fields(enum(value.Interface()))
		if len(allowed) > 0 && !slices.Contains(allowed, value.String()) &&
			(value.Len() > 0 || refusesEmpty(value.Interface())) {
			at.refuse("must be one of %s", strings.Join(allowed, ", "))
		}
	case reflect.Slice:
		for i := 0; i < value.Len() && value.Type().Elem().PkgPath() != ""; i++ { // not strings or bytes
			at.child(strconv.Itoa(i)).visit(value.Index(i))
		}
	case reflect.Struct:
		at.applyRule(value.Addr().Interface())
		for key, field := range at.validator.describe(value.Type()).fields {
			inner := value.FieldByIndex(field.Index)
			// The server clears the status of a new object.
			if key != "status" && (inner.Kind() == reflect.Struct || !inner.IsZero()) {
				at.child(key).visit(inner)
			}
		}
	}
}

// applyRule is the table of rules. A rule holds wherever its type occurs.
func (at place) applyRule(value any) {
	switch v := value.(type) {
	case *corev1.Pod:
		at.pod(v)
	case *corev1.PodTemplateSpec:
		at.podTemplate(v)
	case *corev1.PodSpec:
		at.podSpec(v)
	case *corev1.PodSecurityContext:
		at.podSecurityContext(v)
	case *corev1.SeccompProfile:
		at.securityProfile(string(v.Type), v.LocalhostProfile)
	case *corev1.AppArmorProfile:
		at.securityProfile(string(v.Type), v.LocalhostProfile)
	case *corev1.Toleration:
		at.toleration(v)
	case *corev1.NodeSelector:
		at.require("nodeSelectorTerms", len(v.NodeSelectorTerms) > 0)
	case *corev1.NodeSelectorRequirement:
		at.nodeSelectorRequirement(v)
	case *corev1.PreferredSchedulingTerm:
		inRange(at, "weight", &v.Weight, 1, 100)
	case *corev1.WeightedPodAffinityTerm:
		inRange(at, "weight", &v.Weight, 1, 100)
	case *corev1.PodAffinityTerm:
		at.podAffinityTerm(v)
	case *corev1.TopologySpreadConstraint:
		at.topologySpreadConstraint(v)

	case *corev1.Container:
		at.container(v)
	case *corev1.ContainerPort:
		at.containerPort(v)
	case *corev1.EnvVar:
		at.envVar(v)
	case *corev1.EnvFromSource:
		at.envFrom(v)
	case *corev1.ResourceRequirements:
		at.resources(v)
	case *corev1.Probe:
		at.probe(v)
	case *corev1.LifecycleHandler:
		at.lifecycleHandler(v)
	case *corev1.ExecAction:
		at.require("command", len(v.Command) > 0)
	case *corev1.HTTPGetAction:
		at.portNumberOrName("port", v.Port)
	case *corev1.HTTPHeader:
		at.check("name", validation.IsHTTPHeaderName(v.Name))
	case *corev1.TCPSocketAction:
		at.portNumberOrName("port", v.Port)
	case *corev1.GRPCAction:
		at.portNumber("port", v.Port)
	case *corev1.SecurityContext:
		at.securityContext(v)

	case *corev1.Volume:
		at.volume(v)
	case *corev1.VolumeMount:
		at.volumeMount(v)
	case *corev1.PersistentVolumeClaimSpec:
		at.claim(v)
	case *corev1.PersistentVolumeSpec:
		at.persistentVolume(v)
	case *storagev1.StorageClass:
		at.storageClass(v)
	case *corev1.ConfigMap:
		at.configMap(v)
	case *corev1.Secret:
		at.secret(v)

	case *appsv1.DeploymentSpec:
		at.deployment(v)
	case *appsv1.DaemonSetSpec:
		at.daemonSet(v)
	case *appsv1.StatefulSetSpec:
		at.statefulSet(v)
	case *appsv1.ReplicaSetSpec:
		at.controller(v.Selector, &v.Template, v.Replicas)
	case *batchv1.Job:
		at.job(v)
	case *batchv1.JobSpec:
		at.jobSpec(v)
	case *batchv1.CronJob:
		at.cronJob(v)
	case *autoscalingv1.HorizontalPodAutoscalerSpec:
		at.autoscaler(v.ScaleTargetRef.Kind, v.ScaleTargetRef.Name, v.MinReplicas, v.MaxReplicas)
	case *autoscalingv2.HorizontalPodAutoscalerSpec:
		at.autoscaler(v.ScaleTargetRef.Kind, v.ScaleTargetRef.Name, v.MinReplicas, v.MaxReplicas)
	case *autoscalingv2.CrossVersionObjectReference:
		at.scaleTarget(v.APIVersion, v.Kind)
	case *autoscalingv1.CrossVersionObjectReference:
		at.scaleTarget(v.APIVersion, v.Kind)
	case *autoscalingv2.MetricSpec:
		at.metric(v)
	case *autoscalingv2.MetricTarget:
		at.require("type", v.Type != "")
		atLeast(at, "averageUtilization", v.AverageUtilization, 1)
	case *autoscalingv2.HPAScalingRules:
		inRange(at, "stabilizationWindowSeconds", v.StabilizationWindowSeconds, 0, 3600)
	case *autoscalingv2.HPAScalingPolicy:
		atLeast(at, "value", &v.Value, 1)
		inRange(at, "periodSeconds", &v.PeriodSeconds, 1, 1800)
	case *policyv1.PodDisruptionBudgetSpec:
		at.disruptionBudget(v)
	case *schedulingv1.PriorityClass:
		at.priorityClass(v)

	case *corev1.ServiceSpec:
		at.service(v)
	case *networkingv1.Ingress:
		at.ingress(v)
	case *networkingv1.HTTPIngressPath:
		at.ingressPath(v)
	case *networkingv1.IngressBackend:
		at.ingressBackend(v)
	case *networkingv1.IngressClassSpec:
		at.required("controller", v.Controller, domainPrefixedPath)
	case *networkingv1.NetworkPolicySpec:
		at.labelSelector("podSelector", &v.PodSelector)
	case *networkingv1.NetworkPolicyPeer:
		at.networkPolicyPeer(v)
	case *networkingv1.NetworkPolicyPort:
		at.networkPolicyPort(v)

	case *corev1.ServiceAccount:
		unique(at, "secrets", RefusedByApply, v.Secrets, func(s corev1.ObjectReference) string {
			return identity("name", s.Name)
		})
	case *rbacv1.PolicyRule:
		at.policyRule(v)
	case *rbacv1.AggregationRule:
		at.require("clusterRoleSelectors", len(v.ClusterRoleSelectors) > 0)
	case *rbacv1.RoleRef:
		at.roleRef(v)
	case *rbacv1.Subject:
		at.subject(v)

	case *admissionv1.ValidatingWebhookConfiguration:
		unique(at, "webhooks", Refused, v.Webhooks, func(w admissionv1.ValidatingWebhook) string {
			return identity("name", w.Name)
		})
	case *admissionv1.MutatingWebhookConfiguration:
		unique(at, "webhooks", Refused, v.Webhooks, func(w admissionv1.MutatingWebhook) string {
			return identity("name", w.Name)
		})
	case *admissionv1.ValidatingWebhook:
		at.webhook(v.Name, v.SideEffects, v.AdmissionReviewVersions, v.TimeoutSeconds,
			v.NamespaceSelector, v.ObjectSelector)
	case *admissionv1.MutatingWebhook:
		at.webhook(v.Name, v.SideEffects, v.AdmissionReviewVersions, v.TimeoutSeconds,
			v.NamespaceSelector, v.ObjectSelector)
	case *admissionv1.WebhookClientConfig:
		at.webhookClient(v)
	case *admissionv1.RuleWithOperations:
		at.webhookRule(v)
	}
}
