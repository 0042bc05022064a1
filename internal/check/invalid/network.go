package invalid

import (
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func (at place) ingress(ingress *networkingv1.Ingress) {
	spec := ingress.Spec
	at = at.child("spec")
	if len(spec.Rules) == 0 && spec.DefaultBackend == nil {
		at.refuse("must have rules or a defaultBackend")
	}
	if class := spec.IngressClassName; class != nil {
		at.check("ingressClassName", validation.IsDNS1123Subdomain(*class))
		if annotated, ok := ingress.Annotations["kubernetes.io/ingress.class"]; ok && annotated != *class {
			at.child("ingressClassName").refuse("must match the annotation kubernetes.io/ingress.class")
		}
	}
	for i, rule := range spec.Rules {
		at := at.item("rules", i)
		at.optional("host", rule.Host, hostName)
		if ipAddress(rule.Host) == nil {
			at.child("host").refuse("must be a DNS name, not an IP address")
		}
		if rule.HTTP != nil {
			at.child("http").require("paths", len(rule.HTTP.Paths) > 0)
		}
	}
	for i, tls := range spec.TLS {
		at.item("tls", i).optional("secretName", tls.SecretName, validation.IsDNS1123Subdomain)
		at.item("tls", i).each("hosts", tls.Hosts, hostName)
	}
}

func hostName(host string) []string {
	if strings.Contains(host, "*") {
		return validation.IsWildcardDNS1123Subdomain(host)
	}
	return validation.IsDNS1123Subdomain(host)
}

func (at place) ingressPath(p *networkingv1.HTTPIngressPath) {
	if !at.require("pathType", p.PathType != nil && *p.PathType != "") {
		return
	}
	if *p.PathType == networkingv1.PathTypeImplementationSpecific {
		at.optional("path", p.Path, absolutePath)
		return
	}
	at.required("path", p.Path, absolutePath)
	inPath := func(part string) bool { return strings.Contains(p.Path+"/", part) }
	if strings.Contains(p.Path, "//") || slices.ContainsFunc([]string{"/./", "/../", "%2f", "%2F"}, inPath) {
		at.child("path").refuse("must not hold //, %%2F, or a part that is . or ..")
	}
}

func (at place) ingressBackend(b *networkingv1.IngressBackend) {
	at.exactlyOne(map[string]bool{"service": b.Service != nil, "resource": b.Resource != nil})
	if b.Service == nil {
		return
	}
	at.child("service").required("name", b.Service.Name, at.serviceName)
	port := b.Service.Port
	at = at.child("service", "port")
	at.exactlyOne(map[string]bool{"name": port.Name != "", "number": port.Number != 0})
	at.optional("name", port.Name, validation.IsValidPortName)
	if port.Number != 0 {
		at.portNumber("number", port.Number)
	}
}

func domainPrefixedPath(path string) []string {
	return details(validation.IsDomainPrefixedPath(nil, path))
}

func (at place) networkPolicyPeer(peer *networkingv1.NetworkPolicyPeer) {
	if hasSelector := peer.PodSelector != nil || peer.NamespaceSelector != nil; hasSelector == (peer.IPBlock != nil) {
		at.refuse("must have either selectors or an ipBlock")
	}
	at.labelSelector("podSelector", peer.PodSelector)
	at.labelSelector("namespaceSelector", peer.NamespaceSelector)
	if peer.IPBlock != nil {
		at.child("ipBlock").required("cidr", peer.IPBlock.CIDR, cidr)
	}
}

func (at place) networkPolicyPort(port *networkingv1.NetworkPolicyPort) {
	if port.Port != nil {
		at.portNumberOrName("port", *port.Port)
	}
	if port.EndPort != nil && (port.Port == nil || port.Port.IntVal == 0 || port.Port.IntVal > *port.EndPort) {
		at.child("endPort").refuse("needs a port that is a number, and not above it")
	}
}
