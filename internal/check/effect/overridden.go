package effect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/check/reference"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

// This file finds the edits that are still in the render, and that something new of upstream's wins over.

// overriddenFlag finds a flag that now comes again further down, where most programs take the last.
func (o *editedObject) overriddenFlag(e edit) *loss {
	if !e.isFlag() || !o.stillHas(e) {
		return nil
	}
	commandLine := func(all fields) []string {
		if list := len(e.path) - 2; e.path[list] == "command" {
			return slices.Concat(all.values(e.key), all.values(keyOf(e.path[:list].With("args", e.lastStep()))))
		}
		return all.values(e.key)
	}
	now := commandLine(o.newPatched)
	if len(commandLine(o.oldPatched)) > 1 || now[len(now)-1] == e.added[0] {
		return nil
	}
	return o.loss(e,
		fmt.Sprintf("%s, and upstream now sets it again further down, to %s", o.didSet(e, e.added[0]), o.show(e, now...)),
		"change upstream's line, and remove the patch's own")
}

// overriddenByContainer finds a field of the pod's security context that a container now sets for itself.
func (o *editedObject) overriddenByContainer(e edit) *loss {
	at := slices.Index(e.path, "securityContext")
	if at < 0 || containerStep(e.path) >= 0 || !o.stillHas(e) {
		return nil
	}
	for _, container := range o.newPatched.containers() {
		key := keyOf(container.With(e.path[at:]...))
		if own := o.newPatched.values(key); len(own) == 1 && own[0] != e.added[0] && o.oldPatched[key] == nil {
			return o.loss(e, fmt.Sprintf("%s, and the container %s now overrides that with %s",
				o.didSet(e, e.added[0]), containerName(container), o.show(e, own...)), "set it in the container too")
		}
	}
	return nil
}

// runsAsRoot finds a container that has our runAsNonRoot, and that upstream now runs as root.
func (o *editedObject) runsAsRoot(e edit) *loss {
	if e.lastStep() != "runAsNonRoot" || !o.stillHas(e) || e.added[0] != "true" {
		return nil
	}
	for _, container := range o.newPatched.containers() {
		isRefused := func(all fields) bool {
			return all.securityContext(container, "runAsUser") == "0" &&
				all.securityContext(container, "runAsNonRoot") == "true"
		}
		if isRefused(o.newPatched) && !isRefused(o.oldPatched) {
			return o.loss(e, fmt.Sprintf("%s, and the container %s now has runAsUser 0, so it cannot start",
				o.didSet(e, "true"), containerName(container)), "give the container another user")
		}
	}
	return nil
}

// securityContext returns a field of a container's security context, or else of its pod's.
func (all fields) securityContext(container fieldpath.Path, name string) string {
	for _, owner := range []fieldpath.Path{container, container[:len(container)-2]} {
		if f := all[keyOf(owner.With("securityContext", name))]; f != nil {
			return f.values[0]
		}
	}
	return ""
}

// overriddenByObject finds a value that another object now decides.
func (o *editedObject) overriddenByObject(e edit) *loss {
	ours := o.object.newPatched
	var override func(other *manifest.Object) string
	switch {
	case !o.stillHas(e):
		return nil
	case e.key == keyOf(fieldpath.Path{"spec", "replicas"}):
		override = func(other *manifest.Object) string {
			target := manifest.Get(other.Data, "spec", "scaleTargetRef")
			if manifest.Text(target, "kind") != ours.Kind || manifest.Text(target, "name") != ours.Name {
				return ""
			}
			return cmp.Or(manifest.Text(other.Data, "spec", "minReplicas"), "1")
		}
	case e.key == "automountServiceAccountToken":
		override = func(other *manifest.Object) string { return automountIn(other, ours.Name) }
	case len(e.path) == 2 && e.path[0] == "data":
		override = func(other *manifest.Object) string { return variableOver(other, ours.Name, e.lastStep()) }
	default:
		return nil
	}
	for _, other := range o.in.objects.all() {
		if other.newPatched == nil || other.oldPatched != nil && override(other.oldPatched) != "" {
			continue
		}
		if value := override(other.newPatched); value != "" && value != e.added[0] {
			l := o.loss(e, fmt.Sprintf("%s, and %s now overrides that with %s",
				o.didSet(e, e.added[0]), other.newPatched, o.show(e, value)), "make the edit there")
			l.file, l.line = other.newPatched.File, other.newPatched.Line("kind")
			return l
		}
	}
	return nil
}

