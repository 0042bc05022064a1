package reference_test

import (
	"strings"
	"testing"

	"github.com/chartkit/chartkit/internal/check/reference"
	"github.com/chartkit/chartkit/internal/compare/comparetest"
)

// object takes an apiVersion and a kind.
func object(kind, name, fields string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	return "---\n{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: " + name + "}, " + fields + "}\n"
}

func pod(labels, spec, container string) string {
	return object(
		"apps/v1 Deployment",
		"web",
		"spec: {template: {metadata: {labels: {"+labels+"}}, spec: {containers: [{name: c, "+container+"}], "+spec+"}}}",
	)
}

func removed(text string) string { return "«" + text + "|»" }

func TestCheck(t *testing.T) {
	usesKey := func(ref string) string { return pod("", "", "env: [{name: A, valueFrom: {secretKeyRef: {"+ref+"}}}]") }
	secret := func(name, key string) string { return object("v1 Secret", name, "stringData: {"+key+": a}") }
	service := func(name, spec string) string { return object("v1 Service", name, "spec: {"+spec+"}") }
	ingress := func(backend string) string {
		return object("networking.k8s.io/v1 Ingress", "in", "spec: {defaultBackend: {service: {"+backend+"}}}")
	}
	setting := func(name, value string) string { return object("v1 ConfigMap", name, "data: {a: '"+value+"'}") }
	user, db := usesKey("name: s, key: k"), service("«db|store»", "")
	annotated := func(annotation string) string { return secret("s, annotations: {"+annotation+"}", "k") }
	onInstall := func(text string) string { return "{{ if .Release.IsInstall }}\n" + text + "{{ end }}\n" }
	hook := func(event string) string {
		job := strings.Replace(user, "apps/v1, kind: Deployment", "batch/v1, kind: Job", 1)
		return strings.Replace(job, "name: web", "name: web, annotations: {helm.sh/hook: "+event+"}", 1)
	}
	for name, c := range map[string]struct{ chart, want string }{
		"a key": {secret("s", "«k|l»") + user,
			"error …web needs the key k of Secret s…use one that it has now: l"},
		"a Secret":                   {secret("«s|t»", "k") + user, "default …needs Secret s…refer to t, which takes its place"},
		"both follow":                {secret("«s|t»", "«k|l»") + usesKey("name: «s|t», key: «k|l»"), ""},
		"a mistyped key":             {secret("s", "k") + usesKey("name: s, key: «k|kk»"), "the key kk"},
		"an optional key":            {secret("s", "«k|l»") + usesKey("name: s, key: k, optional: true"), ""},
		"the user's own":             {removed(secret("s", "k")) + usesKey("name: «s|existing», key: k"), ""},
		"never in a chart":           {secret("«x|z»", "k") + user, ""},
		"a new use of a missing key": {secret("s", "l") + "«|" + user + "»", "the key k of Secret s…does not have"},
		"a key that was never there": {secret("s", "«l|m»") + user, ""},
		"an emptied Secret":          {object("v1 Secret", "s", "«stringData: {k: a}|»") + user, "the key k of Secret s"},
		"a Secret that stays empty":  {object("v1 Secret", "s", "«|type: Opaque»") + user, ""},
		"a mistyped name":            {secret("s", "k") + usesKey("name: «s|ss», key: k"), "needs Secret ss"},
		"renamed in two ways":        {secret("«s|t»", "k") + usesKey("name: «s|u», key: k"), "needs Secret u"},
		"made on install and kept":   {onInstall(annotated("helm.sh/resource-policy: keep")) + user, ""},
		"made by an install hook":    {onInstall(annotated("helm.sh/hook: pre-install")) + user, ""},
		"made on install alone":      {onInstall(secret("s", "k")) + user, "needs Secret s"},
		"kept, and gone from installs": {
			removed(annotated("helm.sh/resource-policy: keep")) + user, "needs Secret s",
		},
		"new, for a hook before the upgrade": {
			"«|" + secret("s", "k") + hook("pre-upgrade") + "»", "needs Secret s, which Helm creates only after the hook",
		},
		"a new key for that hook":            {secret("s", "«l|k»") + hook("pre-upgrade"), "needs the key k of Secret s, which Helm"},
		"old, for a hook before the upgrade": {secret("s", "k") + "«|" + hook("pre-upgrade") + "»", ""},
		"new, for a hook after the upgrade":  {"«|" + secret("s", "k") + hook("post-upgrade") + "»", ""},
		"before a first install":             {secret("s", "k") + hook("«post|pre»-install"), "error …is a pre-install hook and needs"},
		"as in the old install":              {secret("s", "k") + hook("pre-install"), ""},
		"an earlier hook":                    {"«|" + annotated("helm.sh/hook: pre-install") + hook("pre-install") + "»", ""},
		"a hook of more weight": {
			"«|" + annotated("helm.sh/hook: pre-upgrade, helm.sh/hook-weight: '1'") + hook("pre-upgrade") + "»", "error …",
		},
		"a hook with a later name": {
			"«|" + annotated("helm.sh/hook: pre-upgrade") + strings.Replace(hook("pre-upgrade"), "web", "job", 1) + "»",
			"error …Job job",
		},
		"a hook that is deleted again": {
			"«|" + annotated("helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded") +
				hook("post-upgrade") + "»", "error …is a post-upgrade hook",
		},
		"a key that lookup keeps": {
			object("v1 Secret", "s", `«stringData: {k: a}|data: {{ toJson (lookup "v1" "Secret" "default" "s").data }} »`) + user, "",
		},
		"a probe's port in a custom resource": {
			strings.Replace(pod("", "", "ports: [{name: «http|web»}], livenessProbe: {httpGet: {port: http}}"),
				"apps/v1", "example.com/v1", 1),
			"the port http of Deployment web",
		},
		"made by cert-manager": {
			"«" + secret("s", "k") + "|" + object("cert-manager.io/v1 Certificate", "c", "spec: {secretName: s}") +
				"»" + user, "",
		},
		"made by a Job": {
			"«" + secret("s", "k") + "|" + object("batch/v1 Job", "j",
				"spec: {template: {spec: {containers: [{args: [--secret-name=s]}]}}}") + "»" + user, "",
		},
		"a mounted file": {
			object("v1 ConfigMap", "m", "data: {«a|b».conf: a}") +
				pod("", "volumes: [{name: v, configMap: {name: m}}]", "volumeMounts: [{name: v, subPath: a.conf}]"),
			"default …the key a.conf of ConfigMap m",
		},
		"a claim": {
			object("v1 PersistentVolumeClaim", "«a|b»", "") +
				pod("", "volumes: [{persistentVolumeClaim: {claimName: a}}]", ""),
			"needs PersistentVolumeClaim a",
		},
		"a claim that a claim template takes the place of": {
			removed(object("v1 PersistentVolumeClaim", "a", "")) + object("apps/v1 StatefulSet", "db",
				"spec: {volumeClaimTemplates: [{metadata: {name: v}}], template: {spec: {containers: [{name: c}], "+
					"volumes: [{name: v, persistentVolumeClaim: {claimName: a}}]}}}"), "",
		},
		"an account": {object("v1 ServiceAccount", "«a|b»", "") + pod("", "serviceAccountName: a", ""),
			"ServiceAccount a"},
		"the default account": {removed(object("v1 ServiceAccount", "default", "")) +
			pod("", "serviceAccountName: default", ""), ""},
		"a role": {
			object("rbac.authorization.k8s.io/v1 Role", "«a|b»", "") +
				object("rbac.authorization.k8s.io/v1 RoleBinding", "b", "roleRef: {kind: Role, name: a}"), "needs Role a",
		},
		"a Service": {db + ingress("name: db"), "Ingress in needs Service db"},
		"a Service's port": {service("s", "ports: [{port: «80|81»}]") + ingress("name: s, port: {number: 80}"),
			"the port 80"},
		"a webhook's default port": {
			service("s", "ports: [{port: «443|9443»}]") +
				object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
					"w", "webhooks: [{clientConfig: {service: {name: s, namespace: default}}}]"), "the port 443 of Service s",
		},
		"selected pods": {pod("a: «a|b»", "", "") + service("s", "selector: {a: a}"), "needs a Pod with the labels a=a"},
		"a pod's named port": {
			pod("a: a", "", "ports: [{name: «http|web», containerPort: 80}]") +
				service("s", "selector: {a: a}, ports: [{port: 80, targetPort: http}]"), "the port http of a Pod",
		},
		"an undeclared port": {
			pod("a: a", "", "«ports: [{containerPort: 80}]|»") + service("s", "selector: {a: a}, ports: [{port: 80}]"),
			"",
		},
		"a policy's pods": {
			pod("a: «a|b»", "", "") +
				object("networking.k8s.io/v1 NetworkPolicy", "n1", "spec: {podSelector: {matchLabels: {a: a}}}"),
			"NetworkPolicy n1 needs a Pod",
		},
		"an autoscaler's target": {
			object("apps/v1 Deployment", "«a|b»", "") +
				object("autoscaling/v2 HorizontalPodAutoscaler", "h", "spec: {scaleTargetRef: {name: a}}"),
			"needs Deployment a",
		},
		"a host in a URL": {db + setting("m", "postgres://me:word@db:5432"), "ConfigMap m needs Service db"},
		"a host that moves along": {
			service("db, namespace: «a|b»", "") + setting("m, namespace: «a|b»", "http://db:80"), "",
		},
		"a host that moves away": {
			service("db, namespace: «a|b»", "") + setting("m, namespace: a", "http://db:80"), "m needs Service db",
		},
		"a word in a phrase": {db + setting("m", "the db is elsewhere: db.example.com"), ""},
		"a host in a flag is not quoted": {
			db + pod("", "", "args: ['--url=db://me:word@db:1']"), "web needs Service db, which the new version no longer has;",
		},
		"many objects miss one": {
			db + setting("m1", "db:80") + setting("m2", "db:80"), "m1 needs Service db\nm2 needs Service db",
		},
	} {
		t.Run(name, func(t *testing.T) {
			comparetest.Want(t, reference.Check(comparetest.Upgrade{Text: c.chart}.Pair(t)), c.want)
		})
	}
}

func TestWorkloadsThatMissOneThingDifferOnlyInTheirObject(t *testing.T) {
	web := pod("", "", "envFrom: [{secretRef: {name: s}}]")
	other := strings.NewReplacer("name: web", "name: other", "name: c,", "name: d,").Replace(web)
	found := reference.Check(comparetest.Upgrade{Text: removed(object("v1 Secret", "s", "")) + web + other}.Pair(t))
	if len(found) != 2 || found[0].Field != found[1].Field || found[0].Detail != found[1].Detail {
		t.Errorf("got %+v", found)
	}
}
