package reference

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/chartkit/chartkit/internal/release"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// collector gathers the references of one object.
type collector struct {
	// namespace is that of the object.
	namespace string
	found     []reference
}

// find returns the fields that are set at a dotted path below f.
func find(f fieldpath.Field, path string) []fieldpath.Field {
	var set []fieldpath.Field
	for _, field := range f.Find(strings.Split(path, ".")) {
		if field.Value != nil {
			set = append(set, field)
		}
	}
	return set
}

// id returns the ID of an object of a kind such as "Secret" or "PriorityClass.scheduling.k8s.io".
func (c *collector) id(kind, namespace, name string) manifest.ID {
	kind, group, _ := strings.Cut(kind, ".")
	if manifest.ClusterScoped(group, kind) {
		return manifest.ID{Group: group, Kind: kind, Name: name}
	}
	return manifest.ID{Group: group, Kind: kind, Namespace: cmp.Or(namespace, c.namespace), Name: name}
}

func (c *collector) add(r reference) {
	if r.target.Name != "" || r.selector != nil && !r.selector.Empty() {
		c.found = append(c.found, r)
	}
}

// names adds the fields that hold the name of an object in the same namespace.
func (c *collector) names(f fieldpath.Field, path, kind string) {
	for _, name := range find(f, path) {
		c.add(reference{path: name.Path, target: c.id(kind, "", manifest.Text(name.Value))})
	}
}

// services adds the fields that hold a Service's name, namespace and port.
func (c *collector) services(f fieldpath.Field, path string) {
	for _, ref := range find(f, path) {
		text := func(keys ...string) string { return manifest.Text(ref.Value, keys...) }
		if kind := text("kind"); kind == "" || kind == "Service" {
			c.add(reference{
				path:   ref.Path,
				target: c.id("Service", text("namespace"), cmp.Or(text("name"), text("serviceName"))),
				port:   cmp.Or(text("port"), text("port", "name"), text("port", "number"), text("servicePort")),
			})
		}
	}
}

// selects adds a selector of pods or Services, and the ports that are asked of what it selects.
func (c *collector) selects(path fieldpath.Path, kind string, selector labels.Selector, ports ...fieldpath.Field) {
	r := reference{path: path, target: c.id(kind, "", ""), selector: selector}
	c.add(r)
	for _, port := range ports {
		r.path, r.port = port.Path, manifest.Text(port.Value)
		c.add(r)
	}
}

func (c *collector) labelSelectors(f fieldpath.Field, path, kind string, ports ...fieldpath.Field) {
	for _, selector := range find(f, path) {
		c.selects(selector.Path, kind, manifest.LabelSelector(selector.Value), ports...)
	}
}

// references returns what o names or selects.
func (x *index) references(o *manifest.Object) []reference {
	id := o.ID(x.result.Namespace)
	c := &collector{namespace: id.Namespace}
	for _, pod := range x.workloads[o].Pods {
		c.pod(pod, release.ClaimTemplates(o))
	}
	for _, container := range x.workloads[o].Containers {
		c.container(container)
		if !runsAsWritten(o) { // BrokenContainers has the probes of the others
			c.probes(id, container)
		}
	}
	c.object(strings.TrimSuffix(id.Kind+"."+id.Group, "."), fieldpath.Field{Value: o.Data})

	const injectCA = "cert-manager.io/inject-ca-from"
	if namespace, name, ok := strings.Cut(manifest.Text(o.Data, "metadata", "annotations", injectCA), "/"); ok {
		c.add(reference{
			path:   fieldpath.Path{"metadata", "annotations", injectCA},
			target: c.id("Certificate.cert-manager.io", namespace, name),
		})
	}
	return c.found
}

