package upgrade

import (
	"fmt"
	"regexp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/chartkit/chartkit/internal/compare"
	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/release"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/render/rbac"
)

const (
	hookInTheWay     finding.Cause = "hook-exists"
	deletedAsHook    finding.Cause = "deleted-as-hook"
	hookNeverCreated finding.Cause = "hook-never-created"
	hookNeverUpdated finding.Cause = "hook-never-updated"
)

// hookExists reports an upgrade hook that Helm creates without deleting the object of its name first.
// Server-side apply updates that object instead.
func hookExists(p *compare.Pair, c *compare.Change, existing *manifest.Object, apis *customAPIs) []finding.Finding {
	if !release.RunsOn(c.New, "upgrade") || release.DeletedOn(c.New, "before-hook-creation") {
		return nil
	}
	deletedWithRelease := p.Managed(existing) && !release.Kept(existing)
	if deletedWithRelease && !slices.Contains(c.New.Hooks(), "pre-upgrade") {
		return nil
	}
	const deleteFirst = ", or add before-hook-creation to the hook's helm.sh/hook-delete-policy"
	if serverSide(p) {
		if existing != c.Old {
			return nil
		}
		found := update{Pair: p, Change: c, Old: c.Old, New: c.New}.immutableFields(apis)
		for i := range found {
			found[i].Message += "; as a hook, it is not deleted first"
		}
		return found
	}
	f := p.Finding(hookInTheWay, c.New,
		"is an upgrade hook, and Helm fails to create it while the old version's object is there",
		deleteFirst, "metadata", "annotations")
	if c.New.IsCRD() {
		f.Fix = "make the CRD an ordinary template; deleting it would delete all its objects"
		return []finding.Finding{f}
	}
	return []finding.Finding{withStep(f, compare.Kubectl("delete", c.ID, "--ignore-not-found"), "")}
}

// deletingHook returns a pre-upgrade hook whose commands say "delete" and name the object, and whose account may
// delete it. Charts ship such hooks to get past an immutable field.
func (u update) deletingHook() *manifest.Object {
	r, id := u.Pair.New, u.Change.ID
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(u.New.APIVersion, id.Kind))
	needed := []rbacv1.PolicyRule{{
		Verbs: []string{"delete"}, APIGroups: []string{resource.Group}, Resources: []string{resource.Resource},
		ResourceNames: []string{id.Name},
	}}
	hooks := release.Hooks(r, "pre-upgrade")
	workloads := manifest.Workloads(hooks, nil, r.Namespace)
	for _, hook := range hooks {
		w := workloads[hook]
		words := commandWords(w)
		if len(w.Pods) == 0 || !slices.Contains(words, "delete") || !slices.Contains(words, id.Name) {
			continue
		}
		account := rbac.AccountOf(w.Pods[0].Value, hook.ID(r.Namespace).Namespace)
		allows := func(b rbac.Binding) bool {
			reaches := b.Namespace == "" || b.Namespace == id.Namespace
			return reaches && b.Binds(account) && len(rbac.Gained(b.Rules, needed)) == 0
		}
		if slices.ContainsFunc(rbac.Bindings(r.Objects, r.Namespace), allows) {
			return hook
		}
	}
	return nil
}

var nameWord = regexp.MustCompile(`[\w.-]+`)

// commandWords returns the words in the commands, arguments and variables of a workload's containers.
func commandWords(w manifest.Workload) (words []string) {
	for _, container := range w.Containers {
		for _, key := range []string{"command", "args", "env"} {
			words = append(words, nameWord.FindAllString(fmt.Sprint(manifest.List(container.Value, key)), -1)...)
		}
	}
	return words
}

// hookNeverApplied reports a hook that the release needs, and that an upgrade does not bring to the cluster.
// Users are the objects that name it.
func hookNeverApplied(p *compare.Pair, c *compare.Change, users []*manifest.Object) []finding.Finding {
	if release.DeletedOn(c.New, "hook-succeeded") || !outlivesHooks(p, c, users) {
		return nil
	}
	const fix = "make it an ordinary object, or add post-upgrade to its helm.sh/hook"
	deleted := p.Managed(c.Old) && !release.Kept(c.Old)
	comesBack := slices.Contains(c.New.Hooks(), "post-upgrade") || release.Kept(c.New)
	changed := slices.IndexFunc(c.Fields, inContent)
	var f finding.Finding
	switch {
	case deleted && !comesBack:
		f = p.Finding(deletedAsHook, c.New,
			"becomes a hook, so the upgrade deletes it with the objects that left the release", fix)
	case deleted, release.RunsOn(c.New, "upgrade"), !release.RunsOn(c.New, "install"):
		return nil
	case c.Old == nil:
		f = p.Finding(hookNeverCreated, c.New,
			"is a new hook that runs on install only, so an upgrade never creates it", fix)
	case changed >= 0:
		field := c.Fields[changed]
		message := "is a hook that runs on install only, so an upgrade never changes " +
			field.Name() + " " + field.FromTo()
		f = p.FieldFinding(hookNeverUpdated, c.New, field, message, fix)
	default:
		return nil
	}
	return []finding.Finding{warning(f)}
}

// outlivesHooks reports whether a hook is needed while the release runs, rather than by other hooks alone.
func outlivesHooks(p *compare.Pair, c *compare.Change, users []*manifest.Object) bool {
	if c.New.IsCRD() || slices.ContainsFunc(users, p.Managed) {
		return true
	}
	lasting := []string{"Secret", "ConfigMap", "Service", "Deployment", "StatefulSet", "DaemonSet", "CronJob"}
	forHooks := release.RunsOn(c.New, "test") || len(users) > 0
	return slices.Contains(lasting, c.ID.Kind) && !forHooks
}
