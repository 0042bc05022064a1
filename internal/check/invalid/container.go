package invalid

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

func (at place) container(c *corev1.Container) {
	at.required("name", c.Name, validation.IsDNS1123Label)
	at.require("image", c.Image != "")
	unique(at, "ports", Refused, c.Ports, func(p corev1.ContainerPort) string { return identity("name", p.Name) })
	ports, _ := at.child("ports").written()
	unique(at, "ports", RepeatedKey, manifest.List(ports), portKey)
	unique(at, "volumeMounts", Refused, c.VolumeMounts, func(m corev1.VolumeMount) string {
		return identity("mountPath", m.MountPath)
	})
	at.repeatedEnv(c.Env)
	for key, probe := range map[string]*corev1.Probe{"livenessProbe": c.LivenessProbe, "startupProbe": c.StartupProbe} {
		if probe != nil && probe.SuccessThreshold > 1 {
			at.child(key, "successThreshold").refuse("must be 1")
		}
	}
}

// portKey is what server-side apply tells a container's ports apart by.
// It fills in a protocol that is left out, but not one that is null or empty.
func portKey(port any) string {
	fields, _ := port.(map[string]any)
	number, _ := fields["containerPort"].(int64)
	protocol := manifest.Text(fields, "protocol")
	if _, written := fields["protocol"]; written && protocol == "" {
		return ""
	}
	return portIdentity("containerPort", int32(number), corev1.Protocol(protocol))
}

// repeatedEnv spares a variable that extends its earlier value, as in PATH=$(PATH):/opt, a warning.
func (at place) repeatedEnv(env []corev1.EnvVar) {
	name := func(v corev1.EnvVar) string { return identity("name", v.Name) }
	replacing := slices.DeleteFunc(slices.Clone(env), func(v corev1.EnvVar) bool {
		reference := "$(" + v.Name + ")"
		return v.Value != reference && strings.Contains(v.Value, reference)
	})
	// Of two problems with one cause, the first is kept.
	unique(at, "env", RepeatedKey, replacing, name)
	unique(at, "env", RefusedByApply, env, name)
}

func (at place) containerPort(port *corev1.ContainerPort) {
	at.optional("name", port.Name, validation.IsValidPortName)
	at.portNumber("containerPort", port.ContainerPort)
	if port.HostPort != 0 {
		at.portNumber("hostPort", port.HostPort)
	}
}

// envName allows any printable character but = from Kubernetes 1.32 on.
func (at place) envName(name string) []string {
	if at.minor >= 32 {
		return validation.IsRelaxedEnvVarName(name)
	}
	return validation.IsEnvVarName(name)
}

func (at place) envVar(v *corev1.EnvVar) {
	at.required("name", v.Name, at.envName)
	from := v.ValueFrom
	if from == nil {
		return
	}
	if v.Value != "" {
		at.child("valueFrom").refuse("must not be set together with value")
	}
	at = at.child("valueFrom")
	at.exactlyOne(map[string]bool{
		"fieldRef": from.FieldRef != nil, "resourceFieldRef": from.ResourceFieldRef != nil,
		"configMapKeyRef": from.ConfigMapKeyRef != nil, "secretKeyRef": from.SecretKeyRef != nil,
		"fileKeyRef": from.FileKeyRef != nil,
	})
	if ref := from.ConfigMapKeyRef; ref != nil {
		at.child("configMapKeyRef").keyReference(ref.Name, ref.Key)
	}
	if ref := from.SecretKeyRef; ref != nil {
		at.child("secretKeyRef").keyReference(ref.Name, ref.Key)
	}
	if ref := from.FieldRef; ref != nil {
		at.child("fieldRef").required("fieldPath", ref.FieldPath, envFieldPath)
	}
}

func (at place) keyReference(name, key string) {
	at.required("name", name, validation.IsDNS1123Subdomain)
	at.required("key", key, validation.IsConfigMapKey)
}