// automountIn returns the automountServiceAccountToken of a workload that runs as the account, or "".
func automountIn(workload *manifest.Object, account string) string {
	for _, pod := range workloadOf(workload).Pods {
		if manifest.Text(pod.Value, "serviceAccountName") == account {
			return manifest.Text(pod.Value, "automountServiceAccountToken")
		}
	}
	return ""
}

// variableOver returns the value that a workload gives a variable in a container that also takes it from source, or "".
func variableOver(workload *manifest.Object, source, variable string) string {
	isSource := func(from any) bool {
		return manifest.Text(from, "prefix") == "" &&
			cmp.Or(manifest.Text(from, "configMapRef", "name"), manifest.Text(from, "secretRef", "name")) == source
	}
	for _, container := range workloadOf(workload).Containers {
		takesSource := slices.ContainsFunc(manifest.List(container.Value, "envFrom"), isSource)
		for _, env := range manifest.List(container.Value, "env") {
			if takesSource && manifest.Text(env, "name") == variable {
				return manifest.Text(env, "value")
			}
		}
	}
	return ""
}

func workloadOf(o *manifest.Object) manifest.Workload {
	return manifest.Workloads([]*manifest.Object{o}, nil, "")[o]
}

// undeclaredPort finds a probe of ours whose container has moved to another port.
func (o *editedObject) undeclaredPort(e edit) *loss {
	container := containerOf(e.path)
	if e.lastStep() != "port" || len(container) == 0 || !strings.HasSuffix(e.path[len(container)], "Probe") ||
		!o.stillHas(e) {
		return nil
	}
	declared := func(all fields) (ports []string) {
		for _, f := range all {
			if f.lastStep() == "containerPort" && slices.Equal(containerOf(f.path), container) {
				ports = append(ports, f.values...)
			}
		}
		return ports
	}
	if now := declared(o.newPatched); len(now) == 0 || !slices.Contains(minus(declared(o.oldPatched), now), e.added[0]) {
		return nil
	}
	return o.loss(e, o.didSet(e, e.added[0])+", and the container no longer has that port", "use a port that it has now")
}

// unusedObject finds a patched ConfigMap, Secret or ServiceAccount that the chart's pods have stopped using.
func (b *bump) unusedObject(c *comparison, one object) []loss {
	old, now := one.oldPatched, one.newPatched
	if !isReadByPods(old) || reference.UsedBy(c.newPatched, now.ID(c.newPatched.Namespace)) ||
		!reference.UsedBy(c.oldPatched, old.ID(c.oldPatched.Namespace)) {
		return nil
	}
	// A program may read it by a name that a flag or a variable gives.
	for _, other := range c.newPatched.Objects {
		if !hasContainers(other) {
			continue
		}
		for _, f := range b.fields.of(other) {
			if (f.isFlag() || f.lastStep() == "value") && path.Base(f.values[0]) == now.Name {
				return nil
			}
		}
	}
	changed := edits(b.fields.of(one.oldPristine), b.fields.of(old))
	isMetadata := func(e edit) bool { return e.path[0] == "metadata" && old.Kind != "ServiceAccount" }
	if changed = slices.DeleteFunc(changed, isMetadata); len(changed) == 0 {
		return nil
	}
	l := objectLoss(c, one, now, fmt.Sprintf("changes %s of %s, which nothing uses any more", changed[0].name(), old),
		"make the edit in the object that took its place")
	l[0].edit = changed[0]
	return l
}

func isReadByPods(o *manifest.Object) bool {
	return slices.Contains([]string{"ConfigMap", "Secret", "ServiceAccount"}, o.Kind)
}
