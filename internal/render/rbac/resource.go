package rbac

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// Resource is what a verb is used on.
type Resource struct {
	// Name is a plural, a plural with its subresource, or a URL path.
	Name string
	// Groups may serve it; there are none where that is not known, and then any counts.
	Groups []string
	// ClusterWide resources are out of a RoleBinding's reach.
	ClusterWide bool
}

// ParseResource reads `plural[.group][/subresource]` or a URL path. The group and
// the scope are looked up among Kubernetes' own kinds and the CRDs in objects.
func ParseResource(text string, objects []*manifest.Object) Resource {
	if strings.HasPrefix(text, "/") {
		return Resource{Name: text, ClusterWide: true}
	}
	name, sub, _ := strings.Cut(text, "/")
	plural, apiGroup, _ := strings.Cut(name, ".")
	sub, subGroup, _ := strings.Cut(sub, ".") // deployments/scale.apps is understood too
	apiGroup = cmp.Or(apiGroup, subGroup)
	r := Resource{Name: strings.TrimSuffix(plural+"/"+sub, "/")}
	served := servedAs(plural, objects)
	for g, clusterWide := range served {
		if _, core := served[""]; g == apiGroup || apiGroup == "" && !core {
			r.Groups, r.ClusterWide = append(r.Groups, g), r.ClusterWide || clusterWide
		}
	}
	if apiGroup != "" {
		r.Groups = []string{apiGroup}
	}
	slices.Sort(r.Groups)
	return r
}

// servedAs returns the groups that have a resource of that name, and whether it is cluster-wide there.
func servedAs(plural string, objects []*manifest.Object) map[string]bool {
	served := map[string]bool{}
	switch plural { // these two have their types outside client-go
	case "apiservices":
		served["apiregistration.k8s.io"] = true
	case "customresourcedefinitions":
		served["apiextensions.k8s.io"] = true
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		// The extensions group is long gone, and a rule for it grants nothing.
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		if resource.Resource == plural && kind.Group != "extensions" {
			served[kind.Group] = manifest.ClusterScoped(kind.Group, kind.Kind)
		}
	}
	for _, o := range objects {
		if o.IsCRD() && manifest.Text(o.Data, "spec", "names", "plural") == plural {
			served[manifest.Text(o.Data, "spec", "group")] = manifest.Text(o.Data, "spec", "scope") == "Cluster"
		}
	}
	return served
}

// allowedBy reports whether the rules allow verb on every object of the resource, in one of its groups.
func (r Resource) allowedBy(rules []rbacv1.PolicyRule, verb string) bool {
	covered := func(want rbacv1.PolicyRule) bool {
		want.Verbs = []string{verb}
		return len(Gained(rules, []rbacv1.PolicyRule{want})) == 0
	}
	if strings.HasPrefix(r.Name, "/") {
		return covered(rbacv1.PolicyRule{NonResourceURLs: []string{r.Name}})
	}
	groups := r.Groups
	if len(groups) == 0 {
		for _, rule := range rules {
			groups = append(groups, rule.APIGroups...)
		}
	}
	return slices.ContainsFunc(groups, func(group string) bool {
		return covered(rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{r.Name}})
	})
}

// Rule returns the rule that grants verbs on the resource, as YAML on one line.
func (r Resource) Rule(verbs []string) string {
	list := strings.ReplaceAll(strings.Join(verbs, ", "), "*", `"*"`)
	if strings.HasPrefix(r.Name, "/") {
		return fmt.Sprintf("{nonResourceURLs: [%s], verbs: [%s]}", r.Name, list)
	}
	apiGroup := "ITS-GROUP"
	if len(r.Groups) > 0 {
		apiGroup = r.Groups[0]
	}
	return fmt.Sprintf("{apiGroups: [%q], resources: [%s], verbs: [%s]}", apiGroup, r.Name, list)
}
