package invalid

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/utils/ptr"
)

// webhook is the rule for the fields that mutating and validating webhooks share.
func (at place) webhook(
	name string, sideEffects *admissionv1.SideEffectClass, reviewVersions []string, timeout *int32,
	namespaces, objects *metav1.LabelSelector,
) {
	at.check("name", details(validation.IsFullyQualifiedName(nil, name)))
	at.require("sideEffects", sideEffects != nil)
	if !slices.Contains(reviewVersions, "v1") && !slices.Contains(reviewVersions, "v1beta1") {
		at.child("admissionReviewVersions").refuse("must include v1 or v1beta1")
	}
	inRange(at, "timeoutSeconds", timeout, 1, 30)
	at.labelSelector("namespaceSelector", namespaces)
	at.labelSelector("objectSelector", objects)
}

func (at place) webhookClient(c *admissionv1.WebhookClientConfig) {
	at.exactlyOne(map[string]bool{"url": c.URL != nil, "service": c.Service != nil})
	if c.URL != nil && webhook.ValidateWebhookURL(nil, *c.URL, true) != nil {
		at.child("url").refuse("must be an https URL with no user, query or fragment")
	}
	if s := c.Service; s != nil {
		for _, err := range webhook.ValidateWebhookService(nil, s.Namespace, s.Name, s.Path, ptr.Deref(s.Port, 443)) {
			at.child("service").check(err.Field, []string{detail(err)})
		}
	}
}

func (at place) webhookRule(rule *admissionv1.RuleWithOperations) {
	at.require("resources", len(rule.Resources) > 0)
	wildcardList(at, "operations", rule.Operations)
	wildcardList(at, "apiGroups", rule.APIGroups)
	wildcardList(at, "apiVersions", rule.APIVersions)
}

func wildcardList[T ~string](at place, key string, items []T) {
	if at.require(key, len(items) > 0) && len(items) > 1 && slices.Contains(items, "*") {
		at.child(key).refuse("must not have other items beside *")
	}
}
