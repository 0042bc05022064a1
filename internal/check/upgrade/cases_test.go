package upgrade_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/compare/comparetest"
)

// testCase is one upgrade. TestCheck holds the findings to it, and TestAgainstAPIServer holds a real server to it.
type testCase struct {
	name string
	// chart is the text of a [comparetest.Upgrade]. In it, NAME is a name that no other case has.
	chart string
	want  outcome
	// tools are those that the case holds for; the default is all three.
	tools []comparetest.Tool
	// kubeVersion keeps a case from the server: it is for another Kubernetes, or an API that is off, or needs a controller.
	kubeVersion string
	// meanwhile is a shell command that waits for a controller, or does its work, between the install and the upgrade.
	meanwhile string
}

// outcome is the findings, and what a server answers.
type outcome struct {
	findings string
	refused  bool
}

var accepted outcome

func refused(message string) outcome { return outcome{"default …" + message, true} }
func warned(message string) outcome  { return outcome{"warning …" + message, false} }

// unsure is a warning about an upgrade that only some clusters accept.
func unsure(message string) outcome { return outcome{"warning …" + message, true} }

func immutable(field string) outcome {
	return refused("cannot be upgraded: " + field + "… is immutable")
}

var (
	allTools = []comparetest.Tool{comparetest.Helm3, comparetest.Helm4, comparetest.Kubectl}
	helm     = allTools[:2]
	helm3    = allTools[:1]
	helm4    = allTools[1:2]
	kubectl  = allTools[2:]
	patching = []comparetest.Tool{comparetest.Helm3, comparetest.Kubectl}
)

// casesFor returns the cases of a tool, each with its upgrade.
func casesFor(tool comparetest.Tool, visit func(testCase, comparetest.Upgrade)) {
	all := slices.Concat(workloadCases(), serviceCases(), patchCases(), storageCases(), otherKindCases(), crdCases(),
		helmCases(), runningCases(), conflictCases())
	for i, c := range all {
		if c.tools == nil || slices.Contains(c.tools, tool) {
			name := fmt.Sprint("case", i)
			c.meanwhile = strings.ReplaceAll(c.meanwhile, "NAME", name)
			visit(c, comparetest.Upgrade{
				Text: strings.ReplaceAll(c.chart, "NAME", name), Tool: tool, Release: name, KubeVersion: c.kubeVersion,
			})
		}
	}
}

// object takes an apiVersion and a kind, and the fields after metadata.
func object(kind, fields string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: NAME}, %s}\n", apiVersion, kind, fields)
}

