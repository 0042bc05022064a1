package gomod

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/chartkit/chartkit/internal/pins/glob"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// staging lists the modules that Kubernetes 1.N publishes as k8s.io/NAME v0.N.
var staging = []string{
	"api", "apiextensions-apiserver", "apimachinery", "apiserver", "cli-runtime", "client-go", "cloud-provider",
	"cluster-bootstrap", "code-generator", "component-base", "component-helpers", "controller-manager", "cri-api",
	"cri-client", "cri-streaming", "csi-translation-lib", "dynamic-resource-allocation", "endpointslice", "externaljwt", "kms",
	"kube-aggregator", "kube-controller-manager", "kube-proxy", "kube-scheduler", "kubectl", "kubelet", "metrics",
	"mount-utils", "pod-security-admission", "sample-apiserver", "sample-cli-plugin", "sample-controller", "streaming",
}

// pairing says that minors first to last of a module were released for k8s.io minors from firstKubernetes on.
type pairing struct {
	module                       string
	first, last, firstKubernetes int
}

var pairings = []pairing{
	{"sigs.k8s.io/controller-runtime", 14, 25, 26},
	{"sigs.k8s.io/controller-tools", 11, 22, 26},
}

// IsStaging reports whether v0.N of the module belongs to Kubernetes 1.N.
func IsStaging(module string) bool {
	name, ok := strings.CutPrefix(module, "k8s.io/")
	return ok && slices.Contains(staging, name)
}

// CheckKubernetes is the k8s-modules check. It reads the go.mod beside the config
// and those that pins name, and judges each alone.
func CheckKubernetes(fsys fs.FS, c *config.Config) []finding.Finding {
	files := map[string]bool{"go.mod": true}
	for _, places := range c.Pins {
		for _, place := range places {
			if place.GoMod != "" && place.File != "" {
				for _, name := range glob.Files(fsys, c, place.File) {
					files[name] = true
				}
			}
		}
	}
	var findings []finding.Finding
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data, err := fs.ReadFile(fsys, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var modules []Module
		if err == nil {
			modules, err = Parse(name, textfile.Decode(data))
		}
		findings = append(findings, finding.FromError(finding.K8sModules, name, "make the file readable", err)...)
		findings = append(findings, checkModules(name, modules)...)
	}
	return findings
}

// minor returns N of v0.N, or of v1.N for k8s.io/kubernetes. It is 0 where the
// version says nothing: a bare commit, a folder, or a fork with numbers of its own.
func minor(m Module) int {
	major := "v0."
	if m.Path == "k8s.io/kubernetes" {
		major = "v1."
	}
	if m.Replace != nil && m.Replace.Path != m.Path {
		return 0
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(semver.MajorMinor(m.Built().Text), major))
	return n
}

func checkModules(file string, modules []Module) []finding.Finding {
	family := slices.DeleteFunc(slices.Clone(modules), func(m Module) bool {
		return !IsStaging(m.Path) && m.Path != "k8s.io/kubernetes" || minor(m) == 0
	})
	if len(family) == 0 {
		return nil
	}
	// Go builds with the highest version that anything asks for, so the others have to follow it.
	newest := slices.MaxFunc(family, func(a, b Module) int { return cmp.Compare(minor(a), minor(b)) })
	var findings []finding.Finding
	report := func(m Module, message, version string) {
		findings = append(findings, finding.Finding{
			Check: finding.K8sModules, File: file, Line: m.Built().Line, Subject: m.Path,
			Message: fmt.Sprintf("%s %s %s %s is %s", m.Path, m.Built().Text, message, newest.Path, newest.Built().Text),
			Fix:     upgrade(file, m, version),
		})
	}
	for _, m := range family {
		if minor(m) != minor(newest) {
			report(m, "is out of step:", m.Built().Text[:len("v0")]+newest.Built().Text[len("v0"):])
		}
	}
	for _, m := range modules {
		for _, p := range pairings {
			offset := p.firstKubernetes - p.first
			has, wants := minor(m), minor(newest)-offset
			if m.Path == p.module && has != wants && min(has, wants) >= p.first && max(has, wants) <= p.last {
				report(m, fmt.Sprintf("is made for k8s.io v0.%d, but", has+offset), fmt.Sprintf("v0.%d", wants))
				findings[len(findings)-1].Fix += fmt.Sprintf(", or move the k8s.io modules to v0.%d", has+offset)
			}
		}
	}
	return findings
}

func upgrade(file string, m Module, version string) string {
	if m.Replace != nil {
		return "change the replace directive to " + version
	}
	if dir := path.Dir(file); dir != "." {
		return fmt.Sprintf("run `go get %s@%s` in %s", m.Path, version, dir)
	}
	return fmt.Sprintf("run `go get %s@%s`", m.Path, version)
}
