package upgrade

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/release"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rbac"
)

const (
	rulesConflict    finding.Cause = "aggregated-rules"
	replicasConflict finding.Cause = "scaled-replicas"
	caBundleConflict finding.Cause = "filled-ca-bundle"
)

const orForce = ", or pass --force-conflicts to `helm upgrade`"

// conflicts reports the fields that the chart states and that a controller has taken over in the running release.
// Server-side apply refuses to change those, whether or not the chart does.
func conflicts(p *compare.Pair) []finding.Finding {
	if !serverSide(p) {
		return nil
	}
	found := scaledReplicas(p)
	for _, c := range p.Objects {
		if p.Updated(c) {
			u := update{Pair: p, Change: c, Old: c.Old, New: c.New}
			found = append(append(found, u.aggregatedRules()...), u.filledCABundle()...)
		}
	}
	return found
}

func (u update) aggregatedRules() []finding.Finding {
	if !rbac.IsRole(u.New) || u.Old.Data["aggregationRule"] == nil || !states(u.New.Data, "rules") {
		return nil
	}
	f := u.Pair.Finding(rulesConflict, u.New,
		"cannot be upgraded: it states rules, which Kubernetes has filled in by aggregation, and server-side apply "+
			"refuses that as a conflict", "leave `rules` out"+compare.ByOverride(u.New)+orForce, "rules")
	filled, stated := rbac.EffectiveRules(u.Old, u.Pair.Old.Objects), rbac.Rules(u.New)
	if len(rbac.Gained(stated, filled))+len(rbac.Gained(filled, stated)) == 0 {
		f = warning(f)
		f.Message = "fails to upgrade once a role from elsewhere is aggregated into it: it states rules, " +
			"and server-side apply refuses that as a conflict"
	}
	return []finding.Finding{f}
}

// scaledReplicas reports the workloads that state their replicas beside an autoscaler of either version.
func scaledReplicas(p *compare.Pair) []finding.Finding {
	var found []finding.Finding
	reported := map[manifest.ID]bool{}
	for _, scaler := range slices.Concat(p.New.Objects, p.Old.Objects) {
		target, isScaler := scaleTarget(scaler, p.New.Namespace)
		if !isScaler || reported[target] || p.Cluster.Get(target) == nil {
			continue
		}
		_, after := p.Find(target)
		if i := slices.IndexFunc(after, p.Managed); i >= 0 && mayScale(scaler, after[i]) {
			message := fmt.Sprintf("fails to upgrade once its %s has scaled it: it states spec.replicas, "+
				"and server-side apply refuses that as a conflict", scaler.Kind)
			fix := "leave spec.replicas out" + compare.ByOverride(after[i]) + orForce
			found = append(found, warning(p.Finding(replicasConflict, after[i], message, fix, "spec", "replicas")))
			reported[target] = true
		}
	}
	return found
}

// scaleTarget returns the workload of an autoscaler of Kubernetes or of KEDA.
func scaleTarget(o *manifest.Object, namespace string) (id manifest.ID, isScaler bool) {
	if o.Kind != "HorizontalPodAutoscaler" && o.Kind != "ScaledObject" {
		return id, false
	}
	ref := manifest.Get(o.Data, "spec", "scaleTargetRef")
	target := manifest.Object{
		APIVersion: cmp.Or(manifest.Text(ref, "apiVersion"), "apps/v1"),
		Kind:       cmp.Or(manifest.Text(ref, "kind"), "Deployment"),
		Namespace:  o.Namespace, Name: manifest.Text(ref, "name"),
	}
	return target.ID(namespace), true
}

// mayScale reports whether a workload states its replicas, and an autoscaler can give it another number.
func mayScale(scaler, workload *manifest.Object) bool {
	spec, stated := scaler.Data["spec"], fmt.Sprint(release.Replicas(workload))
	isFixed := cmp.Or(manifest.Text(spec, "minReplicas"), "1") == stated && manifest.Text(spec, "maxReplicas") == stated
	return states(workload.Data["spec"], "replicas") && !isFixed
}

// bundleHolders are the maps in which a controller or a Job puts the caBundle of a webhook.
var bundleHolders = map[string]manifest.Path{
	"MutatingWebhookConfiguration":   {"webhooks", "*", "clientConfig"},
	"ValidatingWebhookConfiguration": {"webhooks", "*", "clientConfig"},
	"CustomResourceDefinition":       {"spec", "conversion", "webhook", "clientConfig"},
	"APIService":                     {"spec"},
}

// filledCABundle reports a caBundle that holds no certificate, and so waits to be filled.
func (u update) filledCABundle() []finding.Finding {
	path := bundleHolders[u.New.Kind]
	if path == nil || u.newSpec("insecureSkipTLSVerify") == true {
		return nil
	}
	for _, holder := range (manifest.Field{Value: u.New.Data}).Find(path) {
		// A server behind a URL may have a certificate that needs no bundle.
		isService := manifest.Get(holder.Value, "service") != nil
		if isService && states(holder.Value, "caBundle") && !holdsCertificate(manifest.Text(holder.Value, "caBundle")) {
			return []finding.Finding{warning(u.Pair.Finding(caBundleConflict, u.New,
				"fails to upgrade once a controller has filled its caBundle: it states one without a certificate, "+
					"and server-side apply refuses that as a conflict",
				"leave caBundle out"+compare.ByOverride(u.New)+orForce, holder.Path.With("caBundle")...))}
		}
	}
	return nil
}

// states reports whether a map has a key. To server-side apply, a null is a value too.
func states(data any, key string) bool {
	fields, _ := data.(map[string]any)
	_, found := fields[key]
	return found
}

func holdsCertificate(bundle string) bool {
	data, _ := base64.StdEncoding.DecodeString(bundle) // invalid-object reports what is no base64
	block, _ := pem.Decode(data)
	return block != nil
}
