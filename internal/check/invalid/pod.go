package invalid

import (
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func (at place) pod(pod *corev1.Pod) {
	for i, c := range pod.Spec.Containers {
		if c.Image != strings.TrimSpace(c.Image) {
			at.child("spec").item("containers", i).child("image").refuse("must not start or end with white space")
		}
	}
}

func (at place) podTemplate(template *corev1.PodTemplateSpec) {
	at.child("metadata").labels("labels", template.Labels)
	at.child("metadata").annotations(template.Annotations)
}

func (at place) podSpec(pod *corev1.PodSpec) {
	at.require("containers", len(pod.Containers) > 0)
	at.forbid("ephemeralContainers", len(pod.EphemeralContainers) > 0, "in a new pod")
	at.optional("serviceAccountName", pod.ServiceAccountName, validation.IsDNS1123Subdomain)
	at.optional("priorityClassName", pod.PriorityClassName, validation.IsDNS1123Subdomain)
	if pod.RuntimeClassName != nil {
		at.check("runtimeClassName", validation.IsDNS1123Subdomain(*pod.RuntimeClassName))
	}
	if at.Kind != "StatefulSet" { // its controller replaces both
		at.optional("hostname", pod.Hostname, validation.IsDNS1123Label)
		at.optional("subdomain", pod.Subdomain, validation.IsDNS1123Label)
	}
	at.labels("nodeSelector", pod.NodeSelector)
	inRange(at, "activeDeadlineSeconds", pod.ActiveDeadlineSeconds, 1, math.MaxInt32)
	at.forbid("shareProcessNamespace", pod.HostPID && isTrue(pod.ShareProcessNamespace), "together with hostPID")
	if pod.DNSPolicy == corev1.DNSNone && (pod.DNSConfig == nil || len(pod.DNSConfig.Nameservers) == 0) {
		at.child("dnsConfig", "nameservers").refuse("must be set when dnsPolicy is None")
	}
	for i, alias := range pod.HostAliases {
		at.item("hostAliases", i).required("ip", alias.IP, ipAddress)
		at.item("hostAliases", i).each("hostnames", alias.Hostnames, validation.IsDNS1123Subdomain)
	}
	if pod.DNSConfig != nil {
		at.child("dnsConfig").each("nameservers", pod.DNSConfig.Nameservers, ipAddress)
	}
	at.podLists(pod)
	at.containersInPod(pod)
}

// podLists looks for repeated keys.
func (at place) podLists(pod *corev1.PodSpec) {
	unique(at, "containers", Refused, slices.Concat(pod.Containers, pod.InitContainers),
		func(c corev1.Container) string { return identity("name", c.Name) })
	unique(at, "volumes", Refused, pod.Volumes, func(v corev1.Volume) string { return identity("name", v.Name) })
	unique(at, "resourceClaims", Refused, pod.ResourceClaims,
		func(c corev1.PodResourceClaim) string { return identity("name", c.Name) })
	unique(at, "schedulingGates", Refused, pod.SchedulingGates,
		func(g corev1.PodSchedulingGate) string { return identity("name", g.Name) })
	unique(at, "topologySpreadConstraints", Refused, pod.TopologySpreadConstraints,
		func(c corev1.TopologySpreadConstraint) string {
			return fmt.Sprintf("topologyKey %q and %s", c.TopologyKey, c.WhenUnsatisfiable)
		})
	unique(at, "imagePullSecrets", RepeatedKey, pod.ImagePullSecrets,
		func(s corev1.LocalObjectReference) string { return identity("name", s.Name) })
	unique(at, "hostAliases", RepeatedKey, pod.HostAliases, func(a corev1.HostAlias) string { return identity("ip", a.IP) })
}

// containersInPod applies the rules that need both a container and its pod.
func (at place) containersInPod(pod *corev1.PodSpec) {
	volumes := map[string]bool{}
	for _, volume := range pod.Volumes {
		volumes[volume.Name] = true
	}
	lists := map[string][]corev1.Container{"containers": pod.Containers, "initContainers": pod.InitContainers}
	for key, containers := range lists {
		for i, c := range containers {
			for j, mount := range c.VolumeMounts {
				if mount.Name != "" && !volumes[mount.Name] && !slices.Contains(at.claimTemplates, mount.Name) {
					at.item(key, i).child("volumeMounts").report(Refused,
						fmt.Sprintf("mounts %q, and the pod has no such volume", mount.Name),
						"add the volume, or put the mount under the same condition as the volume")
				}
				needsPrivilege := ptr.Deref(mount.MountPropagation, "") == corev1.MountPropagationBidirectional
				if needsPrivilege && (c.SecurityContext == nil || !isTrue(c.SecurityContext.Privileged)) {
					at.item(key, i).item("volumeMounts", j).child("mountPropagation").
						refuse("may be Bidirectional only in a privileged container")
				}
			}
		}
	}
	for i, c := range pod.InitContainers {
		if c.RestartPolicy == nil {
			at, when := at.item("initContainers", i), "in an init container without restartPolicy Always"
			at.forbid("lifecycle", c.Lifecycle != nil, when)
			at.forbid("livenessProbe", c.LivenessProbe != nil, when)
			at.forbid("readinessProbe", c.ReadinessProbe != nil, when)
			at.forbid("startupProbe", c.StartupProbe != nil, when)
		}
	}
	var ports []corev1.ContainerPort
	for i, c := range pod.Containers {
		ports = append(ports, c.Ports...)
		for j, port := range c.Ports {
			if pod.HostNetwork && port.HostPort != 0 && port.HostPort != port.ContainerPort {
				at.item("containers", i).item("ports", j).child("hostPort").
					refuse("must equal containerPort under hostNetwork")
			}
		}
	}
	unique(at, "containers", Refused, ports, func(p corev1.ContainerPort) string {
		if p.HostPort == 0 {
			return ""
		}
		return strings.TrimSpace(portIdentity("hostPort", p.HostPort, p.Protocol) + " " + p.HostIP)
	})
}

func (at place) podSecurityContext(c *corev1.PodSecurityContext) {
	inRange(at, "runAsUser", c.RunAsUser, 0, math.MaxInt32)
	inRange(at, "runAsGroup", c.RunAsGroup, 0, math.MaxInt32)
	inRange(at, "fsGroup", c.FSGroup, 0, math.MaxInt32)
}

// securityProfile is the rule for seccomp and AppArmor profiles.
func (at place) securityProfile(kind string, localhostProfile *string) {
	if at.require("type", kind != "") && (kind == "Localhost") != (localhostProfile != nil) {
		at.child("localhostProfile").refuse("must be set if, and only if, type is Localhost")
	}
}

func (at place) toleration(t *corev1.Toleration) {
	at.optional("key", t.Key, content.IsLabelKey)
	switch {
	case t.Operator == corev1.TolerationOpExists:
		at.forbid("value", t.Value != "", "when operator is Exists")
	case t.Key == "":
		at.child("operator").refuse("must be Exists when there is no key")
	case t.Operator == "" || t.Operator == corev1.TolerationOpEqual:
		at.check("value", content.IsLabelValue(t.Value))
	}
	at.forbid("tolerationSeconds", t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute,
		"unless effect is NoExecute")
}

func (at place) nodeSelectorRequirement(r *corev1.NodeSelectorRequirement) {
	at.required("key", r.Key, content.IsLabelKey)
	at.require("operator", r.Operator != "")
	switch r.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		at.require("values", len(r.Values) > 0)
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		at.forbid("values", len(r.Values) > 0, "when operator is "+string(r.Operator))
	}
}

func (at place) podAffinityTerm(term *corev1.PodAffinityTerm) {
	at.required("topologyKey", term.TopologyKey, content.IsLabelKey)
	at.labelSelector("labelSelector", term.LabelSelector)
	at.labelSelector("namespaceSelector", term.NamespaceSelector)
	at.each("namespaces", term.Namespaces, validation.IsDNS1123Label)
}

func (at place) topologySpreadConstraint(c *corev1.TopologySpreadConstraint) {
	atLeast(at, "maxSkew", &c.MaxSkew, 1)
	at.require("topologyKey", c.TopologyKey != "")
	at.require("whenUnsatisfiable", c.WhenUnsatisfiable != "")
	if at.minor >= 27 {
		at.labelSelector("labelSelector", c.LabelSelector)
	}
}

func isTrue(flag *bool) bool { return flag != nil && *flag }
