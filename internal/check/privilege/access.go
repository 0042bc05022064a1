package privilege

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rbac"
)

const gainsAccess finding.Cause = "gains-access"

// gainedAccess returns a finding for each binding that gives a subject sensitive access that it did not have.
func gainedAccess(p *compare.Pair) []finding.Finding {
	before, formerly := bindings(p.Old), formerAccounts(p)
	var found []finding.Finding
	var gainers []rbac.Subject
	for _, b := range bindings(p.New) {
		for _, subject := range b.Subjects {
			var had []rbacv1.PolicyRule
			hadRole := false
			for _, old := range before {
				reaches := old.Namespace == "" || old.Namespace == b.Namespace
				if reaches && (old.Binds(subject) || slices.ContainsFunc(formerly[subject], old.Binds)) {
					had, hadRole = append(had, old.Rules...), hadRole || old.RoleID == b.RoleID
				}
			}
			if gain := sensitiveGain(p, b, had, hadRole); gain != "" {
				f := accessFinding(p, b, subject, gain)
				// Profiles may call an account differently, so it is known by its turn among those that gain.
				if !slices.Contains(gainers, subject) {
					gainers = append(gainers, subject)
				}
				f.JoinKey = strings.Replace(f.Message, subject.Kind+" "+subject.Name,
					subject.Kind+" "+strconv.Itoa(slices.Index(gainers, subject)), 1)
				found = append(found, f)
			}
		}
	}
	return found
}

// bindings returns those of a render, and one for each of view, edit and admin that a rendered role adds rules to.
func bindings(r *render.Result) []rbac.Binding {
	objects := slices.DeleteFunc(slices.Clone(r.Objects), isTest)
	all := rbac.Bindings(objects, r.Namespace)
	for _, o := range objects {
		names := []string{"view", "edit", "admin"}
		i := slices.IndexFunc(names, func(name string) bool {
			return manifest.Text(o.Data, "metadata", "labels", rbacv1.GroupName+"/aggregate-to-"+name) == "true"
		})
		if i >= 0 && o.Kind == "ClusterRole" {
			all = append(all, rbac.Binding{Object: o, Role: o, RoleID: o.ID(""), Rules: rbac.Rules(o),
				Subjects: []rbac.Subject{{Kind: "everyone with the role", Name: names[i]}}})
		}
	}
	return all
}

// formerAccounts returns the accounts that each account replaces: by a rename, or as the account of a workload.
// Any other new account is taken to replace those that its chart drops, as when one controller is split in two.
func formerAccounts(p *compare.Pair) map[rbac.Subject][]rbac.Subject {
	account := func(r *render.Result, o *manifest.Object) rbac.Subject {
		return rbac.Subject{Kind: o.Kind, Namespace: o.ID(r.Namespace).Namespace, Name: o.Name}
	}
	formerly := map[rbac.Subject][]rbac.Subject{}
	oldWorkloads, newWorkloads := p.Old.Workloads(), p.New.Workloads()
	for _, c := range kept(p) {
		if old, now := oldWorkloads[c.Old].Pods, newWorkloads[c.New].Pods; len(old) > 0 && len(now) > 0 {
			subject := rbac.AccountOf(now[0].Value, c.New.ID(p.New.Namespace).Namespace)
			former := rbac.AccountOf(old[0].Value, c.Old.ID(p.Old.Namespace).Namespace)
			formerly[subject] = append(formerly[subject], former)
		} else if c.New.Kind == rbacv1.ServiceAccountKind {
			formerly[account(p.New, c.New)] = append(formerly[account(p.New, c.New)], account(p.Old, c.Old))
		}
	}
	accounts := slices.DeleteFunc(slices.Clone(p.Objects), func(c *compare.Change) bool {
		return c.ID.Kind != rbacv1.ServiceAccountKind
	})
	dropped := map[string][]rbac.Subject{}
	for _, c := range accounts {
		if c.New == nil && p.Managed(c.Old) { // that of a hook had its access only briefly
			dropped[compare.Subchart(c.Old)] = append(dropped[compare.Subchart(c.Old)], account(p.Old, c.Old))
		}
	}
	for _, c := range accounts {
		if c.Old == nil && formerly[account(p.New, c.New)] == nil {
			formerly[account(p.New, c.New)] = dropped[compare.Subchart(c.New)]
		}
	}
	return formerly
}

