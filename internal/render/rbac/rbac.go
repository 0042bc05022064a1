// Package rbac works out what rendered roles and bindings let a service account do.
//
// It decides as Kubernetes' authorizer does, from the given objects alone. Of the
// roles that a cluster brings along, it knows only those with fixed rules that
// charts commonly bind; a binding to any other is reported and grants nothing.
package rbac

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

const group = "rbac.authorization.k8s.io"

// Account is a service account.
type Account struct {
	Namespace, Name string
}

// Grants is all that one account is given.
type Grants struct {
	// Unknown names the roles that it is bound to and that are not rendered.
	Unknown []string
	grants  []grant
}

// grant is a list of rules, and the namespace that they hold in; empty is the whole cluster.
type grant struct {
	namespace string
	rules     []any
	// role is nil where it is not rendered.
	role *manifest.Object
}

func (g grant) reaches(r Resource, namespace string) bool {
	return g.namespace == "" || g.namespace == namespace && !r.ClusterWide
}

// Of follows the bindings among objects, which are installed in namespace.
func Of(account Account, objects []*manifest.Object, namespace string) *Grants {
	g := &Grants{}
	for _, binding := range objects {
		id := binding.ID(namespace)
		if !IsBinding(binding) || !slices.ContainsFunc(manifest.List(binding.Data, "subjects"), func(s any) bool { return account.is(s, id.Namespace) }) {
			continue
		}
		want := manifest.ID{Group: group, Kind: manifest.Text(binding.Data, "roleRef", "kind"), Name: manifest.Text(binding.Data, "roleRef", "name")}
		if want.Kind == "Role" {
			want.Namespace = id.Namespace
		}
		if i := slices.IndexFunc(objects, func(o *manifest.Object) bool { return o.ID(namespace) == want }); i >= 0 {
			g.grants = append(g.grants, grant{id.Namespace, rulesOf(objects[i], objects, map[*manifest.Object]bool{}), objects[i]})
			continue
		}
		rules, known := builtIn(want, objects)
		if g.grants = append(g.grants, grant{id.Namespace, rules, nil}); !known {
			g.Unknown = append(g.Unknown, want.Kind+" "+want.Name)
		}
	}
	return g
}

// IsBinding reports whether o binds subjects to a role.
func IsBinding(o *manifest.Object) bool {
	return strings.HasPrefix(o.APIVersion, group+"/") && (o.Kind == "RoleBinding" || o.Kind == "ClusterRoleBinding")
}

// is reports whether the subject of a binding in namespace covers the account.
func (a Account) is(subject any, namespace string) bool {
	name := manifest.Text(subject, "name")
	switch manifest.Text(subject, "kind") {
	case "ServiceAccount":
		return name == a.Name && cmp.Or(manifest.Text(subject, "namespace"), namespace) == a.Namespace
	case "User":
		return name == "system:serviceaccount:"+a.Namespace+":"+a.Name
	case "Group":
		return name == "system:authenticated" || name == "system:serviceaccounts" || name == "system:serviceaccounts:"+a.Namespace
	}
	return false
}

// rulesOf returns a role's rules. Kubernetes overwrites those of an aggregated role
// with the rules of the roles that it selects.
func rulesOf(role *manifest.Object, objects []*manifest.Object, seen map[*manifest.Object]bool) []any {
	if seen[role] {
		return nil
	}
	seen[role] = true
	if role.Kind != "ClusterRole" || role.Data["aggregationRule"] == nil {
		return manifest.List(role.Data, "rules")
	}
	var rules []any
	for _, selector := range manifest.List(role.Data, "aggregationRule", "clusterRoleSelectors") {
		rules = append(rules, aggregate(labelSelector(selector), objects, seen)...)
	}
	return rules
}

func aggregate(selector labels.Selector, objects []*manifest.Object, seen map[*manifest.Object]bool) []any {
	var rules []any
	for _, o := range objects {
		if id := o.ID(""); id.Group == group && o.Kind == "ClusterRole" && selector.Matches(labels.Set(manifest.TextMap(o.Data, "metadata", "labels"))) {
			rules = append(rules, rulesOf(o, objects, seen)...)
		}
	}
	return rules
}

func labelSelector(data any) labels.Selector {
	spec := &metav1.LabelSelector{MatchLabels: manifest.TextMap(data, "matchLabels")}
	for _, e := range manifest.List(data, "matchExpressions") {
		spec.MatchExpressions = append(spec.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: manifest.Text(e, "key"), Operator: metav1.LabelSelectorOperator(manifest.Text(e, "operator")), Values: texts(e, "values"),
		})
	}
	selector, err := metav1.LabelSelectorAsSelector(spec)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// builtIn returns the rules of a role that the cluster has, and whether they are all of them.
func builtIn(role manifest.ID, objects []*manifest.Object) (rules []any, known bool) {
	rule := func(verb, apiGroup, resource string) any {
		return map[string]any{"verbs": []any{verb}, "apiGroups": []any{apiGroup}, "resources": []any{resource}}
	}
	if role.Kind != "ClusterRole" {
		return nil, false
	}
	switch role.Name {
	case "cluster-admin":
		return []any{rule("*", "*", "*"), map[string]any{"verbs": []any{"*"}, "nonResourceURLs": []any{"*"}}}, true
	case "system:auth-delegator":
		return []any{rule("create", "authentication.k8s.io", "tokenreviews"), rule("create", "authorization.k8s.io", "subjectaccessreviews")}, true
	}
	// Each of these takes in the one before it, and the rendered roles that ask to join.
	ladder := []string{"view", "edit", "admin"}
	for _, name := range ladder[:slices.Index(ladder, role.Name)+1] {
		selector := labels.SelectorFromSet(labels.Set{group + "/aggregate-to-" + name: "true"})
		rules = append(rules, aggregate(selector, objects, map[*manifest.Object]bool{})...)
	}
	return rules, false
}

// Allows reports whether the account may use verb on every object of the resource
// in namespace, or in all of them if that is "*".
func (g *Grants) Allows(verb string, r Resource, namespace string) bool {
	return slices.ContainsFunc(g.grants, func(grant grant) bool {
		return grant.reaches(r, namespace) && slices.ContainsFunc(grant.rules, func(rule any) bool { return covers(rule, "verbs", verb) && r.coveredBy(rule) })
	})
}

// Widest returns the role in which a rule for the resource would take effect and
// that has the most rules already, or nil.
func (g *Grants) Widest(r Resource, namespace string) *manifest.Object {
	var widest grant
	for _, grant := range g.grants {
		editable := grant.role != nil && grant.role.Data["aggregationRule"] == nil
		if editable && grant.reaches(r, namespace) && (widest.role == nil || len(grant.rules) > len(widest.rules)) {
			widest = grant
		}
	}
	return widest.role
}

func covers(rule any, key, want string) bool {
	return slices.ContainsFunc(texts(rule, key), func(have string) bool { return have == "*" || have == want })
}

func texts(data any, key string) []string {
	var all []string
	for _, item := range manifest.List(data, key) {
		all = append(all, manifest.Text(item))
	}
	return all
}