func (c *collector) object(kind string, o fieldpath.Field) {
	switch kind {
	case "Service":
		selector := labels.SelectorFromValidatedSet(manifest.TextMap(o.Value, "spec", "selector"))
		c.selects(fieldpath.Path{"spec", "selector"}, "Pod", selector, targetPorts(o)...)
	case "ServiceAccount":
		c.names(o, "imagePullSecrets.*.name", "Secret")
	case "PersistentVolumeClaim":
		c.names(o, "spec.storageClassName", "StorageClass.storage.k8s.io")
		c.names(o, "spec.volumeName", "PersistentVolume")
	case "StatefulSet.apps":
		c.names(o, "spec.serviceName", "Service")
		c.names(o, "spec.volumeClaimTemplates.*.spec.storageClassName", "StorageClass.storage.k8s.io")
	case "Ingress.networking.k8s.io", "Ingress.extensions":
		for _, backend := range []string{"spec.defaultBackend", "spec.backend", "spec.rules.*.http.paths.*.backend"} {
			c.services(o, backend) // the beta API's layout
			c.services(o, backend+".service")
		}
		c.names(o, "spec.tls.*.secretName", "Secret")
		c.names(o, "spec.ingressClassName", "IngressClass.networking.k8s.io")
	case "NetworkPolicy.networking.k8s.io":
		c.labelSelectors(o, "spec.podSelector", "Pod")
		for _, peer := range append(find(o, "spec.ingress.*.from.*"), find(o, "spec.egress.*.to.*")...) {
			if manifest.Get(peer.Value, "namespaceSelector") == nil {
				c.labelSelectors(peer, "podSelector", "Pod")
			}
		}
	case "PodDisruptionBudget.policy":
		c.labelSelectors(o, "spec.selector", "Pod")
	case "HorizontalPodAutoscaler.autoscaling", "ScaledObject.keda.sh":
		c.workloads(o, "spec.scaleTargetRef")
	case "VerticalPodAutoscaler.autoscaling.k8s.io":
		c.workloads(o, "spec.targetRef")
	case "RoleBinding." + rbacv1.GroupName, "ClusterRoleBinding." + rbacv1.GroupName:
		c.names(o, "roleRef.name", manifest.Text(o.Value, "roleRef", "kind")+"."+rbacv1.GroupName)
		for _, s := range find(o, "subjects.[kind=ServiceAccount]") {
			account := c.id("ServiceAccount", manifest.Text(s.Value, "namespace"), manifest.Text(s.Value, "name"))
			c.add(reference{path: s.Path, target: account})
		}
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io",
		"ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		c.webhooks(o, "webhooks.*.clientConfig.service")
	case "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io",
		"MutatingAdmissionPolicyBinding.admissionregistration.k8s.io":
		c.names(o, "spec.policyName", strings.Replace(kind, "Binding", "", 1))
	case "APIService.apiregistration.k8s.io":
		c.webhooks(o, "spec.service")
	case "CustomResourceDefinition.apiextensions.k8s.io":
		c.webhooks(o, "spec.conversion.webhook.clientConfig.service")
	case "HTTPRoute.gateway.networking.k8s.io", "GRPCRoute.gateway.networking.k8s.io",
		"TLSRoute.gateway.networking.k8s.io", "TCPRoute.gateway.networking.k8s.io",
		"UDPRoute.gateway.networking.k8s.io":
		c.services(o, "spec.rules.*.backendRefs.*")
	case "ServiceMonitor.monitoring.coreos.com":
		c.labelSelectors(o, "spec.selector", "Service", find(o, "spec.endpoints.*.port")...)
	case "PodMonitor.monitoring.coreos.com":
		c.labelSelectors(o, "spec.selector", "Pod", find(o, "spec.podMetricsEndpoints.*.port")...)
	case "Certificate.cert-manager.io":
		c.names(o, "spec.issuerRef.name",
			cmp.Or(manifest.Text(o.Value, "spec", "issuerRef", "kind"), "Issuer")+".cert-manager.io")
	}
}

// targetPorts returns the port of the pods that each port of a Service leads to.
func targetPorts(service fieldpath.Field) []fieldpath.Field {
	var ports []fieldpath.Field
	for _, port := range find(service, "spec.ports.*") {
		target := cmp.Or(manifest.Text(port.Value, "targetPort"), manifest.Text(port.Value, "port"))
		ports = append(ports, fieldpath.Field{Path: port.Path.With("targetPort"), Value: target})
	}
	return ports
}