func envFieldPath(path string) []string {
	const paths = "metadata.name metadata.namespace metadata.uid spec.nodeName spec.serviceAccountName " +
		"status.hostIP status.hostIPs status.podIP status.podIPs"
	isEntry := strings.HasPrefix(path, "metadata.labels['") || strings.HasPrefix(path, "metadata.annotations['")
	// spec.host is an old name of spec.nodeName.
	if isEntry || path == "spec.host" || slices.Contains(strings.Fields(paths), path) {
		return nil
	}
	return []string{"must be metadata.labels['KEY'], metadata.annotations['KEY'] or one of " +
		strings.ReplaceAll(paths, " ", ", ")}
}

func (at place) envFrom(source *corev1.EnvFromSource) {
	at.exactlyOne(map[string]bool{"configMapRef": source.ConfigMapRef != nil, "secretRef": source.SecretRef != nil})
	at.optional("prefix", source.Prefix, at.envName)
	// The server judges these names as prefixes, so they may end with a dash.
	name := func(name string) []string { return apivalidation.NameIsDNSSubdomain(name, true) }
	if source.ConfigMapRef != nil {
		at.child("configMapRef").required("name", source.ConfigMapRef.Name, name)
	}
	if source.SecretRef != nil {
		at.child("secretRef").required("name", source.SecretRef.Name, name)
	}
}

func (at place) resources(r *corev1.ResourceRequirements) {
	for key, list := range map[string]corev1.ResourceList{"limits": r.Limits, "requests": r.Requests} {
		for name, quantity := range list {
			at.child(key).check(string(name), inKey(resourceName(string(name))))
			if quantity.Sign() < 0 {
				at.child(key, string(name)).refuse("must not be negative")
			}
		}
	}
	for name, request := range r.Requests {
		limit, limited := r.Limits[name]
		switch at := at.child("requests", string(name)); {
		case !canOvercommit(string(name)) && (!limited || request.Cmp(limit) != 0):
			at.refuse("must have a limit of the same amount")
		case limited && request.Cmp(limit) > 0:
			at.report(Refused, "must not be above its limit", "lower the request, or raise the limit of "+limit.String())
		}
	}
}

func resourceName(name string) []string {
	switch {
	case strings.Contains(name, "/"):
		return content.IsLabelKey(name)
	case name == "cpu", name == "memory", name == "ephemeral-storage", strings.HasPrefix(name, "hugepages-"):
		return nil
	}
	return []string{"must be cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME"}
}

// canOvercommit is false for huge pages and for extended resources such as GPUs.
func canOvercommit(resource string) bool {
	isNative := !strings.Contains(resource, "/") || strings.Contains(resource, "kubernetes.io/")
	return isNative && !strings.HasPrefix(resource, "hugepages-")
}

func (at place) probe(p *corev1.Probe) {
	at.exactlyOne(map[string]bool{
		"exec": p.Exec != nil, "httpGet": p.HTTPGet != nil, "tcpSocket": p.TCPSocket != nil, "grpc": p.GRPC != nil,
	})
	atLeast(at, "initialDelaySeconds", &p.InitialDelaySeconds, 0)
	atLeast(at, "timeoutSeconds", &p.TimeoutSeconds, 0)
	atLeast(at, "periodSeconds", &p.PeriodSeconds, 0)
	atLeast(at, "failureThreshold", &p.FailureThreshold, 0)
}

func (at place) lifecycleHandler(h *corev1.LifecycleHandler) {
	at.exactlyOne(map[string]bool{
		"exec": h.Exec != nil, "httpGet": h.HTTPGet != nil, "tcpSocket": h.TCPSocket != nil, "sleep": h.Sleep != nil,
	})
}

func (at place) securityContext(c *corev1.SecurityContext) {
	inRange(at, "runAsUser", c.RunAsUser, 0, math.MaxInt32)
	inRange(at, "runAsGroup", c.RunAsGroup, 0, math.MaxInt32)
	isAdmin := c.Capabilities != nil && slices.Contains(c.Capabilities.Add, "CAP_SYS_ADMIN")
	if c.AllowPrivilegeEscalation != nil && !*c.AllowPrivilegeEscalation && (isTrue(c.Privileged) || isAdmin) {
		at.child("allowPrivilegeEscalation").refuse("must not be false with privileged or CAP_SYS_ADMIN")
	}
}