func annotated(annotations, object string) string {
	return strings.Replace(object, "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
}

func renamed(object string) string {
	return strings.Replace(object, "{name: NAME}", "{name: NAME«|-new»}", 1)
}

const container = "containers: [{name: c, image: 'a:1'}]"

func workload(kind, spec, pod string) string {
	return object("apps/v1 "+kind, "spec: {selector: {matchLabels: {a: a}}, "+
		"template: {metadata: {labels: {a: a, b: b}}, spec: {"+container+", "+pod+"}}, "+spec+"}")
}

func reselected(kind string) string {
	return strings.Replace(workload(kind, "", ""), "matchLabels: {a: a}", "matchLabels: {a: a«|, b: b»}", 1)
}

func job(spec, pod string) string {
	return object("batch/v1 Job", "spec: {template: {spec: {restartPolicy: Never, "+pod+"}}, "+spec+"}")
}

func workloadCases() []testCase {
	const newImage = "containers: [{name: c, image: 'a:«1|2»'}]"
	claims := func(metadata, size, spec string) string {
		return workload("StatefulSet", "volumeClaimTemplates: [{metadata: {name: data, "+metadata+"}, "+
			"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}, "+spec+"}}]", "")
	}
	historyLimit := workload("StatefulSet", "revisionHistoryLimit: «10|3»", "")
	recreate := workload("Deployment", "«|strategy: {type: Recreate}»", "")
	cleanUp := func(script, verb string) string {
		const rbac = "rbac.authorization.k8s.io/v1 "
		return reselected("Deployment") + "«|" + annotated("helm.sh/hook: pre-upgrade",
			job("", "containers: [{name: c, image: 'a:1', args: ['"+script+"']}]")) + "»" +
			object(rbac+"Role", "rules: [{apiGroups: [apps], resources: [deployments], verbs: ["+verb+"]}]") +
			object(rbac+"RoleBinding", "roleRef: {kind: Role, name: NAME}, subjects: [{kind: ServiceAccount, name: default}]")
	}
	oldestBeta := strings.Replace(reselected("Deployment"), "apps/v1", "apps/v1beta1", 1)
	return []testCase{
		{name: "Deployment selector", chart: reselected("Deployment"),
			want: refused(`spec.selector is immutable, and gains b=b;…--cascade=orphan`)},
		{name: "a hook deletes it first", chart: cleanUp("kubectl delete deploy/NAME", "delete"), tools: helm,
			kubeVersion: "1.34.0", want: warned("unless the pre-upgrade hook Job…deletes it first")},
		{name: "a hook may not delete it", chart: cleanUp("kubectl delete deploy/NAME", "get"), tools: helm,
			kubeVersion: "1.34.0", want: immutable("spec.selector")},
		{name: "a hook deletes another", chart: cleanUp("kubectl delete deploy/NAME-old", "delete"), tools: helm,
			kubeVersion: "1.34.0", want: immutable("spec.selector")},
		{name: "DaemonSet selector", chart: reselected("DaemonSet"), want: immutable("spec.selector")},
		{name: "ReplicaSet selector", chart: reselected("ReplicaSet"), want: immutable("spec.selector")},
		{name: "StatefulSet selector", chart: reselected("StatefulSet"), want: immutable("spec.selector")},
		{name: "selector in an API that is gone", chart: oldestBeta, kubeVersion: "1.16.0", want: immutable("spec.sel")},
		{name: "selector in the oldest API", chart: oldestBeta, kubeVersion: "1.15.0", want: accepted},
		{name: "selector under a new name", chart: renamed(reselected("Deployment")), tools: helm, want: accepted},
		{name: "a workload that kubectl leaves", chart: renamed(reselected("Deployment")), tools: kubectl,
			want: warned("`kubectl apply` leaves the old one in effect too; have users run `kubectl delete deployment")},
		{name: "ReplicationController selector", want: accepted, chart: object("v1 ReplicationController",
			"spec: {selector: {a: «a|b»}, template: {metadata: {labels: {a: «a|b»}}, spec: {"+container+"}}}")},
		{name: "replicas and pods",
			chart: workload("StatefulSet", "replicas: «1|2», minReadySeconds: «0|5»", "«|hostname: a»")},
		{name: "serviceName", chart: workload("StatefulSet", "«|serviceName: a»", ""),
			want: immutable("spec.serviceName")},
		{name: "podManagementPolicy", chart: workload("StatefulSet", "«|podManagementPolicy: Parallel»", ""),
			want: immutable("spec.podManagementPolicy")},
		{name: "its default", chart: workload("StatefulSet", "«|podManagementPolicy: OrderedReady»", "")},
		{name: "revisionHistoryLimit", chart: historyLimit, want: accepted},
		{name: "revisionHistoryLimit before 1.33", chart: historyLimit, kubeVersion: "1.32.5-gke.1",
			want: immutable("spec.revisionHistoryLimit")},
		{name: "claim template size", chart: claims("", "«1Gi|2Gi»", ""),
			want: immutable("spec.volumeClaimTemplates[name=data].spec.resources.requests.storage")},
		{name: "claim template label", chart: claims("labels: {v: v«1|2»}", "1Gi", ""),
			want: immutable("spec.volumeClaimT")},
		{name: "claim template spelled out",
			chart: claims("«|annotations: {}»", "«1Gi|1024Mi»", "«|volumeMode: Filesystem»")},
		{name: "Recreate by a patch", chart: recreate, tools: patching, want: accepted},
		{name: "Recreate by server-side apply", chart: recreate, tools: helm4,
			want: refused("rollingUpdate that the API")},
		{name: "Recreate after a written rollingUpdate", want: accepted,
			chart: workload("Deployment", "strategy: {«rollingUpdate: {maxSurge: 1}|type: Recreate»}", "")},
		{name: "OnDelete after no strategy", chart: workload("StatefulSet", "«|updateStrategy: {type: OnDelete}»", ""),
			want: refused("rollingUpdate that the API server filled in")},
		{name: "OnDelete after a written type", want: accepted,
			chart: workload("StatefulSet", "updateStrategy: {type: «RollingUpdate|OnDelete»}", "")},
		{name: "OnDelete in a DaemonSet", chart: workload("DaemonSet", "«|updateStrategy: {type: OnDelete}»", "")},
		{name: "account dropped", chart: workload("Deployment", "", "«serviceAccountName: a|»"),
			want: warned("keeps its account")},
		{name: "account changed", chart: workload("Deployment", "", "serviceAccountName: «a|default»"), want: accepted},

		{name: "Job image", chart: job("", newImage), want: immutable("spec.template.spec.containers[name=c].image")},
		{name: "Job completions", chart: job("completions: «1|2»", container), want: immutable("spec.completions")},
		{name: "Job completionMode", chart: job("completions: 1«|, completionMode: Indexed»", container),
			want: immutable("spec.completionMode")},
		{name: "Job managedBy", chart: job("«|managedBy: example.com/a»", container), want: immutable("spec.managedBy")},
		{name: "Job podFailurePolicy", want: immutable("spec.podFailurePolicy"), chart: job(
			"podFailurePolicy: {rules: [{action: «Ignore|FailJob», onExitCodes: {operator: In, values: [1]}}]}",
			container)},
		{name: "Job backoffLimitPerIndex", want: immutable("spec.backoffLimitPerIndex"),
			chart: job("completionMode: Indexed, completions: 2, backoffLimitPerIndex: «1|2»", container)},
		{name: "Job successPolicy", want: immutable("spec.successPolicy"),
			chart: job("completionMode: Indexed, completions: 2, successPolicy: {rules: [{succeededCount: «1|2»}]}",
				container)},
		{name: "indexed Job scaled",
			chart: job("completionMode: Indexed, completions: «2|3», parallelism: «2|3»", container)},
		{name: "Job limits", chart: job("backoffLimit: «1|2», activeDeadlineSeconds: «60|90»", container),
			want: accepted},
		{name: "Job defaults spelled out", chart: job("«|completions: 1»", container+"«|, dnsPolicy: ClusterFirst»")},
		{name: "Job that expires", chart: job("ttlSecondsAfterFinished: 60", newImage),
			want: unsure("unless ttlSeconds")},
		{name: "suspended Job", chart: job("suspend: true", container+", nodeSelector: {a: «a|b»}"),
			want: warned("unless the Job is still suspended")},
		{name: "Job named by revision", tools: helm, want: accepted,
			chart: strings.Replace(job("", newImage), "NAME", "'NAME-{{ .Release.Revision }}'", 1)},
		{name: "CronJob", want: accepted, chart: object("batch/v1 CronJob",
			"spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, "+newImage+"}}}}}")},

		{name: "Pod image", chart: object("v1 Pod", "spec: {"+newImage+"}"), want: accepted},
		{name: "Pod args", chart: object("v1 Pod", "spec: {containers: [{name: c, image: a, args: [«a|b»]}]}"),
			want: immutable("spec.containers[name=c].args")},
		{name: "Pod toleration added", chart: object("v1 Pod", "spec: {tolerations: [{key: a}«|, {key: b}»], "+container+"}")},
		{name: "Pod toleration narrowed", want: refused("tolerations"),
			chart: object("v1 Pod", "spec: {tolerations: [{«|key: a, »operator: Exists}], "+container+"}")},
		{name: "Pod priority left out", chart: object("v1 Pod", "spec: {«priority: 0, |»"+container+"}")},
		{name: "Pod requests spelled out", chart: object("v1 Pod",
			"spec: {containers: [{name: c, image: a, resources: {limits: {cpu: 1}«|, requests: {cpu: 1}»}}]}")},
		{name: "Job parallelism left out", chart: job("«parallelism: 1|»", container), want: immutable("spec.completions")},
		{name: "Job account left out", chart: job("", "«serviceAccountName: a, |»"+container)},
		{name: "a claim's source spelled out", chart: object("v1 PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], "+
			"resources: {requests: {storage: 1Gi}}, dataSource: &s {kind: PersistentVolumeClaim, name: b}«|, dataSourceRef: *s» }")},
		{name: "a claim's source changes its kind", want: refused("spec.dataSource.kind"),
			chart: object("v1 PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], "+
				"resources: {requests: {storage: 1Gi}}, dataSource: {kind: «PersistentVolumeClaim|Other», name: b}}")},
		{name: "Job parallelism set", chart: job("«|parallelism: 2»", container)},
		{name: "Job field behind a feature gate", chart: job("", "«|hostnameOverride: a, »"+container)},
		{name: "Pod deadline", chart: object("v1 Pod", "spec: {activeDeadlineSeconds: «90|60», "+container+"}")},
		{name: "Pod deadline extended", chart: object("v1 Pod", "spec: {activeDeadlineSeconds: «60|90», "+container+"}"),
			want: refused("spec.activeDeadlineSeconds")},
	}
}

func service(spec string) string {
	return object("v1 Service", "spec: {selector: {a: a}, ports: [{port: 80}], "+spec+"}")
}

func serviceCases() []testCase {
	const balanced = "type: LoadBalancer, "
	nodePort := func(port string) string {
		return object("v1 Service", "spec: {type: NodePort, ports: [{port: 80, nodePort: "+port+"}]}")
	}
	return []testCase{
		{name: "turns headless", chart: service("«|clusterIP: None»"), want: immutable("spec.clusterIP")},
		{name: "stays headless", chart: service("«clusterIP: None|»"), want: warned("stays headless")},
		{name: "headless to NodePort", chart: service("«clusterIP: None|type: NodePort»"),
			want: immutable("spec.clusterIP")},
		{name: "headless to ExternalName", chart: service("«clusterIP: None|type: ExternalName, externalName: a.test»")},
		{name: "another address", chart: service("clusterIP: 10.96.0.«11|12»"), want: immutable("spec.clusterIP")},
		{name: "address written out", chart: service("«|clusterIP: 10.96.0.13»"),
			want: unsure("has that address already")},
		{name: "address left out", chart: service("«clusterIP: 10.96.0.14|»"), want: accepted},
		{name: "empty address", chart: service("«|clusterIP: ''»"), want: accepted},
		{name: "Service type", chart: service("type: «LoadBalancer|ClusterIP»"), want: accepted},
		{name: "IPv4 written out", chart: service("«|ipFamilies: [IPv4]»"), want: accepted},
		{name: "another family", chart: service("ipFamilies: [«IPv4|IPv6»]"), want: immutable("spec.ipFamilies")},
		{name: "loadBalancerClass", chart: service(balanced + "«|loadBalancerClass: a.test/a»"),
			want: immutable("spec.loadB")},
		{name: "loadBalancerClass with its type", chart: service("«|" + balanced + "loadBalancerClass: a.test/a»")},
		{name: "healthCheckNodePort", want: immutable("spec.healthCheckNodePort"),
			chart: service(balanced + "externalTrafficPolicy: Local, healthCheckNodePort: 3001«1|2»")},
		{name: "another node port", chart: nodePort("3002«1|2»"), want: accepted},
		{name: "node port under a new name", chart: renamed(nodePort("30031")), want: refused("asks for nodePort 30031")},
	}
}

func patchCases() []testCase {
	env := func(items string) string {
		return strings.Replace(workload("Deployment", "", ""), "image: 'a:1'", "image: 'a:«1|2»', env: ["+items+"]", 1)
	}
	const a, b = "{name: A, value: a}, ", "{name: B, value: b}, "
	udp := object("v1 Service", "spec: {ports: [{name: tcp, port: 53}«|, {name: udp, port: 53, protocol: UDP}»]}")
	return []testCase{
		{name: "a repeated variable stays", chart: env(a + b + a), tools: patching, want: accepted},
		{name: "a variable comes twice", chart: env(b + "«|" + a + "{name: C}, " + a + "»"), tools: patching,
			want: refused("containers[name=c].env has one name twice")},
		{name: "a variable is no longer repeated", chart: env(a + b + "«" + a + "|»"), tools: patching,
			want: warned("does not end up as rendered")},
		{name: "a port gains UDP", chart: udp, tools: patching, want: warned("spec.ports has one port twice")},
		{name: "a port gains UDP by server-side apply", chart: udp, tools: helm4, want: accepted},
	}
}

func storageCases() []testCase {
	claim := func(size, spec string) string {
		return object("v1 PersistentVolumeClaim",
			"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}, "+spec+"}")
	}
	volume := func(spec string) string {
		return object("v1 PersistentVolume", "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, "+spec+"}")
	}
	affinity := func(zone string) string {
		return "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: " + zone +
			", operator: Exists}]}]}}"
	}
	class := func(fields string) string {
		return object("storage.k8s.io/v1 StorageClass", "provisioner: a.test/"+fields)
	}
	driver := func(spec string) string { return object("storage.k8s.io/v1 CSIDriver", "spec: {"+spec+"}") }
	const path, classAnnotation = "hostPath: {path: /a}, ", "volume.beta.kubernetes.io/storage-class"
	return []testCase{
		{name: "claim shrinks", chart: claim("«2Gi|1Gi»", ""), want: refused("cannot shrink…would delete its data")},
		{name: "claim grows", chart: claim("«1Gi|2Gi»", ""), want: unsure("its StorageClass allows expansion")},
		{name: "claim of a fixed class grows", chart: class("a") + claim("«1Gi|2Gi»", "storageClassName: NAME"),
			want: refused("cannot grow without allowVolumeExpansion")},
		{name: "claim of an expandable class grows", kubeVersion: "1.34.0", want: accepted,
			chart: class("a, allowVolumeExpansion: true") + claim("«1Gi|2Gi»", "storageClassName: NAME")},
		{name: "claim spelled out", chart: claim("«1Gi|1024Mi»", "«|volumeMode: Filesystem»"), want: accepted},
		{name: "claim class", chart: claim("1Gi", "storageClassName: «a|b»"), want: immutable("spec.storageClassName")},
		{name: "claim class left out", chart: claim("1Gi", "«storageClassName: a|»"),
			want: immutable("spec.storageClassName")},
		{name: "claim class written out", chart: claim("1Gi", "«|storageClassName: a»"),
			want: warned("no default StorageClass")},
		{name: "claim class annotation", chart: annotated(classAnnotation+": «a|b»", claim("1Gi", "")),
			want: immutable("metadata")},
		{name: "claim class moves to its field", want: accepted,
			chart: annotated("«"+classAnnotation+": a|»", claim("1Gi", "«|storageClassName: a»"))},
		{name: "claim modes", chart: strings.Replace(claim("1Gi", ""), "Once", "«Once|Many»", 1),
			want: immutable("spec.accessM")},
		{name: "claim names a volume", chart: claim("1Gi", "«|volumeName: a»"), want: warned("bound to that volume")},

		{name: "volume source", chart: volume("hostPath: {path: /«a|b»}"), want: immutable("spec.hostPath.path")},
		{name: "volume mode", chart: volume("csi: {driver: a.test, volumeHandle: a}«|, volumeMode: Block»"),
			want: immutable("spec.v")},
		{name: "volume affinity", chart: volume(path + affinity("«a|b»")), want: immutable("spec.nodeAffinity")},
		{name: "volume gains affinity", chart: volume(path + "«|" + affinity("a") + "»"), want: accepted},
		{name: "volume settings",
			chart: volume(path + "storageClassName: «a|b»«|, persistentVolumeReclaimPolicy: Recycle»")},

		{name: "provisioner", chart: class("«a|b»"), want: immutable("provisioner")},
		{name: "class parameters", chart: class("a«|, parameters: {a: a}»"), want: immutable("parameters.a")},
		{name: "reclaimPolicy", chart: class("a«|, reclaimPolicy: Retain»"), want: immutable("reclaimPolicy")},
		{name: "volumeBindingMode", chart: class("a«|, volumeBindingMode: WaitForFirstConsumer»"),
			want: immutable("volumeB")},
		{name: "class settings",
			chart: class("a«|, reclaimPolicy: Delete, allowVolumeExpansion: true, mountOptions: [ro]»")},
		{name: "attachRequired", chart: driver("«|attachRequired: false»"), want: immutable("spec.attachRequired")},
		{name: "volumeLifecycleModes", chart: driver("«|volumeLifecycleModes: [Ephemeral]»"),
			want: immutable("spec.volumeL")},
		{name: "driver settings", chart: driver("«|attachRequired: true, podInfoOnMount: true, fsGroupPolicy: File»")},
		{name: "fsGroupPolicy before 1.29", chart: driver("«|fsGroupPolicy: File»"), kubeVersion: "1.28.0",
			want: immutable("spec.fs")},
		{name: "VolumeAttributesClass", want: immutable("parameters.a"),
			chart: object("storage.k8s.io/v1 VolumeAttributesClass", "driverName: a.test, parameters: {a: «a|b»}")},
		{name: "CSIStorageCapacity class", want: immutable("storageClassName"),
			chart: object("storage.k8s.io/v1 CSIStorageCapacity", "storageClassName: «a|b»")},
		{name: "CSIStorageCapacity size",
			chart: object("storage.k8s.io/v1 CSIStorageCapacity", "storageClassName: a, capacity: «1|2»Gi")},
		{name: "VolumeAttachment", want: immutable("spec.nodeName"), chart: object("storage.k8s.io/v1 VolumeAttachment",
			"spec: {attacher: a.test, nodeName: «a|b», source: {persistentVolumeName: a}}")},
		{name: "CSINode driver edited", want: immutable("spec.drivers"),
			chart: object("storage.k8s.io/v1 CSINode", "spec: {drivers: [{name: a.test, nodeID: «a|b»}]}")},
		{name: "CSINode driver replaced",
			chart: object("storage.k8s.io/v1 CSINode", "spec: {drivers: [{name: «a|b».test, nodeID: a}]}")},
	}
}

func otherKindCases() []testCase {
	binding := func(kind, role, rest string) string {
		return object("rbac.authorization.k8s.io/v1 "+kind, "roleRef: {kind: ClusterRole, name: "+role+"}, "+rest)
	}
	priority := func(fields string) string { return object("scheduling.k8s.io/v1 PriorityClass", fields) }
	ingressClass := func(spec string) string { return object("networking.k8s.io/v1 IngressClass", "spec: {"+spec+"}") }
	const devices = "devices: {requests: [{name: a, exactly: {deviceClassName: «a|b»}}]}"
	return []testCase{
		{name: "ConfigMap", chart: object("v1 ConfigMap", "data: {a: «a|b»}«|, immutable: true»"), want: accepted},
		{name: "immutable ConfigMap", chart: object("v1 ConfigMap", "immutable: true, data: {a: «a|b»}"),
			want: immutable("data.a")},
		{name: "immutable no more", chart: object("v1 ConfigMap", "immutable: «true|false»"),
			want: immutable("immutable")},
		{name: "immutable, with a new annotation",
			chart: annotated("a: «a|b»", object("v1 ConfigMap", "immutable: true"))},
		{name: "immutable Secret", chart: object("v1 Secret", "immutable: true, stringData: {a: «first|second»}"),
			want: refused("data.a is immutable, and changes from (hidden) to (hidden)")},
		{name: "immutable Secret in base64",
			chart: object("v1 Secret", "immutable: true, «stringData: {a: a}|data: {a: YQ==}»")},
		{name: "Secret type", chart: object("v1 Secret", "«|type: a.test/a»"), want: immutable("type")},
		{name: "Secret type spelled out", chart: object("v1 Secret", "«|type: Opaque»"), want: accepted},
		{name: "RoleBinding", chart: binding("RoleBinding", "«a|b»", ""), want: immutable("roleRef.name")},
		{name: "ClusterRoleBinding", chart: binding("ClusterRoleBinding", "«a|b»", ""), want: immutable("roleRef.name")},
		{name: "subjects", chart: binding("RoleBinding", "a«|, apiGroup: rbac.authorization.k8s.io»",
			"subjects: [{kind: User, name: «a|b»}]")},
		{name: "priority", chart: priority("value: «1|2»"), want: immutable("value")},
		{name: "preemptionPolicy", chart: priority("value: 1«|, preemptionPolicy: Never»"),
			want: immutable("preemptionPolicy")},
		{name: "priority description",
			chart: priority("value: 1«|, description: a, preemptionPolicy: PreemptLowerPriority»")},
		{name: "handler", chart: object("node.k8s.io/v1 RuntimeClass", "handler: «a|b»"), want: immutable("handler")},
		{name: "overhead", chart: object("node.k8s.io/v1 RuntimeClass",
			"handler: a, overhead: {podFixed: {cpu: '«1|2»'}}")},
		{name: "ingress controller", chart: ingressClass("controller: a.test/«a|b»"), want: immutable("spec.controller")},
		{name: "ingress parameters", chart: ingressClass("controller: a.test/a«|, parameters: {kind: A, name: a}»")},
		{name: "addressType", chart: object("discovery.k8s.io/v1 EndpointSlice", "addressType: IPv«4|6»"),
			want: immutable("addressT")},
		{name: "quota scopes", chart: object("v1 ResourceQuota", "spec: {scopes: [«|Not»Terminating]}"),
			want: immutable("spec.scopes")},
		{name: "quota scopes reordered",
			chart: object("v1 ResourceQuota", "spec: {scopes: [«BestEffort, Terminating|Terminating, BestEffort»]}")},
		{name: "providerID", chart: object("v1 Node", "spec: {providerID: «a|b»}"), want: immutable("spec.providerID")},
		{name: "first providerID", chart: object("v1 Node", "spec: {«|providerID: a»}"), want: accepted},
		{name: "ControllerRevision", chart: object("apps/v1 ControllerRevision", "revision: 1, data: {a: «1|2»}"),
			want: immutable("data")},
		{name: "ServiceCIDR", chart: object("networking.k8s.io/v1 ServiceCIDR", "spec: {cidrs: [10.«1|2».0.0/24]}"),
			want: immutable("spec.cidrs")},
		{name: "ServiceCIDR of two families",
			chart: object("networking.k8s.io/v1 ServiceCIDR", "spec: {cidrs: [10.3.0.0/24«|, 'fd00::/112'»]}")},
		{name: "IPAddress", want: immutable("spec.parentRef"), chart: strings.Replace(
			object("networking.k8s.io/v1 IPAddress", "spec: {parentRef: {group: a.test, resource: as, name: «a|b»}}"),
			"NAME", "10.4.0.1", 1)},
		{name: "ResourceClaim", chart: object("resource.k8s.io/v1 ResourceClaim", "spec: {"+devices+"}"),
			want: immutable("spec.devices")},
		{name: "ResourceClaimTemplate", want: immutable("spec.spec.devices"),
			chart: object("resource.k8s.io/v1 ResourceClaimTemplate", "spec: {spec: {"+devices+"}}")},
		{name: "ResourceSlice", want: immutable("spec.driver"), chart: object("resource.k8s.io/v1 ResourceSlice",
			"spec: {driver: «a|b».test, allNodes: true, pool: {name: a, generation: 1, resourceSliceCount: 1}}")},
		{name: "PodDisruptionBudget",
			chart: object("policy/v1 PodDisruptionBudget", "spec: {selector: {matchLabels: {a: «a|b»}}}")},
		{name: "NetworkPolicy",
			chart: object("networking.k8s.io/v1 NetworkPolicy", "spec: {podSelector: {matchLabels: {a: «a|b»}}}")},
		{name: "PodGroup", kubeVersion: "1.37.0", want: immutable("spec.priorityClassName"),
			chart: object("scheduling.k8s.io/v1beta1 PodGroup", "spec: {priorityClassName: «a|b»}")},
		{name: "PodGroup size", kubeVersion: "1.37.0", want: accepted,
			chart: object("scheduling.k8s.io/v1beta1 PodGroup", "spec: {schedulingPolicy: {gang: {minCount: «1|2»}}}")},
	}
}

func crd(versions ...string) string {
	return "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.NAME.test}, " +
		"spec: {group: NAME.test, scope: Namespaced, names: {kind: Widget, plural: widgets}, " +
		"versions: [" + strings.Join(versions, ", ") + "]}}\n"
}

// version takes the schema of the spec.
func version(name, storage, spec string) string {
	return fmt.Sprintf("{name: %s, served: true, storage: %s, "+
		"schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %s}}}}}", name, storage, spec)
}

func crdCases() []testCase {
	plain := crd(version("v1", "true", ""))
	size := func(schema, spec string) string {
		return crd(version("v1", "true", "properties: {size: {"+schema+"}}, "+spec))
	}
	rule := func(cel string) string { return "x-kubernetes-validations: [{rule: '" + cel + "'}]" }
	widget := func(spec string) string {
		return object("NAME.test/v1 Widget", "spec: {"+spec+"}") + "-- crds/a.yaml --\n"
	}
	stricter := func(change string) outcome { return warned("now refuses or strips what it accepted: v1 " + change) }
	return []testCase{
		{name: "scope", chart: strings.Replace(plain, "Namespaced", "«Namespaced|Cluster»", 1),
			want: immutable("spec.scope")},
		{name: "kind", chart: strings.Replace(plain, "Widget", "«Widget|Gadget»", 1), want: immutable("spec.names.kind")},
		{name: "short names", chart: strings.Replace(plain, "kind: Widget", "kind: Widget«|, shortNames: [w]»", 1)},
		{name: "stored version dropped", chart: crd(version("v«1|2»", "true", "")),
			want: refused("spec.versions drops v1")},
		{name: "stored version moves", chart: crd(version("v1", "«true|false»", ""), "«|"+version("v2", "true", "")+"»")},
		{name: "served version dropped", chart: crd(version("v2", "true", ""), "«"+version("v1", "false", "")+"|»"),
			want: warned("no longer serves v1")},
		{name: "field removed", chart: crd(version("v1", "true", "«properties: {size: {type: string}}|»")),
			want: stricter("spec.size: removed")},
		{name: "field required", chart: size("type: string", "«|required: [size]»"),
			want: stricter("spec.size: is now required")},
		{name: "required, with a default", chart: size("type: string«|, default: a»", "«|required: [size]»"),
			want: accepted},
		{name: "enum narrowed", chart: size("type: string, enum: [a«, b|»]", ""),
			want: stricter(`spec.size: loses the value "b"`)},
		{name: "a long enum", chart: size("type: string«|, enum: [a, b, c, d, e, f]»", ""), want: stricter("…only the 6 values")},
		{name: "enum widened", chart: size("type: string, enum: [«a|b, a»]", "«required: [size]|»"), want: accepted},
		{name: "another type", chart: size("type: «string|integer»", ""), want: stricter("spec.size: type changes")},
		{name: "lower maximum", chart: size("type: integer, maximum: «9|5»", ""),
			want: stricter("spec.size: maximum changes")},
		{name: "higher maximum", chart: size("type: integer, maximum: «5|9»", ""), want: accepted},
		{name: "a wider pattern", chart: size("type: string, pattern: '^[a-z]«+|[0-9a-z]*»$'", ""), want: accepted},
		{name: "a narrower pattern", chart: size("type: string, pattern: '«|^»a'", ""), want: stricter("spec.size: pattern")},
		{name: "a format", chart: size("type: string«|, format: uuid»", ""), want: stricter("spec.size: gains `format")},
		{name: "a number's format", chart: size("type: integer«|, format: int64»", ""), want: accepted},
		{name: "no null", chart: size("type: string«, nullable: true|»", ""), want: stricter("spec.size: loses `nullable")},
		{name: "alternatives", chart: size("type: string", "«|oneOf: [{required: [size]}]»"), want: stricter("spec: gains `oneOf")},
		{name: "one more alternative", chart: size("type: string, anyOf: [{pattern: a}«|, {pattern: b}»]", "")},
		{name: "several changes", chart: crd(version("v1", "true", "«properties: {a: {type: string}, b: {type: string}}|»")),
			want: stricter("spec.a: removed; v1 spec.b: removed")},
		{name: "new rule", chart: size("type: integer«|, "+rule("self > 1")+"»", ""),
			want: stricter("spec.size: gains the rule")},
		{name: "new rule for edits", chart: size("type: integer«|, "+rule("self == oldSelf")+"»", ""), want: accepted},
		{name: "new rule for edits and new objects", want: stricter("spec.size: gains the rule"),
			chart: size("type: integer«|, x-kubernetes-validations: "+
				"[{rule: 'oldSelf.hasValue() || self > 1', optionalOldSelf: true}]»", "")},
		{name: "rule for a new field", want: accepted,
			chart: crd(version("v1", "true",
				"«|properties: {size: {type: integer}}, "+rule("!has(self.size) || self.size > 1")+"»"))},
		{name: "immutable by a rule", chart: widget("size: «1|2»") + size("type: integer, "+rule("self == oldSelf"), ""),
			tools: helm, want: refused("spec.size falls under a rule of its CRD")},
		{name: "shrinks against a rule", chart: widget("size: «2|1»") + size("type: integer, "+rule("self >= oldSelf"), ""),
			tools: helm, want: refused("spec.size falls under a rule of its CRD")},
		{name: "grows by a rule", chart: widget("size: «1|2»") + size("type: integer, "+rule("self >= oldSelf"), ""), tools: helm},
		{name: "immutable by its parent's rule",
			chart: widget("size: «1|2»") + size("type: integer", rule("self.size == oldSelf.size")),
			tools: helm, want: refused("spec.size falls under a rule of its CRD")},
		{name: "set for the first time",
			chart: widget("«|size: 2»") + size("type: integer, "+rule("self == oldSelf"), ""), tools: helm},
		{name: "no rule", chart: widget("size: «1|2»") + size("type: integer", ""), tools: helm, want: accepted},
	}
}

func helmCases() []testCase {
	plain, secret := crd(version("v1", "true", "")), object("v1 Secret", "stringData: {a: «a|b»}")
	const deleted, user = "helm.sh/hook-delete-policy: hook-succeeded", "imagePullSecrets: [{name: NAME}]"
	cases := []testCase{
		{name: "from crds to templates", chart: "-- «crds|templates»/b.yaml --\n" + plain,
			want: refused("it was a file in crds/")},
		{name: "changed in crds",
			chart: "-- crds/a.yaml --\n" + crd(version("v1", "true", "«|properties: {a: {type: string}}»")),
			want:  warned("leaves the old one in place; before upgrading, run `kubectl apply…-f app/crds/a.yaml`")},
		{name: "described in crds", chart: "-- crds/a.yaml --\n" + crd(version("v1", "true", "description: «a|b»")),
			want: accepted},
		{name: "new in crds", chart: "«|-- crds/a.yaml --\n" + plain + "»", want: warned("does not install it")},
		{name: "a kind comes with its CRD", chart: "«|" + plain + object("NAME.test/v1 Widget", "") + "»",
			want: refused("a kind that the cluster does not know")},
		{name: "a version comes with its object", want: refused("do not serve …/v2 Widget"),
			chart: crd(version("v1", "true", ""), "«|"+version("v2", "false", "")+"»") + "«|" +
				object("NAME.test/v2 Widget", "") + "»"},
		{name: "hook becomes ordinary", chart: annotated("«helm.sh/hook: pre-install|»", secret),
			want: refused("it was a hook")},
		{name: "deleted hook becomes ordinary", chart: annotated("«helm.sh/hook: pre-install, "+deleted+"|»", secret)},
		{name: "upgrade hook becomes ordinary", chart: annotated("«helm.sh/hook: pre-upgrade|»", secret),
			want: warned("it was a hook")},
		{name: "a hook is made anew",
			chart: annotated("helm.sh/hook: 'pre-install,pre-upgrade'", object("v1 Secret", "«|type: a.test/a»"))},
		{name: "install hook changes",
			chart: annotated("helm.sh/hook: pre-install", secret) + workload("Deployment", "", user),
			want:  warned("an upgrade never changes data.a from (hidden) to (hidden)")},
		{name: "install hook that nothing names", chart: annotated("helm.sh/hook: pre-install", secret),
			want: warned("an upgrade never changes data.a")},
		{name: "install hook for another hook", want: accepted, chart: annotated("helm.sh/hook: pre-install", secret) +
			annotated("helm.sh/hook: pre-install", workload("Deployment", "", user))},
		{name: "becomes a hook that nothing names", chart: annotated("«|helm.sh/hook: pre-install»", secret),
			want: warned("becomes a hook, so the upgrade deletes it")},
		{name: "becomes an install hook",
			chart: annotated("«|helm.sh/hook: pre-install»", secret) + workload("Deployment", "", user),
			want:  warned("becomes a hook, so the upgrade deletes it")},
		{name: "fails as an upgrade", chart: `«|{{ if .Release.IsUpgrade }}{{ fail "set a" }}{{ end }}»`,
			want: refused("set a")},
	}
	for i := range cases {
		cases[i].tools = helm
	}
	inTheWay := annotated("«|helm.sh/hook: pre-upgrade, "+deleted+"»", secret)
	return append(cases,
		testCase{name: "hook in the way", chart: inTheWay, tools: helm3, want: refused("Helm fails to create it")},
		testCase{name: "hook applied over it", chart: inTheWay, tools: helm4, want: accepted},
		testCase{name: "kubectl knows no hooks",
			chart: annotated("helm.sh/hook: pre-upgrade", object("v1 Secret", "«|type: a.test/a»")),
			tools: kubectl, want: immutable("type")},
	)
}
