package invalid

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

func (at place) service(s *corev1.ServiceSpec) {
	kind := cmp.Or(s.Type, corev1.ServiceTypeClusterIP)
	hasNodePorts := kind == corev1.ServiceTypeNodePort || kind == corev1.ServiceTypeLoadBalancer
	headless := s.ClusterIP == corev1.ClusterIPNone
	when := "when type is " + string(kind)
	switch {
	case kind == corev1.ServiceTypeExternalName:
		at.required("externalName", strings.TrimSuffix(s.ExternalName, "."), validation.IsDNS1123Subdomain)
		at.forbid("clusterIP", s.ClusterIP != "", when)
	case headless && hasNodePorts:
		at.child("clusterIP").refuse("must not be None %s", when)
	case !headless:
		at.require("ports", len(s.Ports) > 0)
		at.optional("clusterIP", s.ClusterIP, ipAddress)
	}
	if kind != corev1.ServiceTypeLoadBalancer {
		at.forbid("loadBalancerSourceRanges", len(s.LoadBalancerSourceRanges) > 0, when)
		at.forbid("loadBalancerClass", s.LoadBalancerClass != nil, when)
		at.forbid("allocateLoadBalancerNodePorts", s.AllocateLoadBalancerNodePorts != nil, when)
	}
	at.forbid("externalTrafficPolicy", s.ExternalTrafficPolicy != "" && !hasNodePorts && len(s.ExternalIPs) == 0, when)
	at.each("externalIPs", s.ExternalIPs, ipAddress)
	for i, block := range s.LoadBalancerSourceRanges {
		at.child("loadBalancerSourceRanges").check(strconv.Itoa(i), cidr(strings.TrimSpace(block)))
	}
	at.labels("selector", s.Selector)
	at.servicePorts(s.Ports, kind)
}

func (at place) servicePorts(ports []corev1.ServicePort, kind corev1.ServiceType) {
	for i, port := range ports {
		at := at.item("ports", i)
		if port.Name == "" && len(ports) > 1 {
			at.child("name").refuse("must be set when the Service has several ports")
		}
		at.optional("name", port.Name, validation.IsDNS1123Label)
		at.portNumber("port", port.Port)
		if port.TargetPort.IntVal != 0 || port.TargetPort.StrVal != "" {
			at.portNumberOrName("targetPort", port.TargetPort)
		}
		at.forbid("nodePort", port.NodePort != 0 && kind == corev1.ServiceTypeClusterIP, "when type is ClusterIP")
		if kind != corev1.ServiceTypeClusterIP && port.NodePort != 0 && (port.NodePort < 30000 || port.NodePort > 32767) {
			at.child("nodePort").report(Unsure, "must be from 30000 to 32767, unless the cluster has another range",
				"choose a port in that range, or leave it out")
		}
		if port.AppProtocol != nil {
			at.check("appProtocol", content.IsLabelKey(*port.AppProtocol))
		}
	}
	unique(at, "ports", Refused, ports, func(p corev1.ServicePort) string { return identity("name", p.Name) })
	unique(at, "ports", Refused, ports, func(p corev1.ServicePort) string {
		return portIdentity("port", p.Port, p.Protocol)
	})
	unique(at, "ports", Refused, ports, func(p corev1.ServicePort) string {
		return portIdentity("nodePort", p.NodePort, p.Protocol)
	})
}

// addNodePortClashes reports each Service that asks for the node port of an earlier one.
func addNodePortClashes(objects []*manifest.Object, problems [][]Problem) {
	owners := map[int64]*manifest.Object{}
	for i, o := range objects {
		kind := manifest.Text(o.Data, "spec", "type")
		hasNodePorts := o.APIVersion == "v1" && o.Kind == "Service" && (kind == "NodePort" || kind == "LoadBalancer")
		if !hasNodePorts || len(o.Hooks()) > 0 { // hooks can take turns
			continue
		}
		at := place{object: &object{Object: o, problems: problems[i]}}
		for j, port := range manifest.List(o.Data, "spec", "ports") {
			number, _ := manifest.Get(port, "nodePort").(int64)
			if owner := cmp.Or(owners[number], o); owner != o {
				at.child("spec").item("ports", j).child("nodePort").refuse("is taken by the Service %s", owner.Name)
			} else if number != 0 {
				owners[number] = o
			}
		}
		problems[i] = at.problems
	}
}

func (at place) portNumber(key string, port int32) { inRange(at, key, &port, 1, 65535) }

func (at place) portNumberOrName(key string, port intstr.IntOrString) {
	if port.Type == intstr.Int {
		at.portNumber(key, port.IntVal)
	} else if _, err := strconv.Atoi(port.StrVal); err == nil {
		at.child(key).report(Refused, "is a number in quotes, which counts as a port's name", "write it without quotes")
	} else {
		at.required(key, port.StrVal, validation.IsValidPortName)
	}
}

func portIdentity(key string, port int32, protocol corev1.Protocol) string {
	if port == 0 {
		return ""
	}
	return fmt.Sprintf("%s %d/%s", key, port, cmp.Or(protocol, corev1.ProtocolTCP))
}

func ipAddress(text string) []string {
	return details(validation.IsValidIPForLegacyField(nil, text, false, nil))
}

func cidr(text string) []string {
	return details(validation.IsValidCIDRForLegacyField(nil, text, false, nil))
}
