package manifest

import "slices"

// ClusterScoped reports whether a kind that Kubernetes itself serves has no namespace.
func ClusterScoped(group, kind string) bool {
	switch group {
	case "":
		return slices.Contains([]string{"ComponentStatus", "Namespace", "Node", "PersistentVolume"}, kind)
	case "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "authentication.k8s.io",
		"flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io", "node.k8s.io", "storagemigration.k8s.io":
		return true
	case "authorization.k8s.io":
		return kind != "LocalSubjectAccessReview"
	case "certificates.k8s.io":
		return kind != "PodCertificateRequest"
	case "networking.k8s.io":
		return slices.Contains([]string{"IPAddress", "IngressClass", "ServiceCIDR"}, kind)
	case "policy", "extensions":
		return kind == "PodSecurityPolicy"
	case "rbac.authorization.k8s.io":
		return kind == "ClusterRole" || kind == "ClusterRoleBinding"
	case "resource.k8s.io":
		return kind != "ResourceClaim" && kind != "ResourceClaimTemplate"
	case "scheduling.k8s.io":
		return kind == "PriorityClass"
	case "storage.k8s.io":
		return kind != "CSIStorageCapacity"
	}
	return false
}