// sensitiveGain describes the sensitive part of what a binding adds to the rules that its subject had.
func sensitiveGain(p *compare.Pair, b rbac.Binding, had []rbacv1.PolicyRule, hadRole bool) string {
	gained := rbac.Gained(had, b.Rules)
	if b.Role == nil && b.RoleID.Kind == "ClusterRole" {
		allPowerful, _ := rbac.BuiltInRules(manifest.ID{Kind: "ClusterRole", Name: "cluster-admin"}, nil)
		switch name := b.RoleID.Name; {
		case name == "cluster-admin" && len(gained) > 0:
			return "every permission"
		case (name == "admin" || name == "edit") && !hadRole && len(rbac.Gained(had, allPowerful[:1])) > 0:
			return "access to secrets and pods/exec"
		}
		return "" // what rendered roles add to it is reported for those roles
	}
	gained = slices.DeleteFunc(gained, func(gain rbac.Permission) bool {
		return !isSensitive(p, b, gain) || readsNothingNew(had, gain)
	})
	return strings.Join(rbac.Describe(gained), "; ")
}

// readsNothingNew reports whether a permission is one more way to read what its holder could already list or watch.
func readsNothingNew(had []rbacv1.PolicyRule, gain rbac.Permission) bool {
	allowed := func(verb string) bool {
		rule := rbacv1.PolicyRule{
			Verbs: []string{verb}, APIGroups: []string{gain.Group}, Resources: []string{gain.Resource},
		}
		return len(rbac.Gained(had, []rbacv1.PolicyRule{rule})) == 0
	}
	return slices.Contains([]string{"get", "list", "watch"}, gain.Verb) && (allowed("list") || allowed("watch"))
}

// isSensitive reports whether a permission exposes credentials, or lets its holder gain further permissions.
func isSensitive(p *compare.Pair, b rbac.Binding, gain rbac.Permission) bool {
	writes := slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection", "*"}, gain.Verb)
	// Not even a wildcard exposes anything in URL paths, metrics, events or the leases of leader election.
	if strings.HasPrefix(gain.Resource, "/") || strings.HasSuffix(gain.Group, "metrics.k8s.io") ||
		gain.Group != "*" && (gain.Resource == "events" || gain.Resource == "leases") {
		return false
	}
	if gain.Resource == "secrets" && gain.Name != "" { // a chart may let its pods use its own Secret
		_, rendered := p.Find(manifest.ID{Kind: "Secret", Namespace: b.Namespace, Name: gain.Name})
		return len(rendered) == 0
	}
	if gain.Verb == "*" || gain.Group == "*" || gain.Resource == "*" {
		return !definesGroup(p.New, gain.Group) // an operator has full access to its own kinds as a matter of course
	}
	switch gain.Group + " " + gain.Resource {
	case " secrets", " pods/exec", " pods/attach", " nodes/proxy":
		return true
	case " pods/ephemeralcontainers", " serviceaccounts/token",
		"admissionregistration.k8s.io mutatingwebhookconfigurations",
		"admissionregistration.k8s.io validatingwebhookconfigurations",
		"admissionregistration.k8s.io mutatingadmissionpolicies",
		"certificates.k8s.io certificatesigningrequests/approval":
		return writes
	}
	return slices.Contains([]string{"escalate", "bind", "impersonate"}, gain.Verb)
}

func definesGroup(r *render.Result, group string) bool {
	return slices.ContainsFunc(r.Objects, func(o *manifest.Object) bool {
		return o.IsCRD() && manifest.Text(o.Data, "spec", "group") == group
	})
}

func accessFinding(p *compare.Pair, b rbac.Binding, subject rbac.Subject, gain string) finding.Finding {
	scope := "in the whole cluster"
	if b.Namespace != "" {
		scope = "in namespace " + b.Namespace
	} else if b.Object == b.Role {
		scope = "wherever they have it"
	}
	fix := "check that it needs this access, or remove it" + compare.ByOverride(b.Object)
	message := fmt.Sprintf("newly gives %s %s %s, %s", subject.Kind, subject.Name, gain, scope)
	if b.Role == nil {
		return p.Finding(gainsAccess, b.Object, message+", through the role "+b.RoleID.Name, fix, "roleRef")
	}
	return p.Finding(gainsAccess, b.Role, message, fix, "rules")
}
