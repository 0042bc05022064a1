package invalid

import (
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// nameRule returns what is wrong with an object's name.
type nameRule func(name string) []string

// anyName is the rule that holds for every kind: the name has to fit into a URL.
func anyName(name string) []string { return content.IsPathSegmentName(name) }

func (at place) nameRule(typed any) nameRule {
	switch typed.(type) {
	case *corev1.Service:
		return at.serviceName
	case *corev1.Namespace, *appsv1.StatefulSet:
		return validation.IsDNS1123Label
	case *corev1.ConfigMap, *corev1.Secret, *corev1.ServiceAccount, *corev1.Pod, *corev1.LimitRange,
		*corev1.ResourceQuota, *corev1.PersistentVolume, *corev1.PersistentVolumeClaim,
		*appsv1.Deployment, *appsv1.DaemonSet, *appsv1.ReplicaSet, *batchv1.Job, *batchv1.CronJob,
		*autoscalingv1.HorizontalPodAutoscaler, *autoscalingv2.HorizontalPodAutoscaler,
		*networkingv1.Ingress, *networkingv1.IngressClass, *networkingv1.NetworkPolicy,
		*admissionv1.MutatingWebhookConfiguration, *admissionv1.ValidatingWebhookConfiguration,
		*admissionv1.ValidatingAdmissionPolicy, *admissionv1.ValidatingAdmissionPolicyBinding,
		*schedulingv1.PriorityClass, *storagev1.StorageClass:
		return validation.IsDNS1123Subdomain
	}
	return anyName
}

// serviceName allows a leading digit from Kubernetes 1.36 on.
func (at place) serviceName(name string) []string {
	if at.minor >= 36 {
		return validation.IsDNS1123Label(name)
	}
	return validation.IsDNS1035Label(name)
}

func (at place) metadata(meta *metav1.ObjectMeta, rule nameRule, badName Outcome) {
	if meta.Name != "" {
		at.complain("name", badName, rule(meta.Name))
	}
	if prefix := meta.GenerateName; prefix != "" && meta.Name == "" {
		const longestPrefix = 58 // the server cuts it, and adds five characters
		complaints := rule(prefix[:min(len(prefix), longestPrefix)] + "xxxxx")
		if at.complain("generateName", badName, complaints); len(complaints) == 0 {
			at.child("generateName").report(RefusedByApply, "cannot stand in for a name", "set metadata.name")
		}
	}
	// Clients drop the namespace of an object that has none, and a custom kind may be such.
	if group, _ := at.GroupVersion(); meta.Namespace != "" && !manifest.ClusterScoped(group, at.Kind) {
		at.complain("namespace", badName, validation.IsDNS1123Label(meta.Namespace))
	}
	at.labels("labels", meta.Labels)
	at.annotations(meta.Annotations)
	at.check("ownerReferences", details(apivalidation.ValidateOwnerReferences(meta.OwnerReferences, nil)))
	at.check("finalizers", details(apivalidation.ValidateFinalizers(meta.Finalizers, nil)))
	unique(at, "finalizers", RefusedByApply, meta.Finalizers, func(name string) string { return identity("name", name) })
}

func (at place) labels(key string, labels map[string]string) {
	for name, value := range labels {
		at.child(key).check(name, inKey(content.IsLabelKey(name)))
		at.child(key).check(name, content.IsLabelValue(value))
	}
}

func (at place) annotations(annotations map[string]string) {
	for name := range annotations {
		at.child("annotations").check(name, inKey(content.IsLabelKey(strings.ToLower(name))))
	}
	if apivalidation.ValidateAnnotationsSize(annotations) != nil {
		at.child("annotations").refuse("must total at most %d bytes", apivalidation.TotalAnnotationSizeLimitB)
	}
}

// inKey marks complaints as being about a map's key rather than its value.
func inKey(complaints []string) []string {
	if len(complaints) > 0 {
		complaints[0] = "invalid key: " + complaints[0]
	}
	return complaints
}

func (at place) labelSelector(key string, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	at.child(key).labels("matchLabels", selector.MatchLabels)
	// Kubernetes 1.27 began to validate the values.
	options := metavalidation.LabelSelectorValidationOptions{AllowInvalidLabelValueInSelector: at.minor < 27}
	for i, requirement := range selector.MatchExpressions {
		errs := metavalidation.ValidateLabelSelectorRequirement(requirement, options, nil)
		at.child(key, "matchExpressions").check(strconv.Itoa(i), details(errs))
	}
}
