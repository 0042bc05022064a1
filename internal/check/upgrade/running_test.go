package upgrade_test

import "strings"

// runningCases depend on what the installed release has left in the cluster.
func runningCases() []testCase {
	const (
		stored = `(lookup "v1" "Secret" .Release.Namespace "NAME")`
		stays  = "helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-delete-policy: hook-failed"
		rollMe = "containers: [{name: c, image: a, args: [{{ randAlpha 9 }}]}]"
	)
	secret, plain := object("v1 Secret", "stringData: {a: a}"), crd(version("v1", "true", ""))
	guard := func(condition string) string { return "{{ if " + condition + ` }}{{ fail "migrate first" }}{{ end }}` }
	password := func(value string) string {
		return object("v1 Secret", "immutable: true, data: {a: {{ "+value+" }} }")
	}
	nodePort := func(name, port string) string {
		service := object("v1 Service", "spec: {type: NodePort, ports: [{port: 80, nodePort: "+port+"}]}")
		return strings.Replace(service, "NAME", "NAME-"+name, 1)
	}
	widgetHook := func(event string) string { return annotated("helm.sh/hook: "+event, object("NAME.test/v1 Widget", "")) }
	exclusive := func(spec string) string {
		return object(
			"v1 PersistentVolumeClaim",
			"spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1}}}",
		) +
			workload(
				"Deployment",
				spec,
				"hostname: «a|b», volumes: [{name: v, persistentVolumeClaim: {claimName: NAME}}]",
			)
	}
	applier := func(verbs string) string {
		const rbac = "rbac.authorization.k8s.io/v1 "
		hook := func(text string) string { return annotated("helm.sh/hook: pre-upgrade", text) }
		return hook(object(
			rbac+"ClusterRole",
			"rules: [{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: ["+verbs+"]}]",
		)) +
			hook(object(rbac+"ClusterRoleBinding", "roleRef: {kind: ClusterRole, name: NAME}, "+
				"subjects: [{kind: ServiceAccount, name: a, namespace: default}]")) +
			hook(job("", container+", serviceAccountName: a")) + "«|-- crds/a.yaml --\n" + plain + "»"
	}
	cases := []testCase{
		{
			name:  "a guard finds the old object",
			chart: secret + "«|" + guard(stored) + "»",
			want:  refused("migrate first"),
		},
		{name: "a guard finds one of two", want: refused("migrate first"),
			chart: secret + "«|" + guard(`or (lookup "v1" "Secret" "default" "other") `+stored) + "»"},
		{name: "a guard in the notes", want: refused("migrate first"),
			chart: secret + "-- templates/NOTES.txt --\n" + guard(".Release.IsUpgrade")},
		{
			name: "a guard reads what is stored",
			want: accepted,
			chart: secret + "«|" + guard(`ne "YQ== Opaque Helm" (print `+
				stored+`.data.a " " `+stored+`.type " " (index `+stored+`.metadata.labels "app.kubernetes.io/managed-by"))`) + "»",
		},
		{name: "a guard misses a renamed object", want: refused("migrate first"), chart: renamed(secret) +
			guard(`and .Release.IsUpgrade (not (lookup "v1" "Secret" "default" "NAME«|-new»"))`)},
		{name: "a guard misses the user's own", chart: guard("and .Release.IsUpgrade (not " + stored + ")"),
			want: unsure("unless the cluster has Secret")},
		{name: "a guard sees the old CRD", want: refused("migrate first"),
			chart: plain + guard(`.Capabilities.APIVersions.Has "NAME.test/v1/Widget"`)},
		{name: "a guard asks for a beta API that is off", want: accepted,
			chart: secret + "«|" + guard(`.Capabilities.APIVersions.Has "resource.k8s.io/v1beta1"`) + "»"},
		{
			name:        "the old values are refused",
			chart:       `«|{{ required "set a" .Values.a }}»` + "\n" + reselected("Deployment"),
			kubeVersion: "1.34.0",
			want:        outcome{findings: "info …refuses the values\ndefault …spec.selector is immutable"},
		},

		{name: "a generated value is replaced", chart: password("randAlpha 9 | b64enc"), want: immutable("data.a")},
		{name: "a generated value is kept", chart: password(`dig "data" "a" (randAlpha 9 | b64enc) ` + stored)},
		{name: "a generated value in a Job", chart: job("", rollMe), want: refused(`from "(random)" to "(random)"`)},
		{name: "a Job with a generated name", want: accepted,
			chart: strings.Replace(job("", rollMe), "NAME", "NAME-{{ randAlpha 6 | lower }} ", 1)},
		{name: "an install hook with a generated value", want: accepted,
			chart: annotated("helm.sh/hook: pre-install", password("randAlpha 9 | b64enc"))},

		{name: "a hook inside a List", want: immutable("type"), chart: "{apiVersion: v1, kind: List, items: [" +
			strings.TrimPrefix(
				annotated("helm.sh/hook: pre-upgrade", object("v1 Secret", "«|type: a.test/a»")),
				"---",
			) + "]}"},
		{name: "a hook before its CRD", chart: "«|" + plain + widgetHook("pre-upgrade") + "»",
			want: refused("creates this hook without the new CRD")},
		{name: "a hook after its CRD", chart: "«|" + plain + widgetHook("post-upgrade") + "»", kubeVersion: "1.34.0"},
		{name: "a hook applies crds", chart: applier("create, patch"), kubeVersion: "1.34.0",
			want: outcome{findings: "info …is left to the hook Job"}},
		{
			name:        "a hook only patches CRDs",
			chart:       applier("patch"),
			kubeVersion: "1.34.0",
			want:        warned("does not install it"),
		},
		{name: "the old API is gone", kubeVersion: "1.25.0", want: refused("which Kubernetes 1.25 removed"),
			chart: object("policy/v1«beta1|» PodDisruptionBudget", "spec: {minAvailable: 1}")},
	}
	for i := range cases {
		cases[i].tools = helm
	}
	return append(cases, []testCase{
		{
			name:  "a hook that stays",
			chart: annotated(stays, secret),
			tools: helm3,
			want:  refused("Helm fails to create it"),
		},
		{name: "a CRD as a hook", chart: annotated("helm.sh/hook: 'pre-install,pre-upgrade'", plain), tools: helm3,
			want: refused("Helm fails to create it")},
		{name: "a hook that stays is applied", chart: annotated(stays, secret), tools: helm4, want: accepted},
		{name: "a hook that stays cannot change", chart: annotated(stays, object("v1 Secret", "«|type: a.test/a»")),
			tools: helm4, want: refused("as a hook, it is not deleted first")},
		{name: "a node port is handed over too late", want: refused("asks for nodePort 30042"),
			chart: nodePort("a", "3004«1|2»") + nodePort("b", "3004«2|3»")},
		{name: "a node port is handed over in time", chart: nodePort("a", "3005«2|3»") + nodePort("b", "3005«1|2»")},
		{
			name:  "completions are dropped",
			chart: job("«completions: 1|»", container),
			want:  immutable("spec.completions"),
		},
		{name: "parallelism is written out", chart: job("«|parallelism: 2»", container), want: accepted},
		{name: "an unknown field", tools: helm3, want: accepted, chart: job("", container+", unheardOf: «a|b»")},
		{name: "an unknown map", tools: helm3, chart: job("", container+", unheardOf: {a: «a|b»}"),
			want: refused("spec.template.spec.unheardOf.a changes, in a map or a list that a Job does not have")},
		{
			name:  "a rollout waits for its claim",
			chart: exclusive(""),
			want:  outcome{findings: "default …never finishes"},
		},
		{name: "a rollout stops its pod first", chart: exclusive("strategy: {rollingUpdate: {maxUnavailable: 1}}")},
	}...)
}

