package rbac

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
		if resource, _ := meta.UnsafeGuessKindToResource(kind); resource.Resource == plural && kind.Group != "extensions" {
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

func (r Resource) coveredBy(rule any) bool {
	if strings.HasPrefix(r.Name, "/") {
		return slices.ContainsFunc(texts(rule, "nonResourceURLs"), func(url string) bool {
			prefix, wild := strings.CutSuffix(url, "*")
			return url == r.Name || wild && strings.HasPrefix(r.Name, prefix)
		})
	}
	_, sub, isSub := strings.Cut(r.Name, "/")
	inGroup := len(r.Groups) == 0 || slices.ContainsFunc(r.Groups, func(g string) bool { return covers(rule, "apiGroups", g) })
	named := covers(rule, "resources", r.Name) || isSub && covers(rule, "resources", "*/"+sub)
	return inGroup && named && len(texts(rule, "resourceNames")) == 0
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