// webhooks adds the Services that the API server calls, on port 443 unless they name another.
func (c *collector) webhooks(o fieldpath.Field, path string) {
	first := len(c.found)
	c.services(o, path)
	for i := first; i < len(c.found); i++ {
		c.found[i].port = cmp.Or(c.found[i].port, "443")
	}
}

func (c *collector) workloads(o fieldpath.Field, path string) {
	for _, ref := range find(o, path) {
		group, _, _ := strings.Cut(cmp.Or(manifest.Text(ref.Value, "apiVersion"), "apps/v1"), "/")
		c.names(ref, "name", cmp.Or(manifest.Text(ref.Value, "kind"), "Deployment")+"."+group)
	}
}

// pod leaves out the volumes that a StatefulSet replaces, because it has a claim template of the same name.
func (c *collector) pod(pod fieldpath.Field, claimTemplates []string) {
	c.names(pod, "serviceAccountName", "ServiceAccount")
	c.names(pod, "serviceAccount", "ServiceAccount")
	c.names(pod, "imagePullSecrets.*.name", "Secret")
	c.names(pod, "priorityClassName", "PriorityClass.scheduling.k8s.io")
	c.names(pod, "runtimeClassName", "RuntimeClass.node.k8s.io")
	for _, volume := range find(pod, "volumes.*") {
		if slices.Contains(claimTemplates, manifest.Text(volume.Value, "name")) {
			continue
		}
		c.names(volume, "persistentVolumeClaim.claimName", "PersistentVolumeClaim")
		for _, field := range [][2]string{{"secret", "Secret"}, {"configMap", "ConfigMap"}} {
			for _, source := range find(volume, field[0]) {
				keys := find(source, "items.*.key")
				if keys == nil {
					keys = subPaths(pod, manifest.Text(volume.Value, "name"))
				}
				c.keys(source, field[1], keys)
			}
			for _, source := range find(volume, "projected.sources.*."+field[0]) {
				c.keys(source, field[1], find(source, "items.*.key"))
			}
		}
	}
}

// subPaths returns the files of a volume that are mounted one by one.
func subPaths(pod fieldpath.Field, volume string) []fieldpath.Field {
	var files []fieldpath.Field
	mounts := append(find(pod, "initContainers.*.volumeMounts.*"), find(pod, "containers.*.volumeMounts.*")...)
	for _, mount := range mounts {
		if manifest.Text(mount.Value, "name") == volume {
			files = append(files, find(mount, "subPath")...)
		}
	}
	return files
}

func (c *collector) container(container fieldpath.Field) {
	for _, field := range [][2]string{{"secret", "Secret"}, {"configMap", "ConfigMap"}} {
		for _, source := range find(container, "env.*.valueFrom."+field[0]+"KeyRef") {
			c.keys(source, field[1], find(source, "key"))
		}
		for _, source := range find(container, "envFrom.*."+field[0]+"Ref") {
			c.keys(source, field[1], nil)
		}
	}
}

// probes adds the ports of its own workload that a container's probes name.
func (c *collector) probes(workload manifest.ID, container fieldpath.Field) {
	for _, port := range namedProbePorts(container) {
		c.add(reference{path: port.Path, target: workload, port: manifest.Text(port.Value)})
	}
}

// keys adds a use of a Secret or ConfigMap, and of some of its keys, unless the pod can do without it.
func (c *collector) keys(source fieldpath.Field, kind string, keys []fieldpath.Field) {
	if manifest.Get(source.Value, "optional") == true {
		return
	}
	name := cmp.Or(manifest.Text(source.Value, "name"), manifest.Text(source.Value, "secretName"))
	r := reference{path: source.Path, target: c.id(kind, "", name)}
	c.add(r)
	for _, key := range keys {
		r.path, r.key = key.Path, manifest.Text(key.Value)
		c.add(r)
	}
}