// conflictCases have a field that a controller takes over.
func conflictCases() []testCase {
	const role = "rbac.authorization.k8s.io/v1 ClusterRole"
	aggregated := func(rules string) string {
		part := object(role, "rules: [{apiGroups: [''], resources: [nodes], verbs: [get]}]")
		return object(role, "aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: NAME}}]}, "+rules) +
			strings.Replace(part, "{name: NAME}", "{name: NAME-part, labels: {into: NAME}}", 1)
	}
	scaled := func(replicas string) string {
		return workload("Deployment", replicas, "") + object(
			"autoscaling/v2 HorizontalPodAutoscaler",
			"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}, minReplicas: 2, maxReplicas: 3}",
		)
	}
	webhook := func(bundle string) string {
		return object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", "webhooks: [{name: a.b.test, "+
			"admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: a, namespace: a}, "+bundle+"}}]")
	}
	const (
		gathered = "kubectl wait --for 'jsonpath={.rules[0].verbs[0]}=get' --timeout 5m clusterrole/NAME"
		grown    = "kubectl wait --for 'jsonpath={.spec.replicas}=2' --timeout 5m deployment/NAME"
		injected = `kubectl patch validatingwebhookconfiguration NAME -p ` +
			`'{"webhooks": [{"name": "a.b.test", "clientConfig": {"caBundle": "YQ=="}}]}'`
	)
	return []testCase{
		{name: "aggregated rules", chart: aggregated("rules: []"), meanwhile: gathered, tools: helm4,
			want: refused("which Kubernetes has filled in")},
		{name: "aggregated rules as null", chart: aggregated("rules: null"), meanwhile: gathered, tools: helm4,
			want: refused("which Kubernetes has filled in")},
		{name: "aggregated rules left out", chart: aggregated("«rules: []|»"), meanwhile: gathered, tools: helm4},
		{name: "aggregated rules in a patch", chart: aggregated("rules: []"), meanwhile: gathered, tools: helm3},
		{name: "scaled replicas", chart: scaled("replicas: 1"), meanwhile: grown, tools: helm4,
			want: unsure("once its HorizontalPodAutoscaler")},
		{name: "scaled replicas as null", chart: scaled("replicas: null"), meanwhile: grown, tools: helm4,
			want: unsure("once its HorizontalPodAutoscaler")},
		{name: "scaled replicas left out", chart: scaled(""), meanwhile: grown, tools: helm4},
		{name: "an empty caBundle", chart: webhook("caBundle: ''"), meanwhile: injected, tools: helm4,
			want: unsure("once a controller has filled its caBundle")},
		{name: "a null caBundle", chart: webhook("caBundle: null"), meanwhile: injected, tools: helm4,
			want: unsure("once a controller has filled its caBundle")},
		{name: "no caBundle", chart: webhook(""), meanwhile: injected, tools: helm4},
	}
}
